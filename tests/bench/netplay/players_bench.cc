// The real host and real clients on a virtual network of 150 ms ± 30 ms, with no gRPC. Every client changes
// its input five times a second. Bytes are those of the frames, without the transport's framing.
#include <cstdio>
#include <list>
#include <memory>
#include <string>

#include "absl/log/check.h"
#include "clients/cpp/start_client.h"
#include "sim/systems/move_input.h"
#include "tests/bench/common/race.h"
#include "tests/netplay/skirmish.h"
#include "tests/netplay/virtual_server.h"

namespace tactus::bench {
namespace {

constexpr int kSeconds = 10;
constexpr int kTicks = 30 * kSeconds;

struct Bot : testing::Endpoint {
  std::unique_ptr<Client> client;
};

void Run(ClientMode mode, int players, int units) {
  testing::VirtualServer server(skirmish::MakeScene("{}", units));
  std::list<Bot> bots;
  for (PlayerId player = 0; player < players; ++player) {
    ConnectOptions connect{.simulated = testing::VirtualServer::kInternet};
    connect.simulated.seed = player;
    Bot& bot = bots.emplace_back();
    const ClientOptions options{.world = "w", .player = player, .mode = mode, .game = skirmish::TheGame()};
    bot.client = internal::StartClient(server.DialerFor(bot), options, connect, /*wait=*/false).value();
  }
  Random random(1);
  double client_time = 0;
  server.each_frame = [&] {
    const double start = ThreadNanoseconds();
    for (const Bot& bot : bots) {
      if (random.IntBetween(1, 12) == 1)
        CHECK_OK(bot.client->SendInput(MoveInput{ToVec3(random.Direction2())}));
      CHECK_OK(bot.client->Update());
    }
    client_time += ThreadNanoseconds() - start;
  };
  const auto mean = [&](uint64_t ClientStats::* count) {
    double sum = 0;
    for (const Bot& bot : bots) sum += static_cast<double>(bot.client->stats().*count);
    return sum / players;
  };

  server.RunFor(std::chrono::seconds(3));
  const double bytes = mean(&ClientStats::bytes_received);
  const double again = mean(&ClientStats::resimulated_ticks);
  const double late = mean(&ClientStats::substituted_inputs);
  client_time = 0;
  const double start = ThreadNanoseconds();
  server.RunFor(std::chrono::seconds(kSeconds));
  const double host_time = ThreadNanoseconds() - start - client_time;
  std::printf(
      "%3d %-8s players, %6d entities: host %5.0f us a tick; each client %5.0f us, %5.1f bytes and %.1f "
      "ticks again; "
      "%.2f%% of inputs late; %ld desyncs\n",
      players, EnumNames(mode)[static_cast<size_t>(mode)], units, host_time / kTicks / 1000,
      client_time / players / kTicks / 1000, (mean(&ClientStats::bytes_received) - bytes) / kTicks,
      (mean(&ClientStats::resimulated_ticks) - again) / kTicks,
      (mean(&ClientStats::substituted_inputs) - late) / kTicks * 100, server.Describe().desync_count);
}

}  // namespace
}  // namespace tactus::bench

int main() {
  for (const int units : {100, 10'000, 100'000}) tactus::bench::Run(tactus::ClientMode::kLockstep, 4, units);
  for (const int players : {2, 8, 128}) tactus::bench::Run(tactus::ClientMode::kRollback, players, 100);
}
