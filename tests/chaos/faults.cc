#include "tests/chaos/faults.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "tests/chaos/stream.h"
#include "tests/chaos/tally.h"

namespace tactus::chaos {
namespace {

// One fault, about to strike. A kind uses the victim that suits it.
struct Blow {
  const Victims& victims;
  Server& server;
  Player& player;
  Stream* stream;
  // When it wears off, if it lasts.
  Duration until;
};

struct Kind {
  std::string_view name;
  Duration longest;
  void (*strike)(const Blow&);
};

void Silence(Stream* stream, Duration until) {
  if (stream == nullptr) return;
  const int64_t ways = Between(1, 3);
  if (ways != 1) stream->StallUp(until);
  if (ways != 2) stream->StallDown(until);
}

void BlockDatagrams(Stream* stream, Duration until) {
  if (stream == nullptr) return;
  const int64_t ways = Between(1, 3);
  if (ways != 1) stream->path().up_blocked_until = until;
  if (ways != 2) stream->path().down_blocked_until = until;
}

template <class Trouble>
void StartFailing(Trouble& trouble, Duration until) {
  trouble.failing_until = until;
  trouble.fail_one_in = Pick({1, 3, 20});
}

constexpr std::array kKinds = std::to_array<Kind>({
    {"server crashes", 0s, [](const Blow& blow) { blow.server.Crash(/*vanish=*/OneIn(3)); }},
    {"server stops", 0s, [](const Blow& blow) { blow.server.Stop(); }},
    {"server freezes", 8s, [](const Blow& blow) { blow.server.process().frozen_until = blow.until; }},
    {"hung ticks", 6s, [](const Blow& blow) { blow.server.process().step_hangs_until = blow.until; }},
    {"memory shortages", 3s, [](const Blow& blow) { blow.server.RunShortOfMemory(blow.until); }},
    {"clock steps", 0s, [](const Blow& blow) { blow.server.process().calendar_shift += Between(-60s, 60s); }},
    {"power cuts", 0s, [](const Blow& blow) { blow.victims.cluster.LosePower(); }},
    {"disk stalls", 4s, [](const Blow& blow) { blow.victims.disk.stalled_until = blow.until; }},
    {"disk errors", 2s, [](const Blow& blow) { StartFailing(blow.victims.disk, blow.until); }},
    {"full disks", 3s, [](const Blow& blow) { blow.victims.disk.full_until = blow.until; }},
    {"database stalls", 4s, [](const Blow& blow) { blow.server.store_trouble().stalled_until = blow.until; }},
    {"journal stalls", 4s,
     [](const Blow& blow) { blow.server.store_trouble().journal_stalled_until = blow.until; }},
    {"database errors", 4s, [](const Blow& blow) { StartFailing(blow.server.store_trouble(), blow.until); }},
    {"database errors in some methods", 12s,
     [](const Blow& blow) {
       blow.server.store_trouble().partly_failing_until = blow.until;
       blow.server.store_trouble().failing_methods = Dice().NextU64();
     }},
    {"stream breaks", 0s, [](const Blow& blow) { blow.stream == nullptr ? void() : blow.stream->Break(); }},
    {"stream stalls", 8s, [](const Blow& blow) { Silence(blow.stream, blow.until); }},
    {"stream losses", 0s, [](const Blow& blow) { Silence(blow.stream, kForever); }},
    {"datagram outages", 4s, [](const Blow& blow) { BlockDatagrams(blow.stream, blow.until); }},
    {"network outages", 8s,
     [](const Blow& blow) {
       Silence(blow.stream, blow.until);
       BlockDatagrams(blow.stream, blow.until);
     }},
    {"address changes", 0s,
     [](const Blow& blow) {
       if (blow.stream != nullptr) ++blow.stream->path().mapping;
     }},
    {"client freezes", 8s, [](const Blow& blow) { blow.player.process().frozen_until = blow.until; }},
    {"client rejoins", 0s, [](const Blow& blow) { blow.player.Rejoin(); }},
});

// Returns when it wears off.
Duration Strike(const Kind& kind, const Victims& victims) {
  const Blow blow{victims, victims.cluster.Any(), victims.players[Dice().Below(victims.players.size())],
                  victims.network.AnyStream(),
                  Now() + (OneIn(2) ? UpTo(kind.longest) : Between(0s, kind.longest))};
  Trace(absl::StrCat("FAULT: ", kind.name, " (", blow.server.process().name, ", ", blow.player.process().name,
                     ", ", (blow.until - Now()) / 1ms, " ms)"));
  Count(absl::StrCat("faults: ", kind.name));
  kind.strike(blow);
  return blow.until;
}

}  // namespace

void RunStorm(const Victims& victims, Duration length) {
  const Duration end = Now() + length;
  Duration calm = end;
  std::vector<ThreadId> threads;
  // Runs with few kinds reach states that runs with many never do.
  const int64_t kind_one_in = Pick({2, 3, 6});
  for (const Kind& kind : kKinds) {
    if (!OneIn(kind_one_in)) continue;
    threads.push_back(Spawn(ThisProcess(), [&, longest_gap = Pick({2s, 6s, 12s})] {
      for (Duration next = Now(); (next += Between(0s, longest_gap)) < end;) {
        Sleep(next - Now());
        calm = std::max(calm, Strike(kind, victims));
      }
    }));
  }
  victims.network.SpoilCalls(Pick({0, 4, 20}));
  for (const ThreadId thread : threads) Join(thread);
  Sleep(calm - Now());
  victims.network.SpoilCalls(0);
}

}  // namespace tactus::chaos
