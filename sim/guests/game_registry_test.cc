#include "sim/guests/game_registry.h"

#include "gtest/gtest.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/guests/guest_games.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

void DefineGuest(GameBuilder& game) { game.SetName("guest", 3); }
void DefineHost(GameBuilder& game) { game.Extension<GuestGames>().Add(BuildGame(DefineGuest)); }

std::string ImageOf(const std::shared_ptr<const Game>& game) {
  return WriteImage(World::Create({*Content::Create(game, {})})->state());
}

TEST(GameRegistryTest, ANameChoosesAGuestOrElseTheOwnGame) {
  const GameRegistry games(*BuildGame(DefineHost));
  EXPECT_EQ(games.Choose("guest")->version(), 3);
  EXPECT_EQ(games.Choose("tactus"), games.own());
  EXPECT_EQ(games.Choose("unknown"), games.own());
  EXPECT_EQ(games.QuotedNames(), "'tactus' and 'guest'");
}

TEST(GameRegistryTest, AnImageIsReadByTheGameThatWroteIt) {
  const GameRegistry games(*BuildGame(DefineHost));
  const auto read = [&](const std::string& image) { return games.ReadImage(image, RulesChoice::kNewest); };
  EXPECT_EQ(read(ImageOf(*BuildGame(DefineGuest)))->content().game().name(), "guest");
  EXPECT_EQ(read(ImageOf(games.own()))->content().shared_game(), games.own());
  EXPECT_EQ(read("short").status().code(), ErrorCode::kDataLoss);
  const auto stranger = *BuildGame([](GameBuilder& game) { game.SetName("stranger", 1); });
  EXPECT_EQ(read(ImageOf(stranger)).status().message(), "the world is of the game 'stranger', not 'tactus'");
}

TEST(GameRegistryTest, AGuestLeavesNoTraceInTheGamesOwnWorlds) {
  EXPECT_EQ(ImageOf(*BuildGame(DefineHost)), ImageOf(*BuildGame()));
}

TEST(GameRegistryTest, TwoGamesCannotShareAName) {
  const auto twins = BuildGame([](GameBuilder& game) { game.Extension<GuestGames>().Add(BuildGame()); });
  EXPECT_EQ(twins.status().message(), "two games are named 'tactus'");
}

TEST(GameRegistryTest, AGuestThatDoesNotBuildFailsTheGame) {
  const auto game =
      BuildGame([](GameBuilder& builder) { builder.Extension<GuestGames>().Add(InvalidArgument("broken")); });
  EXPECT_EQ(game.status().message(), "broken");
}

}  // namespace
}  // namespace tactus
