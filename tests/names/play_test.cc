// The game's records and the built-ins stay apart for every kind of client.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/content/scene_loader.h"
#include "sim/ecs/world_image.h"
#include "tests/names/namesakes.h"
#include "tests/netplay/virtual_server.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;

Scene Load(const std::shared_ptr<const Game>& game, const std::string& name) {
  return LoadScene(game, ReadSceneSource("tests/names/" + name).value()).value();
}

template <class T>
std::vector<std::string> Reasons(const Player& player) {
  std::vector<std::string> reasons;
  for (const ClientEvent& event : player.events) {
    const std::optional<T> ended = EventAs<T>(event);
    if (ended && event.status == EventStatus::kConfirmed) reasons.emplace_back(ended->reason.view());
  }
  return reasons;
}

class NamesakePlayTest : public ::testing::TestWithParam<ClientMode> {};

TEST_P(NamesakePlayTest, AClientTellsComponentsCommandsAndEventsFromTheBuiltins) {
  VirtualServer server(Load(*BuildGame(DefineGame), "both.yaml"), VirtualServer::Journal::kOn);
  Player& player = server.Join({.player = 1, .mode = GetParam()});
  player.play = [](Client& client) { EXPECT_TRUE(client.SendInput(MoveInput{.move = {1, 0, 0}}).ok()); };
  server.RunFor(std::chrono::seconds(2));
  ASSERT_TRUE(player->SendCommand(ResetMarkersCommand()).ok());
  ASSERT_TRUE(player->SendCommand(namesakes::ResetMarkers()).ok());
  server.RunFor(std::chrono::seconds(1));

  ASSERT_EQ(player.status, absl::OkStatus());
  int runners = 0;
  player->world()->Each<With<GhostOwner>>(
      [&](const Position& position, const Radius& builtin, const namesakes::Radius& own) {
        EXPECT_GT(position.value.x, 8);
        EXPECT_EQ(builtin.value, 0.25_fx);
        EXPECT_EQ(own.value, 7);
        ++runners;
      });
  EXPECT_EQ(runners, 1);
  EXPECT_THAT(Reasons<MatchEndedEvent>(player), ElementsAre());

  server.RunFor(std::chrono::seconds(2));
  EXPECT_THAT(Reasons<namesakes::MatchEnded>(player), ElementsAre("the game's own"));
  EXPECT_EQ(Reasons<MatchEndedEvent>(player).size(), 1u);
  EXPECT_TRUE(player.desyncs.empty());
}

INSTANTIATE_TEST_SUITE_P(Modes, NamesakePlayTest,
                         ::testing::Values(ClientMode::kGhost, ClientMode::kLockstep, ClientMode::kRollback));

TEST(Builtins, EveryOneYieldsItsName) {
  const std::shared_ptr<const Game> game = *BuildGame();
  for (const RecordType* type : game->types()) EXPECT_EQ(type->full_name, "tactus." + type->name);
}

// As a later Tactus might declare them.
struct LaterSight {
  static constexpr auto Spec() { return ComponentSpec("tactus.Sight"); }
};
struct LaterSightSystem : System<LaterSightSystem> {
  static constexpr SystemSpec Spec() { return SystemSpec("tactus.Sight"); }
};

TEST(Builtins, NewOnesLeaveAGamesScenesAndSavesAsTheyWere) {
  const std::shared_ptr<const Game> later =
      *BuildGame([](GameBuilder& game) { DefineGame(game.Add<LaterSight, LaterSightSystem>()); });
  World before = *World::Create(Load(*BuildGame(DefineGame), "both.yaml"));
  World after = *World::Create(Load(later, "both.yaml"));
  for (int tick = 0; tick < 10; ++tick) ASSERT_TRUE(before.Step().ok() && after.Step().ok());
  const std::string save = WriteImage(before.state());
  EXPECT_EQ(WriteImage(after.state()), save);

  const Result<WorldState> opened = ReadImage(later, save);
  ASSERT_TRUE(opened.ok()) << opened.status().message();
  EXPECT_EQ(opened->Hash(), before.state().Hash());
  EXPECT_EQ(WorldView(*opened).Count<With<builtin::Collider>>(), 0u);
  EXPECT_EQ(WorldView(*opened).Count<With<LaterSight>>(), 0u);
  std::vector<std::pair<Fixed, int32_t>> values;
  WorldView(*opened).Each([&](const Collider& collider, const Sight& sight) {
    values.emplace_back(collider.bounce, sight.glances);
  });
  EXPECT_THAT(values, ElementsAre(std::pair(0.5_fx, 10)));
}

}  // namespace
}  // namespace tactus::testing
