#include "services/content/inspect.h"

#include <filesystem>
#include <fstream>

#include "services/content/testing/loading.h"

namespace tactus::sample {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class OnDisk : public testing::Test {
 protected:
  OnDisk() { fs::create_directories(root_); }
  ~OnDisk() override { fs::remove_all(root_); }

  std::string Path(const std::string& name = "") const { return (root_ / name).string(); }

  std::string Write(const std::string& name, const std::string& text) const {
    fs::create_directories((root_ / name).parent_path());
    std::ofstream(Path(name), std::ios::binary) << text;
    return Path(name);
  }

  static PrototypeListing List(const std::string& path, bool check) {
    const absl::StatusOr<PrototypeListing> listing = PrototypesAsJson(MakeGame(), path, check);
    EXPECT_TRUE(listing.ok()) << listing.status();
    return listing.value_or(PrototypeListing());
  }

 private:
  fs::path root_ =
      fs::path(testing::TempDir()) / testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(OnDisk, IncludesAreRelativeToTheSceneAndEachFileIsReadOnce) {
  Write("units/b.yaml", "- {type: entity, id: B, parent: A}");
  Write("units/deep/a.YML", "- {type: entity, id: A}");
  Write("units/notes.txt", "{");
  Write("units/._b.yaml", "{");
  fs::create_directory_symlink("..", Path("units/deep/loop"));
  const auto source = ReadSceneSource(
      Write("scenes/s.yml", "include: [../units, '..\\units\\b.yaml', .]\nspawn: [{prototype: B}]"));
  ASSERT_TRUE(source.ok()) << source.status();
  ASSERT_EQ(source->included.size(), 2);
  EXPECT_EQ(source->included[0].path, Path("scenes/../units/b.yaml"));
  EXPECT_EQ(MustLoad(*source).content->entity_prototypes().size(), 2);
}

TEST_F(OnDisk, AFolderGivesItsJsonPrototypesButNotTheJsonOfOtherPrograms) {
  Write("units/a.json", R"([{"type": "entity", "id": "A"}])");
  Write("units/a.rsi/meta.json", R"({"version": 1})");
  const std::string scene = Write("s.json", R"({"include": "units", "spawn": [{"prototype": "A"}]})");
  EXPECT_THAT(Errors(*ReadSceneSource(scene)), IsEmpty());
  EXPECT_EQ(CheckPaths(MakeGame(), {Path()})->files, 2);
  EXPECT_THAT(Lines(CheckPaths(MakeGame(), {Path("units/a.rsi/meta.json")}).status()),
              OneError("unknown field 'version'"));
  Write("units/stray.json", R"({"type": "entity", "id": "B", "components": []})");
  EXPECT_THAT(Errors(*ReadSceneSource(scene)), OneError("stray.json:1:1: a prototype file must be a list"));
}

TEST_F(OnDisk, AnEmptyFolderCanBeIncluded) {
  fs::create_directory(Path("units"));
  EXPECT_THAT(Errors(*ReadSceneSource(Write("s.yml", "include: units"))), IsEmpty());
}

TEST_F(OnDisk, TextIsReadAsUtf8SoThatItCanBeSent) {
  EXPECT_EQ(ReadSceneSource(Write("s.yml", std::string("\xff\xfe#\0\xe9\0", 6)))->scene.text, "#é\n");
  EXPECT_THAT(Lines(ReadSceneSource(Write("s.yml", "\n# Caf\xe9")).status()),
              OneError("s.yml:2:6: this is not UTF-8"));
}

TEST_F(OnDisk, WhatCannotBeReadIsNamed) {
  EXPECT_TRUE(absl::IsNotFound(ReadSceneSource(Path("none.yml")).status()));
  EXPECT_TRUE(absl::IsNotFound(CheckPaths(MakeGame(), {Path("none")}).status()));
  EXPECT_THAT(Lines(CheckPaths(MakeGame(), {Path()}).status()),
              OneError("there is no scene or prototype file"));
  EXPECT_THAT(Lines(ReadSceneSource(Path()).status()), OneError("Is a directory"));
  EXPECT_THAT(
      Lines(ReadSceneSource(Write("s.yml", "include: [none, gone]")).status()),
      ElementsAre(HasSubstr("s.yml:1:11: include: cannot read " + Path("none")), HasSubstr("s.yml:1:17: ")));
  fs::resize_file(Write("huge.yml", ""), 9 << 20);
  EXPECT_THAT(Lines(ReadSceneSource(Path("huge.yml")).status()), OneError("huge.yml: the file is too large"));
}

TEST_F(OnDisk, CheckCountsSharedFilesOnceAndKeepsScenesApart) {
  Write("shared.yml", "- {type: entity, id: Shared, parent: Own}");
  for (const char* name : {"one.yml", "two.yml"})
    Write(name, "include: shared.yml\nprototypes: [{type: entity, id: Own}]");
  const auto summary = CheckPaths(MakeGame(), {Path(), Path("one.yml")});
  ASSERT_TRUE(summary.ok()) << summary.status();
  EXPECT_EQ(summary->files, 3);
  EXPECT_EQ(summary->scenes, 2);
  EXPECT_EQ(summary->prototypes, 3);
}

TEST_F(OnDisk, CheckResolvesPrototypeFilesAgainstEachOther) {
  const std::string child = Write("child.yml", "- {type: entity, id: Child, parent: Base}");
  const std::string base = Write("base.yaml", "- {type: entity, id: Base}");
  EXPECT_TRUE(CheckPaths(MakeGame(), {child, base}).ok());
  EXPECT_THAT(Lines(CheckPaths(MakeGame(), {child}).status()), OneError("unknown entity prototype 'Base'"));
}

TEST_F(OnDisk, CheckReportsTheFaultsOfEveryFileOnce) {
  Write("a.yml", "include: bad.yml\nspawn: [{prototype: Nobody}]");
  Write("b.yml", "include: bad.yml");
  Write("bad.yml", "- {type: entity}");
  Write("broken.yml", "[");
  EXPECT_THAT(
      Lines(CheckPaths(MakeGame(), {Path()}).status()),
      ElementsAre(HasSubstr("a.yml:2:21: "), HasSubstr("bad.yml:1:3: "), HasSubstr("broken.yml:1:1: ")));
}

TEST_F(OnDisk, CheckedPrototypesHaveTypedValuesAndOnlyTheFieldsGiven) {
  Write("base.yml", R"(
- {type: weapon, id: Gun, damage: 1}
- {type: entity, id: Base, abstract: true, components: [{type: Health, max: '1e1', enabled: no}]}
)");
  const std::string scene = Write("s.yml", R"(
include: base.yml
prototypes:
- type: entity
  id: A
  parent: Base
  components:
  - {type: Sample, big: 18446744073709551615, flat: '0.1, 2', wait: 250ms, limit: ~, team: Blue}
  - {type: Armed, weapon: Gun, rounds: -3}
  - {type: Route, items: [[1, 2]]}
  - {type: Position}
- {type: entity, id: B, components: [{type: Sample, label: "\"\t", slots: [1], range: {low: 1}, facing: 0.25turn}]}
)");
  const char* const expected = R"({
  "A": {
    "Armed": {"rounds": -3, "weapon": "Gun"},
    "Health": {"enabled": false, "max": 10},
    "Position": {},
    "Route": {"items": [{"point": [1, 2, 0]}]},
    "Sample": {"big": "18446744073709551615", "flat": [0.1, 2], "limit": null, "team": "blue", "wait": "0.25s"}
  },
  "B": {
    "Sample": {"facing": 90, "label": "\"\t", "range": {"high": 5, "low": 1}, "slots": [1]}
  },
  "Base": {
    "Health": {"enabled": false, "max": 10}
  }
}
)";
  EXPECT_EQ(List(scene, true).json, expected);
  EXPECT_EQ(List(Path(), true).json, expected);
}

TEST_F(OnDisk, UncheckedPrototypesKeepWhatWasWritten) {
  const std::string path = Write("kettle.yml", R"(
- type: migration
  from: Pot
- type: entity
  parent: [ BaseAppliance, Elsewhere ]
  id: Kettle
  placement: {mode: Snap}
  components:
  - type: Heater
    power: 1.50
    steps:
    - !type:Whistle
    - !type:Boil { }
    - !type:Pour
      Null: True
- type: entity
  id: BaseAppliance
  abstract: true
  components:
  - type: Heater
    power: 0x10
    sound: null
    tint: "#ff0000"
)");
  const PrototypeListing listing = List(path, false);
  EXPECT_EQ(listing.json, R"({
  "BaseAppliance": {
    "Heater": {"power": "0x10", "sound": null, "tint": "#ff0000"}
  },
  "Kettle": {
    "Heater": {"power": "1.50", "sound": null, "steps": ["", {}, {"Null": "True"}], "tint": "#ff0000"}
  }
}
)");
  EXPECT_THAT(listing.warnings,
              ElementsAre(path + ":5:28: warning: parent: unknown entity prototype 'Elsewhere'"));
  EXPECT_FALSE(PrototypesAsJson(MakeGame(), path, true).ok());
}

TEST_F(OnDisk, UncheckedPrototypesMergePartialsAndWarnOfWhatTheyCannotApply) {
  Write("base.yml",
        "- {type: entity, id: Lamp, components: [{type: Glow, radius: 2, tint: red}, {type: Hum}]}");
  Write("fork.yml", R"(- type: !PartialOnly entity
  id: Lamp
  components:
  - !Remove type: Hum
  - !Remove type: Buzz
  - type: Glow
    radius: 5
    tint: !Remove
    shade: !Mystery
- {type: !PartialOnly entity, id: Gone}
)");
  const PrototypeListing listing = List(Path(), false);
  EXPECT_EQ(listing.json, "{\n  \"Lamp\": {\n    \"Glow\": {\"radius\": \"5\"}\n  }\n}\n");
  EXPECT_THAT(listing.warnings, ElementsAre(HasSubstr("5:5: warning: the prototype itself lists no 'Buzz'"),
                                            HasSubstr("9:12: warning: unknown tag '!Mystery'"),
                                            HasSubstr("10:3: warning: skipped")));
}

TEST_F(OnDisk, UncheckedPrototypesStillRefuseCyclesAndDuplicates) {
  Write("a.yml", "- {type: entity, id: A, parent: A}\n- {type: entity, id: A}");
  EXPECT_THAT(Lines(PrototypesAsJson(MakeGame(), Path(), false).status()),
              ElementsAre(HasSubstr("inheritance cycle"), HasSubstr("duplicate entity id")));
}

TEST_F(OnDisk, AFolderOfSeveralScenesListsOnlyItsPrototypeFiles) {
  for (const char* name : {"one.yml", "two.yml"}) Write(name, "prototypes: [{type: entity, id: Own}]");
  Write("shared.yml", "- {type: entity, id: Shared}");
  const PrototypeListing listing = List(Path(), true);
  EXPECT_EQ(listing.json, "{\n  \"Shared\": {}\n}\n");
  EXPECT_THAT(listing.warnings,
              ElementsAre(HasSubstr("one.yml: warning: skipped"), HasSubstr("two.yml: warning: skipped")));
}

}  // namespace
}  // namespace tactus::sample
