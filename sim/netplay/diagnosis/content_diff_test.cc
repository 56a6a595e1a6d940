#include "sim/netplay/diagnosis/content_diff.h"

#include <gtest/gtest.h>

#include <string>

#include "sim/ecs/testing/test_world.h"
#include "sim/systems/play_settings.h"

namespace tactus::test {
namespace {

TEST(ContentDiffTest, SettingsComponentsChildrenAndDataAreEachNamed) {
  GameBuilder builder;
  const std::shared_ptr<const Game> game = *AddRecords(builder).AddSettings<PlaySettings>("play").Build();
  const auto a = *Content::Create(game, {}, {{"Ant", "", {ToValue(Health()), ToValue(Hostile())}}, {"Egg"}},
                                  {{"Sword", ToValue(Weapon{12})}});
  const auto b =
      *Content::Create(game, SceneSettings(*game).Set(PlaySettings{.hash_interval = 5}),
                       {{"Ant", "", {ToValue(Health{.max = 9})}, {EntityProtoId("Larva")}}, {"Larva"}},
                       {{"Sword", ToValue(Weapon{13})}});
  std::string text;
  for (const StateDifference& difference : DiffContents(*a, *b, 100).differences)
    text += ToString(difference, "a", "b") + "\n";
  EXPECT_EQ(text,
            "Settings.play.hash_interval: 10 (a) vs 5 (b)\n"
            "prototype Ant children: [] (a) vs [Larva] (b)\n"
            "prototype Ant Health.max: 100 (a) vs 9 (b)\n"
            "prototype Ant Hostile: present (a) vs absent (b)\n"
            "prototype Egg: present (a) vs absent (b)\n"
            "prototype Larva: absent (a) vs present (b)\n"
            "weapon Sword damage: 12 (a) vs 13 (b)\n");
  EXPECT_EQ(DiffContents(*a, *b, 2).total, 7u);
  EXPECT_EQ(DiffContents(*a, *a, 2).total, 0u);
}

}  // namespace
}  // namespace tactus::test
