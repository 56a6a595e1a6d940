// The example of docs/clients.md.
#include "clients/cpp/example.h"

#include "clients/cpp/client.h"
#include "examples/arena/controls.h"
#include "examples/arena/players.h"
#include "sim/systems/builtins.h"

namespace tactus {

absl::StatusOr<std::string> WalkEast(const std::string& address) {
  auto joined = Client::Connect(address, {.world = "demo", .player = 1, .game = *BuildGame(DefineGame)});
  if (!joined.ok()) return joined.status();
  Client& client = **joined;

  absl::Status status = client.SendInput(arena::Controls{.move = {1, 0}});
  while (status.ok()) {
    client.Wait(std::chrono::milliseconds(16));  // A game draws a frame here.
    status = client.Update();
    const WorldView world = *client.world();
    std::string walker;
    world.Each([&](Entity entity, const arena::Avatar& avatar, const Velocity& velocity) {
      if (avatar.player == 1 && velocity.value.x > 0) walker = world.Describe(entity);
    });
    if (!walker.empty()) return walker;
  }
  return status;
}

}  // namespace tactus
