#include "services/content/inspect.h"
#include "services/content/testing/loading.h"
#include "sim/systems/builtins.h"

namespace tactus::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

SceneSource WithUnits(std::string scene) {
  return Files({R"(
- {type: weapon, id: Gun, damage: 1}
- {type: entity, id: Unit, components: [{type: Armed, weapon: Gun, rounds: 1}]}
- {type: entity, id: Squad, children: [Unit, Unit]}
)"},
               std::move(scene));
}

TEST(Scenes, HoldSettingsSingletonsAndSpawns) {
  const Scene scene = MustLoad(WithUnits(R"(
tick_rate: 60
seed: 9
dimensions: 2
bounds: {min: [-1, -2], max: [3, 4]}
include: units.yml
singletons:
- {type: Rules, goal: 3}
spawn:
- {prototype: Squad, at: [1, 2]}
- prototype: Unit
  count: 1e3
  area: {min: [0, 0], max: [1, 1]}
  speed: 2
  components: [{type: Armed, rounds: 8}]
)"));
  EXPECT_EQ(ToValue(scene.content->settings()),
            ToValue(WorldSettings{60, 2, 9, Box{{-1, -2, 0}, {3, 4, 0}}}));
  EXPECT_THAT(scene.singletons, ElementsAre(ToValue(Rules{3})));
  ASSERT_EQ(scene.spawns.size(), 2);
  EXPECT_EQ(scene.spawns[0].count, 1);
  EXPECT_EQ(scene.spawns[0].at, (Vec3{1, 2, 0}));
  const SpawnCommand& units = scene.spawns[1];
  EXPECT_EQ(units.prototype, EntityProtoId("Unit"));
  EXPECT_EQ(units.count, 1000);
  EXPECT_EQ(units.area, (Box{{0, 0, 0}, {1, 1, 0}}));
  EXPECT_EQ(units.speed, 2);
  ASSERT_EQ(units.overrides.size(), 1);
  RecordValue armed = ValueOf(scene, "Unit", TypeOf<Armed>());
  units.overrides[0].ApplyTo(armed);
  EXPECT_EQ(armed, ToValue(Armed{ProtoId<Weapon>("Gun"), 8}));
}

TEST(Scenes, TheExamplesLoadWithTheBuiltIns) {
  const std::shared_ptr<const Game> game = *BuildGame();
  EXPECT_THAT(Lines(CheckPaths(game, {"examples/scenes"}).status()), IsEmpty());
  const absl::StatusOr<Scene> flock = LoadScene(game, ReadSceneSource("examples/scenes/flock.yaml").value());
  ASSERT_TRUE(flock.ok()) << flock.status();
  EXPECT_EQ(flock->spawns.at(0).count, 10'000);
  EXPECT_EQ(flock->content->Find(EntityProtoId("Starling"))->components.size(), 9);
}

TEST(Scenes, AnEmptyOneHasTheDefaults) {
  for (const char* text :
       {"", "\n", "# Nothing yet.", "---\n...\n", "\xef\xbb\xbf", "prototypes:\nspawn:\ninclude: []"}) {
    const Scene scene = MustLoad(Files({"", "# Empty too.\n"}, text));
    EXPECT_EQ(ToValue(scene.content->settings()), ToValue(WorldSettings())) << text;
    EXPECT_THAT(scene.spawns, IsEmpty());
  }
}

TEST(Scenes, AllFaultsComeAtOnceInFileOrder) {
  EXPECT_THAT(Errors(SceneText(R"(tick_rate: 11
spawn:
- {prototype: Bea, count: many}
prototypes:
- {type: entity, id: Bee, components: [{type: Position, value: [1, 2, 3]}]}
dimensions: 2
sead: 1
)")),
              ElementsAre(HasSubstr("s.yml:1:12: scene.tick_rate: 11 does not divide a second"),
                          "s.yml:3:15: spawn.prototype: unknown entity prototype 'Bea'; did you mean 'Bee'?",
                          HasSubstr("s.yml:3:27: spawn.count: "),
                          "s.yml:5:64: Position.value: z must be 0 in a world of 2 dimensions",
                          "s.yml:7:1: scene: unknown field 'sead'; did you mean 'seed'?"));
}

TEST(Scenes, EachFaultNamesItsPlaceAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"dimensions: 4", "1:13: scene.dimensions: must be at most 3"},
      {"bounds: {min: [1, 1], max: [0, 0]}", "1:9: scene.bounds: min must not be above max"},
      {"bounds: {min: [1, 1]}", "1:9: scene.bounds: 'max' is missing"},
      {"bounds: {min: [0, 0], max: [1, 1, 1]}\ndimensions: 2", "1:9: scene.bounds: max: z must be 0"},
      {"singletons: [{type: Rules}]", "1:21: Rules: 'goal' is missing"},
      {"singletons: [{type: Health}]", "'Health' is not a singleton"},
      {"spawn: [Unit]", "1:9: spawn: must be a map with a 'prototype', not 'Unit'"},
      {"spawn: [{count: 2}]", "1:9: spawn: 'prototype' is missing"},
      {"spawn: [{prototype: Unit, speed: -1}]", "1:34: spawn.speed: must be at least 0"},
      {"spawn: [{prototype: Unit, at: [0, 0], area: {min: [0, 0], max: [1, 1]}}]",
       "give 'at' or 'area', not both"},
      {"spawn: [{prototype: Unit, area: {min: [2, 0], max: [1, 1]}}]",
       "1:33: spawn.area: min must not be above max"},
      {"spawn: [{prototype: Squad, components: [{type: Armed, weapon: Gun}]}]",
       "1:48: Armed: 'rounds' is missing"},
      {"- type: entity", "1:1: scene: must be a map"},
      {"type: entity\nid: A", "1:1: this is a prototype, not a scene"},
      {"seed: 1\n---\nseed: 2", "3:1: a scene is one document"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Errors(WithUnits(text)), OneError(error)) << text;
}

TEST(Scenes, OneMistakeGivesOneError) {
  const std::pair<const char*, const char*> cases[] = {
      {"spawn: [{prototype: Unit, count: -3}]", "spawn.count: must be at least 0, not -3"},
      {"spawn: [{prototype: Unit, count: 5e9}]", "spawn.count: must be at most"},
      {"max_entities: lots\nspawn: [{prototype: Unit, count: 2e6}]", "scene.max_entities: "},
      {"spawn: [{protoype: Unit}]", "did you mean 'prototype'?"},
      {"spawn: [{prototype: Unit, at: {x: 1, Y: 2}}]", "unknown field 'Y'"},
      {"singletons: [{type: Rules, gaol: 1}]", "unknown field 'gaol'"},
      {"prototypes: [{type: entiy, id: A}]\nspawn: [{prototype: A}]", "did you mean 'entity'?"},
      {"prototypes: [{id: A}]\nspawn: [{prototype: A}]", "'type' is missing"},
      {"prototypes: {type: entity, id: A}\nspawn: [{prototype: A}]", "prototypes: must be a list"},
      {"protoypes: [{type: entity, id: A}]\nspawn: [{prototype: A}]", "did you mean 'prototypes'?"},
      {"prototypes: !include a.yml\nspawn: [{prototype: A}]", "unknown tag '!include'"},
      {"prototypes: [{type: entity, id: A, parnet: Unit, components: [{type: Armed}]}]",
       "did you mean 'parent'?"},
      {"game: [arena]\nsingletons: [{type: Score}]", "game: must be text"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(Errors(WithUnits(text)), OneError(error)) << text;
}

TEST(Scenes, TheSpawnsMustFitWithTheirChildren) {
  const std::string spawns = "spawn:\n- {prototype: Unit}\n- {prototype: Squad, count: 3}\n";
  EXPECT_THAT(Errors(WithUnits(spawns + "max_entities: 10")), IsEmpty());
  EXPECT_THAT(Errors(WithUnits(spawns + "- {prototype: Unit}\nmax_entities: 9")),
              ElementsAre("s.yml:3:3: spawn: this makes 10 entities in all, but max_entities is 9"));
}

TEST(Scenes, AnIncludeThatWasNotSuppliedIsTheOnlyError) {
  EXPECT_THAT(
      Errors(SceneText("include: [units]\nspawn: [{prototype: Unit}]")),
      ElementsAre("s.yml:1:11: the scene includes 'units', but no prototype files were supplied with it"));
}

TEST(Scenes, ABrokenFileDoesNotMakeItsPrototypesUnknown) {
  EXPECT_THAT(Errors(Files({"- {type: entity, id: Unit"}, "spawn: [{prototype: Unit}]")),
              OneError("a.yml:1:3: invalid YAML"));
}

TEST(Scenes, TextFromTheUserCannotForgeALine) {
  EXPECT_THAT(Errors({.scene = {"a\nb", "\"x\\ny\": 1"}}),
              ElementsAre("'a\\x0ab':1:1: scene: unknown field 'x\\x0ay'"));
}

}  // namespace
}  // namespace tactus::sample
