#include "tests/chaos/plan.h"

#include <array>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "services/rpc/plain_snapshots.h"

namespace tactus::chaos {
namespace {

std::string DrawSettings(GameKind game, int64_t tick_rate) {
  std::string text = absl::StrCat("tick_rate: ", tick_rate, "\nplay: {input_timeout: 400ms");
  absl::StrAppend(&text, ", hold_seat: ", Pick({2, 8, 8}), "s");
  absl::StrAppend(&text, ", hash_interval: ", Pick({1, 10, 30}));
  if (game == GameKind::kRelay) text += ", modes: [relay]";
  if (OneIn(4)) text += ", pacing: strict";
  if (OneIn(6)) text += ", pause_when_empty: true";
  text += "}";
  if (OneIn(4)) text += "\nreplication: {max_view_radius: 8}";
  return text;
}

HostOptions DrawHostOptions() {
  HostOptions host{.recover_in_background = true};
  host.threads = Pick({1, 2});
  host.long_turn = Pick({20ms, 100ms});
  host.limits.max_tick = Pick({300ms, 2000ms});
  host.world.chunk_shift = Pick({2, 4, 6});
  host.clients = {.plain = &rpc::ProtobufPlainEncoder(),
                  .timeouts = {.hello = 2s, .stall = Pick({2s, 6s}), .silence = Pick({2s, 6s})}};
  host.durability = {.max_lag = Pick({20ms, 100ms, 400ms, 2000ms, 2000ms}),
                     .patience = Pick({500ms, 5000ms, 5000ms}),
                     .checkpoint_interval = Pick({200ms, 1000ms, 30'000ms}),
                     .retention = Pick({500ms, 3000ms, 600'000ms}),
                     .lease = Pick({600ms, 1500ms})};
  return host;
}

}  // namespace

Plan Plan::Draw() {
  using enum GameKind;
  Plan plan;
  plan.game = Pick({kBuiltIns, kBuiltIns, kArena, kArena, kRelay});
  plan.tick_rate = Pick({10, 20, 30, 30, 60});
  plan.settings = DrawSettings(plan.game, plan.tick_rate);
  plan.servers = Pick({1, 2, 2, 3});
  plan.worlds = Pick({1, 1, 2});
  plan.clients_per_world = Between(1, 5 / plan.worlds + 1);
  plan.host = DrawHostOptions();
  plan.latency = UpTo(120ms);
  plan.jitter = UpTo(60ms);
  plan.window_bytes = Pick({256, 4096, 65'536});
  plan.has_udp = !OneIn(4);
  plan.lose_one_in = Pick({0, 4, 10, 50});
  plan.repeat_one_in = Pick({0, 5, 50});
  plan.longest_sync = Pick({1ms, 8ms, 30ms});
  plan.longest_step = Pick({50us, 400us});
  plan.preemption = {Pick({0, 4, 32}), Pick({0, 50, 500}), Pick({2ms, 50ms})};
  plan.storm = Between(3s, 12s);
  return plan;
}

std::string Plan::ToString() const {
  constexpr std::array<std::string_view, 3> kNames = {"built-ins", "arena", "relay"};
  const DurabilityOptions& durability = host.durability;
  return absl::StrCat(kNames[static_cast<size_t>(game)], "; ", absl::StrReplaceAll(settings, {{"\n", "; "}}),
                      "; servers: ", servers, "; worlds: ", worlds, "; latency: ", latency / 1ms,
                      " ms; lease: ", durability.lease.count(), " ms; max lag: ", durability.max_lag.count(),
                      " ms; storm: ", storm / 1ms, " ms", has_udp ? "; with datagrams" : "");
}

}  // namespace tactus::chaos
