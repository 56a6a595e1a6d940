#include "sim/guests/guest_games.h"

#include "gtest/gtest.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/builtins.h"

namespace tactus {
namespace {

void DefineGuest(GameBuilder& game) { game.SetName("guest", 3); }
void DefineHost(GameBuilder& game) { game.Extension<GuestGames>().Add(BuildGame(DefineGuest)); }

std::string ImageOf(const std::shared_ptr<const Game>& game) {
  return WriteImage(World::Create({*Content::Create(game, {})})->state());
}

TEST(GuestGamesTest, ANameChoosesAGuestOrElseTheGameItself) {
  const auto game = *BuildGame(DefineHost);
  EXPECT_EQ(ChooseGame(game, "guest")->version(), 3);
  EXPECT_EQ(ChooseGame(game, "tactus"), game);
  EXPECT_EQ(ChooseGame(game, "unknown"), game);
}

TEST(GuestGamesTest, AnImageChoosesTheGameThatWroteIt) {
  const auto game = *BuildGame(DefineHost);
  EXPECT_EQ(ChooseGameForImage(game, ImageOf(*BuildGame(DefineGuest)))->name(), "guest");
  EXPECT_EQ(ChooseGameForImage(game, ImageOf(game)), game);
  EXPECT_EQ(ChooseGameForImage(game, "short"), game);
}

TEST(GuestGamesTest, AGuestLeavesNoTraceInTheGamesOwnWorlds) {
  EXPECT_EQ(ImageOf(*BuildGame(DefineHost)), ImageOf(*BuildGame()));
}

TEST(GuestGamesTest, TwoGamesCannotShareAName) {
  const auto twins = BuildGame([](GameBuilder& game) { game.Extension<GuestGames>().Add(BuildGame()); });
  EXPECT_EQ(twins.status().message(), "two games are named 'tactus'");
}

TEST(GuestGamesTest, AGuestThatDoesNotBuildFailsTheGame) {
  const auto game =
      BuildGame([](GameBuilder& builder) { builder.Extension<GuestGames>().Add(InvalidArgument("broken")); });
  EXPECT_EQ(game.status().message(), "broken");
}

}  // namespace
}  // namespace tactus
