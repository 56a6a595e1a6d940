// Worlds with the built-ins, and a ghost client of one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/server/ghost_stream.h"
#include "sim/systems/play_settings.h"

namespace tactus::test {

struct WorldRecipe {
  WorldSettings settings;
  PlaySettings play;
  std::vector<EntityPrototype> prototypes;
  std::vector<RecordValue> singletons;
  // What the game adds to the built-ins.
  void (*define)(GameBuilder&) = nullptr;
};
World Make(const WorldRecipe& recipe);

// Fails the test if the step fails.
void Step(World& world, const Frame& frame);
void Join(World& world, PlayerId player, std::optional<TeamId> team = std::nullopt);

class GhostClient {
 public:
  // A spectator, without a player.
  GhostClient(const World& server, std::optional<PlayerId> player);

  void SetView(const View& view) { stream_.SetView(view); }
  // Takes a snapshot of the server as it is, and shows that.
  WorldView Sync() { return Receive(), Show(Fixed(server_->state().tick())); }
  void Receive();
  WorldView Show(Fixed tick);

 private:
  const World* server_;
  std::unique_ptr<Replicator> replicator_;
  GhostStream stream_;
  PackedDecoder decoder_;
  std::unique_ptr<GhostWorld> ghosts_;
};

}  // namespace tactus::test
