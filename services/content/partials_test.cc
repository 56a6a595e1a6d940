#include "services/content/testing/loading.h"

namespace tactus::sample {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const char* const kOriginal = R"(
- {type: entity, id: Base, components: [{type: Health, max: 50}]}
- {type: weapon, id: Gun, damage: 1, reach: {low: 1, high: 2}}
- type: entity
  id: E
  parent: Base
  components:
  - {type: Sample, small: 1, byte: 2, flat: [1, 2], slots: [1, 2], range: {low: 3, high: 4}, bands: [{low: 1}]}
  - {type: Route, items: [[1, 1], [2, 2]]}
  - {type: Health, max: 7}
)";

// The partial comes first, since it applies wherever it stands.
Scene WithPartial(std::string_view components) {
  return MustLoad(
      Files({Concat("- type: !PartialOnly entity\n  id: E\n  components:\n  - ", components), kOriginal}));
}

Sample SampleAfter(std::string_view fields) {
  return ComponentOf<Sample>(WithPartial(Concat("{type: Sample, ", fields, "}")));
}

std::vector<int> SlotsAfter(std::string_view slots) {
  const Sample sample = SampleAfter(Concat("slots: ", slots));
  return {sample.slots.begin(), sample.slots.end()};
}

TEST(Partials, ChangeFieldsAndKeepTheOthers) {
  const Sample sample = SampleAfter("small: 9, flat: [5, 6], range: {high: 8}, limit: null, byte: ");
  EXPECT_EQ(sample.small, 9);
  EXPECT_EQ(sample.byte, 2);
  EXPECT_EQ(sample.flat, (Vec2{5, 6}));
  EXPECT_EQ(ToValue(sample.range), ToValue(Range{3, 8}));
  EXPECT_EQ(sample.limit, std::nullopt);
}

TEST(Partials, RemoveAFieldOrOnlyAGivenValue) {
  EXPECT_EQ(SampleAfter("small: !Remove ").small, 0);
  EXPECT_EQ(SampleAfter("!remove small: ").small, 0);
  EXPECT_EQ(SampleAfter("small: !Remove 1").small, 0);
  EXPECT_EQ(SampleAfter("small: !Remove 5").small, 1);
  EXPECT_EQ(ToValue(SampleAfter("range: !Clear {high: 8}").range), ToValue(Range{2, 8}));
}

TEST(Partials, EditLists) {
  EXPECT_THAT(SlotsAfter("[3, 4]"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(SlotsAfter("[!Remove 1, 3, !Remove 9]"), ElementsAre(2, 3));
  EXPECT_THAT(SlotsAfter("!Clear [3]"), ElementsAre(3));
  EXPECT_THAT(SlotsAfter("!Clear "), IsEmpty());
  EXPECT_THAT(SlotsAfter("[!Index:0 3, !Index:-1 4]"), ElementsAre(3, 1, 4, 2));
  EXPECT_THAT(SlotsAfter("[!Index:-999 3, !Index:999 4]"), ElementsAre(3, 1, 2, 4));
}

TEST(Partials, MergeAMapInAListWithTheOneAtItsIndex) {
  const Sample sample = SampleAfter("bands: [{high: 7}, {high: 8}]");
  ASSERT_EQ(sample.bands.size(), 2);
  EXPECT_EQ(ToValue(sample.bands[0]), ToValue(Range{1, 7}));
  EXPECT_EQ(ToValue(sample.bands[1]), ToValue(Range{0, 8}));
  EXPECT_EQ(SampleAfter("bands: [{low: !Remove }, {low: !Remove }]").bands.size(), 0);
}

TEST(Partials, TreatAVectorInAListAsOneValue) {
  const Scene merged = WithPartial("{type: Route, items: [[3, 3], !Remove [1, 1]]}");
  const Scene plain = MustLoad(WithComponent("{type: Route, items: [[2, 2], [3, 3]]}"));
  EXPECT_EQ(ValueOf(merged, "E", TypeOf<Waypoint>()), ValueOf(plain, "E", TypeOf<Waypoint>()));
}

TEST(Partials, AddAndRemoveComponentsByTypeBeforeInheritance) {
  EXPECT_EQ(ComponentOf<Armed>(WithPartial("{type: Armed, weapon: Gun, rounds: 3}")).rounds, 3);
  for (const char* removal : {"!Remove type: Route", "type: !Remove Route", "!Remove {type: Route}"}) {
    const Scene scene = WithPartial(removal);
    EXPECT_EQ(scene.content->Find(EntityProtoId("E"))->Find(TypeOf<Waypoint>()), nullptr) << removal;
    EXPECT_EQ(ComponentOf<Sample>(scene).small, 1);
  }
  EXPECT_EQ(ComponentOf<Health>(WithPartial("!Remove type: Health")).max, 50);
}

TEST(Partials, ApplyInOrderToAnyKindWithTheScenesLast) {
  const auto partial = [](std::string_view fields) {
    return Concat("[{type: !PartialOnly weapon, id: Gun, ", fields, "}]");
  };
  const Scene scene =
      MustLoad(Files({kOriginal, partial("damage: 2, reach: {low: 5}"), partial("reach: {low: 0}")},
                     "prototypes: " + partial("damage: 3")));
  EXPECT_EQ(ToValue(*scene.content->Find(ProtoId<Weapon>("Gun"))), ToValue(Weapon{3, {0, 2}}));
}

TEST(Partials, WorkWithVariants) {
  const Scene scene = MustLoad(Files({kOriginal, R"(
- type: !PartialOnly entity
  id: !type:CreateVariants {values: [Base, E]}
  components: [{type: Health, current: !type:CreateVariants {values: [1, 2]}}]
)"}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "Base")), ToValue(Health{1, 50}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "E")), ToValue(Health{2, 7}));
}

TEST(Partials, NeedAnOriginalUnlessTheyArePartialOnly) {
  EXPECT_THAT(MustLoad(Files({"- {type: !PartialOnly entity, id: A}"})).content->entity_prototypes(),
              IsEmpty());
  const char* const untagged = "- {type: entity, id: E, components: [!Remove type: Route]}";
  EXPECT_THAT(Errors(Files({kOriginal, untagged})), IsEmpty());
  EXPECT_THAT(Errors(Files({untagged})),
              OneError("a.yml:1:3: !Remove, !Clear and !Index change an existing prototype"));
}

TEST(Partials, TheirTagsAreRefusedWhereTheyWouldDoNothing) {
  EXPECT_THAT(Errors(Files({kOriginal, "- !Remove {type: entity, id: E}"})), OneError("cannot be removed"));
  EXPECT_THAT(
      Errors(Files({kOriginal}, "spawn: [{prototype: E, components: [{type: Sample, label: !Remove }]}]")),
      OneError("s.yml:1:1: 'spawn' has a tag such as !Remove"));
  EXPECT_THAT(Errors(WithComponent("{type: Sample, slots: [!Index:first 1]}")), OneError("unknown tag"));
}

TEST(Partials, AFaultIsReportedInTheFileThatHasIt) {
  EXPECT_THAT(Errors(Files(
                  {kOriginal, "- {type: !PartialOnly entity, id: E, components: [{type: Health, max: 0}]}"})),
              ElementsAre("b.yml:1:71: Health.max: must be above 0, not 0"));
}

}  // namespace
}  // namespace tactus::sample
