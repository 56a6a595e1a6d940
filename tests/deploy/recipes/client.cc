// usage: client ADDRESS
// Joins the world "race" and prints who runs in it. Then it prints why a relay client may not join.
#include "clients/cpp/client.h"

#include <chrono>
#include <iostream>
#include <string>

#include "absl/status/statusor.h"
#include "clients/cpp/relay_client.h"
#include "race.h"
#include "sim/ghosts/client/ghost_options.h"
#include "sim/netplay/identity.h"
#include "sim/systems/builtins.h"
#include "sim/systems/markers/spectator_markers.h"

namespace tactus {
namespace {

absl::StatusOr<std::string> FindRunner(const std::string& address) {
  auto joined = Client::Connect(address, {.world = "race", .player = 1, .game = *BuildGame(DefineGame)});
  absl::Status status = joined.status();
  while (status.ok()) {
    Client& client = **joined;
    client.Wait(std::chrono::milliseconds(16));
    status = client.Update();
    const WorldView world = *client.world();
    std::string runner;
    world.Each<With<race::Racer>>([&](Entity entity, const Position& position) {
      if (position.value.x > 0) runner = world.Name(entity);
    });
    if (!runner.empty()) return runner;
  }
  return status;
}

}  // namespace
}  // namespace tactus

int main(int, char** argv) {
  const absl::StatusOr<std::string> runner = tactus::FindRunner(argv[1]);
  std::cout << runner.value_or(runner.status().ToString()) << "\n"
            << tactus::RelayClient::Connect(argv[1], {.world = "race", .player = 2}).status() << "\n";
}
