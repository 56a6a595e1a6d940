#include "sim/systems/play_tests/support.h"

#include <utility>

#include "sim/base/check.h"
#include "sim/systems/builtins.h"
#include "sim/systems/prediction/client_content.h"

namespace tactus::test {
namespace {

template <class T>
T Must(Result<T> result) {
  EXPECT_TRUE(IsOk(result.status()));
  TACTUS_CHECK(result.ok(), "the test cannot go on");
  return *std::move(result);
}

}  // namespace

World Make(const WorldRecipe& recipe) {
  WorldSettings settings = recipe.settings;
  // Clients are given 0 for the seed, so that one would hide a client's use of it.
  if (settings.seed == 0) settings.seed = 17;
  const auto game = Must(BuildGame(recipe.define));
  const auto content =
      Must(Content::Create(game, SceneSettings(*game, settings).Set(recipe.play), recipe.prototypes));
  return Must(World::Create({content, recipe.singletons}));
}

void Step(World& world, const Frame& frame) { EXPECT_TRUE(IsOk(world.Step(frame))); }

void Join(World& world, PlayerId player, std::optional<TeamId> team) {
  EXPECT_TRUE(IsOk(Apply(world, {JoinCommand{player, team}}).status));
}

GhostClient::GhostClient(const World& server, std::optional<PlayerId> player)
    : server_(&server),
      replicator_(Must(Replicator::Create(server.state().shared_content()))),
      stream_({.player = player}),
      decoder_(Must(GhostSchema::Decode(replicator_->schema()->Encode(), &server.state().content().game()))),
      ghosts_(Must(GhostWorld::Create(Must(ClientContent(server.state().content(), player))))) {}

void GhostClient::Receive() {
  replicator_->SetState(server_->state());
  const GhostStream::Packed packed = stream_.NextPacked(*replicator_);
  EXPECT_TRUE(IsOk(ghosts_->Receive(Must(decoder_.Decode(packed.sequence, packed.bytes)))));
  EXPECT_TRUE(IsOk(stream_.Acknowledge(packed.sequence)));
}

WorldView GhostClient::Show(Fixed tick) {
  EXPECT_TRUE(IsOk(ghosts_->Advance({tick, server_->state().tick()})));
  return WorldView(ghosts_->state());
}

}  // namespace tactus::test
