// This file's game is compiled as CMake compiles one with TACTUS_SERVER_CODE=OFF.
#include <gtest/gtest.h>

#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/guests/game_registry.h"
#include "sim/tactus.h"

namespace tactus {
namespace {

class RefereeSystem : public System<RefereeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee").ServerOnly(); }
};

TEST(NoServerCodeTest, ASaveOrAReplayThatNeedsAMissingSystemIsRefused) {
  const auto game = *GameBuilder().Add<RefereeSystem>().Build();
  const Result<World> world =
      World::Create({*Content::Create(game, {})}, {.role = WorldOptions::Role::kClient});
  const Status status =
      GameRegistry(game).ReadImage(WriteImage(world->state()), RulesChoice::kNewest).status();
  EXPECT_EQ(status.code(), ErrorCode::kFailedPrecondition);
  EXPECT_EQ(status.message(), "the world needs the server-only system Referee, which this build leaves out");
}

}  // namespace
}  // namespace tactus
