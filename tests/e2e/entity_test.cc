// The `entity` and `marker` commands.

#include <numeric>

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_F(HiveTest, AnEntityIsSpawnedUpdatedAndDespawned) {
  EXPECT_THAT(Call("entity spawn hive Bee --at -1.5,2 MaxSpeed.value=0.4"), Prints("2\n"));
  EXPECT_THAT(Call("entity get hive 2"), Prints(testing::ContainsRegex("MaxSpeed +\\{value: 0.4\\}")));

  const JsonValue updated =
      CallJson("entity update hive 2 'Seek.target=[7,8]' Cohesion --remove Radius,Ghost --pause");
  EXPECT_THAT(updated["components"]["Position"]["value"].numbers(), ElementsAre(-1.5, 2, 0));
  EXPECT_THAT(updated["components"]["Seek"]["target"].numbers(), ElementsAre(7, 8, 0));
  EXPECT_TRUE(updated["components"].Has("Cohesion"));
  EXPECT_FALSE(updated["components"].Has("Radius"));
  EXPECT_TRUE(updated["paused"].boolean());
  EXPECT_FALSE(CallJson("entity update hive 2 --resume")["paused"].boolean());

  EXPECT_THAT(CallJson("entity despawn hive 1 2")["ids"].numbers(), ElementsAre(1, 2));
  EXPECT_THAT(CallJson("entity list hive").items(), IsEmpty());
}

TEST_F(HiveTest, EntityListFollowsEveryPageAndFilters) {
  CallJson("entity spawn hive Bee --count 2500 --area 10,10:20,20 --speed 1");
  CallJson("entity spawn hive Bee --at -5,-5");
  std::vector<int64_t> all(2502);
  std::iota(all.begin(), all.end(), 1);
  EXPECT_EQ(CallJson("entity list hive").Integers("id"), all);
  EXPECT_EQ(Lines(Call("entity list hive --limit 1001").out).size(), 1002u);
  EXPECT_THAT(CallJson("entity list hive --with Spawner,Position").Integers("id"), ElementsAre(1));
  EXPECT_THAT(CallJson("entity list hive --prototype Bee --area -9,-9:9,9").Integers("id"),
              ElementsAre(2502));
}

TEST_F(HiveTest, ARefusedChangeToEntitiesChangesNothing) {
  const std::string before = CallJson("world get hive")["hash"].text();
  EXPECT_THAT(Call("entity spawn hive Bea"), FailsWith("INVALID_ARGUMENT", "did you mean 'Bee'?"));
  EXPECT_THAT(Call("entity spawn hive Bee --at 1"), IsUsageError("--at takes X,Y or X,Y,Z"));
  EXPECT_THAT(Call("entity spawn hive Bee --at 1,1 --area 0,0:1,1"), IsUsageError("not both"));
  EXPECT_THAT(Call("entity spawn hive Bee --count 0"), IsUsageError("--count"));
  EXPECT_THAT(Call("entity update hive 1 'Position.value=[1,1]' Radius.value=wide"),
              FailsWith("INVALID_ARGUMENT", "wide"));
  EXPECT_THAT(Call("entity update hive 1"), IsUsageError("nothing to change"));
  EXPECT_THAT(Call("entity despawn hive 1 99"), FailsWith("NOT_FOUND", "99"));
  EXPECT_THAT(Call("marker select hive --player 1 --entity 99"), FailsWith("NOT_FOUND", "99"));
  EXPECT_THAT(Call("marker select hive --player -1 --entity 1"), FailsWith("INVALID_ARGUMENT", "player"));
  EXPECT_EQ(CallJson("world get hive")["hash"].text(), before);
}

TEST_F(HiveTest, AMarkerTracksItsTargetAndGoesWithIt) {
  CallJson("entity spawn hive Bee");
  EXPECT_THAT(Call("marker select hive --player 7 --entity 2"), Prints(HasSubstr("selected")));
  CallJson("world step hive 30");
  const JsonValue marker = CallJson("marker list hive")[0];
  EXPECT_EQ(marker["player"].integer(), 7);
  EXPECT_GT(marker["position"][0].number(), 0);
  EXPECT_EQ(marker["position"].numbers(),
            CallJson("entity get hive 2")["components"]["Position"]["value"].numbers());
  EXPECT_THAT(CallJson("entity list hive").Integers("id"), testing::Contains(marker["id"].integer()));

  CallJson("entity despawn hive 2");
  EXPECT_THAT(CallJson("marker list hive").items(), IsEmpty());
}

TEST_F(HiveTest, FollowingHidesASelectionOfTheSameEntity) {
  CallJson("marker select hive --player 1 --entity 1");
  CallJson("marker follow hive --player 1 --entity 1");
  EXPECT_THAT(CallJson("marker list hive").Texts("kind"), ElementsAre("followed"));
  EXPECT_THAT(CallJson("marker list hive --hidden").Texts("kind"), ElementsAre("selected", "followed"));
  CallJson("marker clear hive --player 1 --kind followed");
  EXPECT_THAT(CallJson("marker list hive").Texts("kind"), ElementsAre("selected"));
}

TEST_F(HiveTest, MarkersAreFilteredAndCleared) {
  CallJson("entity spawn hive Bee --at 30,30");
  CallJson("marker select hive --player 0 --entity 1");
  CallJson("marker follow hive --player 0 --entity 2");
  CallJson("marker select hive --player 5 --entity 2");
  const auto players = [&](const std::string& filter) {
    return CallJson("marker list hive " + filter).Integers("player");
  };
  EXPECT_THAT(players("--player 0"), ElementsAre(0, 0));
  EXPECT_THAT(players("--entity 2 --kind selected"), ElementsAre(5));
  EXPECT_THAT(players("--area 20,20:40,40"), ElementsAre(0, 5));
  CallJson("marker clear hive --player 0");
  EXPECT_THAT(players(""), ElementsAre(5));
}

}  // namespace
}  // namespace tactus::e2e
