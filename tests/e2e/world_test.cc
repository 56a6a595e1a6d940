// The `world`, `save` and `watch` commands.

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST_F(HiveTest, WorldsAreListedPausedResumedAndDeleted) {
  EXPECT_EQ(CallJson("world create apiary hive.yaml")["state"].text(), "running");
  EXPECT_THAT(CallJson("world list").Texts("id"), ElementsAre("apiary", "hive"));
  EXPECT_EQ(CallJson("world pause apiary")["state"].text(), "paused");
  EXPECT_EQ(CallJson("world resume apiary")["state"].text(), "running");
  EXPECT_THAT(Call("world step apiary 1"), FailsWith("FAILED_PRECONDITION", "apiary"));
  EXPECT_TRUE(CallJson("world delete apiary")["deleted"].boolean());
  EXPECT_EQ(CallJson("world step hive 0")["tick"].integer(), 0);
  EXPECT_THAT(Call("world list"), Prints(testing::MatchesRegex("WORLD +STATE +TICK +HASH +ENTITIES +VIEWERS\n"
                                                               "hive +paused +0 +[0-9a-f]{16} +1 +0\n")));
}

TEST_F(HiveTest, TheSchemaListsTypesAndPrototypes) {
  const JsonValue schema = CallJson("world schema hive");
  EXPECT_THAT(schema["types"].Texts("name"), Contains("Spawner"));
  EXPECT_THAT(schema["prototypes"].Texts("id"), ElementsAre("Bee", "Hive"));
  EXPECT_THAT(Call("world schema hive"),
              Prints(AllOf(HasSubstr("value: vec3"), HasSubstr("Ghost,Position,Spawner"))));
}

TEST_F(HiveTest, TheLogDescribesEntitiesAndKeepsTheirNamesAsText) {
  WriteFile("odd.yaml", R"(prototypes: [{type: entity, id: Odd, name: "Qu\e[2Jeen"}])");
  CallJson("world create odd odd.yaml --paused");
  CallJson("entity spawn odd Odd");
  EXPECT_EQ(CallJson("entity get odd 1")["display_name"].text(), "Qu\x1b[2Jeen");
  EXPECT_THAT(Call("entity get odd 1"), Prints(HasSubstr("Qu\\x1b[2Jeen (Odd, 1)")));
  CallJson("entity despawn odd 1");
  EXPECT_THAT(Call("world log odd"), Prints(HasSubstr("Qu\\x1b[2Jeen (Odd, 1)")));
  EXPECT_THAT(CallJson("world log odd --category world").Texts("category"),
              AllOf(testing::Not(IsEmpty()), testing::Each("world")));
}

TEST_F(HiveTest, ASaveOutlivesItsWorldUntilItIsDeleted) {
  const std::string hash = CallJson("world step hive 30")["hash"].text();
  CallJson("save create hive b");
  CallJson("save create hive a");
  EXPECT_THAT(Call("save create hive a"), FailsWith("ALREADY_EXISTS", "a"));
  CallJson("world delete hive");
  EXPECT_EQ(CallJson("save restore hive b")["hash"].text(), hash);
  EXPECT_THAT(CallJson("save list hive").Texts("id"), ElementsAre("a", "b"));
  EXPECT_THAT(Call("save delete hive a"), Prints("Deleted worlds/hive/saves/a.\n"));
  EXPECT_THAT(CallJson("save list hive").Texts("id"), ElementsAre("b"));
}

TEST_F(HiveTest, BadInputNamesItsCauseAndChangesNothing) {
  WriteFile("broken.yaml", "tick_rate: 30\nspawn: [\n");
  WriteFile("latin.yaml", "seed: 1\nprototypes: [{type: entity, id: B\xe9}]\n");
  const std::string before = Call("world list --json").out;
  EXPECT_THAT(Call("world create new missing.yaml"), FailsWith("NOT_FOUND", "missing.yaml"));
  EXPECT_THAT(Call("world create new broken.yaml"), FailsWith("INVALID_ARGUMENT", "broken.yaml:"));
  EXPECT_THAT(Call("world create new latin.yaml"), FailsWith("INVALID_ARGUMENT", "latin.yaml:2:"));
  EXPECT_THAT(Call("world create Big_Name hive.yaml"), FailsWith("INVALID_ARGUMENT", "Big_Name"));
  EXPECT_THAT(Call("world create hive flock.yaml"), FailsWith("ALREADY_EXISTS", "hive"));
  EXPECT_THAT(Call("save restore hive never"), FailsWith("NOT_FOUND", "never"));
  EXPECT_THAT(Call("world step hive ten"), IsUsageError("N must be a whole number, not 'ten'"));
  EXPECT_THAT(Call("world step hive -1"), IsUsageError("N must be at least 0"));
  EXPECT_THAT(Call("world step Hive 100"), FailsWith("INVALID_ARGUMENT", "Hive"));
  EXPECT_THAT(Call("world delete hive/saves/a"), IsUsageError("'hive/saves/a'"));
  EXPECT_THAT(Call("watch $'\\xff'"), IsUsageError("not UTF-8"));
  EXPECT_THAT(Call("world list --json"), Prints(before));
}

TEST_F(HiveTest, EveryCommandNamesAnUnknownWorld) {
  for (const char* command :
       {"world get nest", "world pause nest", "world resume nest", "world step nest 1", "world delete nest",
        "world schema nest", "world log nest", "save create nest a", "save restore nest a",
        "save delete nest a", "entity list nest", "entity get nest 1", "entity spawn nest Bee",
        "entity update nest 1 --pause", "entity despawn nest 1", "marker select nest --player 1 --entity 1",
        "marker clear nest --player 1", "marker list nest", "watch nest"}) {
    EXPECT_THAT(Call(command), FailsWith("NOT_FOUND", "nest")) << command;
  }
}

TEST_F(HiveTest, WatchPrintsTheWholeWorldAndThenWhatChanges) {
  const std::unique_ptr<Process> watch = StartCall("watch hive --json");
  const auto next = [&] { return JsonValue::Parse(watch->ReadLine().value_or("")); };
  const JsonValue first = next();
  EXPECT_TRUE(first["full"].boolean());
  EXPECT_THAT(first["ghosts"].Texts("prototype"), ElementsAre("Hive"));

  CallJson("entity spawn hive Bee --at 3,4");
  const JsonValue spawned = next();
  EXPECT_FALSE(spawned["full"].boolean());
  EXPECT_EQ(spawned["entities"].integer(), 2);
  EXPECT_THAT(spawned["ghosts"][0]["components"]["Position"]["value"].numbers(), ElementsAre(3, 4, 0));

  CallJson("entity despawn hive 1");
  const JsonValue despawned = next();
  EXPECT_THAT(despawned["despawned"].numbers(), ElementsAre(1));
  EXPECT_EQ(despawned["entities"].integer(), 1);

  CallJson("world delete hive");
  EXPECT_THAT(watch->Finish(), FailsWith("NOT_FOUND", "hive"));
}

TEST_F(HiveTest, WatchPrintsOneLineForASnapshotOfManyMessages) {
  CallJson("entity spawn hive Bee --count 30000");
  EXPECT_THAT(Call("watch hive --count 1"),
              Prints(testing::MatchesRegex("tick 0, paused, full: 30001 entities, 30001 spawned, 0 changed, "
                                           "0 despawned, 0 events, [0-9]+ bytes\n")));
}

TEST_F(HiveTest, WatchEndsAfterItsCountOrWhenItCannotWrite) {
  CallJson("world resume hive");
  EXPECT_EQ(Lines(Call("watch hive --count 3").out).size(), 3u);
  EXPECT_THAT(Call("watch hive >/dev/full"), FailsWith("RESOURCE_EXHAUSTED", "standard output"));
}

}  // namespace
}  // namespace tactus::e2e
