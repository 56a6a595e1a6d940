#include <algorithm>

#include "services/content/testing/loading.h"
#include "sim/ecs/components.h"

namespace tactus::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Inheritance, TheChildWinsThenEarlierParentsWithAllThatTheyInherit) {
  std::vector<std::string> files = {
      "- {type: entity, id: E, parent: [Left, Right], components: [{type: Sample, small: 1}]}",
      "- {type: entity, id: Left, parent: Root, components: [{type: Sample, small: 2, byte: 2}]}",
      "- {type: entity, id: Right, components: [{type: Sample, small: 3, byte: 3, big: 3, flag: on}, {type: "
      "Health}]}",
      "- {type: entity, id: Root, components: [{type: Sample, big: 4}]}",
  };
  std::ranges::sort(files);
  do {
    const Scene scene = MustLoad(Files(files));
    EXPECT_EQ(ToValue(ComponentOf<Sample>(scene)),
              ToValue(Sample{.big = 4, .small = 1, .byte = 2, .flag = true}));
    EXPECT_EQ(ComponentOf<Health>(scene).max, 100);
  } while (std::ranges::next_permutation(files).found);
}

TEST(Inheritance, ListsAndMapsAreReplacedWhole) {
  const Scene scene = MustLoad(Files({R"(
- {type: entity, id: Part}
- type: entity
  id: Base
  children: [Part, Part]
  components: [{type: Sample, slots: [1, 2], range: {low: 0, high: 9}}, {type: Route, items: [[1, 1], [2, 2]]}]
- type: entity
  id: E
  parent: Base
  children: [Base]
  components: [{type: Sample, slots: [3], range: {low: 1}}, {type: Route, items: []}]
- {type: entity, id: Heir, parent: Base}
)"}));
  EXPECT_EQ(ComponentOf<Sample>(scene).slots.size(), 1);
  EXPECT_EQ(ToValue(ComponentOf<Sample>(scene).range), ToValue(Range{1, 5}));
  EXPECT_THAT(ValueOf(scene, "E", TypeOf<Waypoint>()).lanes, IsEmpty());
  EXPECT_THAT(scene.content->Find(EntityProtoId("E"))->children, ElementsAre(EntityProtoId("Base")));
  EXPECT_EQ(scene.content->Find(EntityProtoId("Heir"))->children.size(), 2);
}

TEST(Inheritance, ABuiltInIsOneComponentUnderEitherName) {
  const Scene scene = MustLoad(Files({R"(
- {type: entity, id: Base, components: [{type: Position, value: [1, 2]}]}
- {type: entity, id: E, parent: Base, components: [{type: tactus.Position}]}
- {type: !PartialOnly entity, id: Base, components: [{type: tactus.Position, value: [3, 4]}]}
)"}));
  EXPECT_EQ(ComponentOf<Position>(scene).value, (Vec3{3, 4, 0}));
  EXPECT_THAT(Errors(WithComponent("type: Position\n  - type: tactus.Position")),
              OneError("duplicate 'Position'"));
}

TEST(Inheritance, TheNameIsInheritedAndAbstractIsNot) {
  const Scene scene = MustLoad(Files({R"(
- {type: entity, id: Base, name: a thing, abstract: True, description: Any., suffix: x, categories: [y]}
- {type: entity, id: E, parent: Base}
)"}));
  ASSERT_EQ(scene.content->entity_prototypes().size(), 1);
  EXPECT_EQ(scene.content->entity_prototypes()[0].id, "E");
  EXPECT_EQ(scene.content->entity_prototypes()[0].name, "a thing");
}

TEST(Inheritance, AGamesOwnKindsInheritTooAndHaveTheirOwnIds) {
  const Scene scene = MustLoad(Files({R"(
- {type: weapon, id: Gun, abstract: true, reach: {high: 30}, shot: E}
- {type: weapon, id: E, parent: Gun, damage: 7, description: A rifle.}
- {type: entity, id: E, components: [{type: Armed, weapon: E, rounds: 5}]}
)"}));
  const Weapon* weapon = scene.content->Find(ComponentOf<Armed>(scene).weapon);
  ASSERT_NE(weapon, nullptr);
  EXPECT_EQ(ToValue(*weapon), ToValue(Weapon{7, {0, 30}, EntityProtoId("E")}));
  EXPECT_EQ(scene.content->data_prototypes().size(), 1);
}

TEST(Inheritance, AFaultInAnAbstractPrototypeIsReportedOnce) {
  const std::string base =
      "- {type: entity, id: Base, abstract: true, components: [{type: Health, max: 0}]}\n";
  const auto expected = ElementsAre("a.yml:1:77: Health.max: must be above 0, not 0");
  EXPECT_THAT(Errors(Files({base})), expected);
  EXPECT_THAT(
      Errors(Files({base + "- {type: entity, id: A, parent: Base}\n- {type: entity, id: B, parent: A}"})),
      expected);
}

TEST(Inheritance, OnlyConcretePrototypesNeedTheirRequiredFields) {
  EXPECT_THAT(Errors(Files({R"(- {type: weapon, id: Gun, damage: 1}
- {type: entity, id: Base, abstract: true, components: [{type: Armed}]}
- {type: entity, id: Whole, parent: Base, components: [{type: Armed, weapon: Gun, rounds: 1}]}
- {type: entity, id: Bare, parent: Base}
- {type: weapon, id: Stick}
)"})),
              ElementsAre("a.yml:4:22: Armed: 'rounds' is missing", "a.yml:4:22: Armed: 'weapon' is missing",
                          "a.yml:5:22: weapon: 'damage' is missing"));
}

TEST(Inheritance, AnUnknownParentCausesNoFurtherErrors) {
  EXPECT_THAT(Errors(Files({R"(- {type: weapon, id: Rifle, damage: 1}
- {type: weapon, id: Carbine, parent: Rilfe}
- {type: weapon, id: Short, parent: Carbine}
)"})),
              ElementsAre("a.yml:2:39: parent: unknown weapon prototype 'Rilfe'; did you mean 'Rifle'?"));
}

TEST(Inheritance, ACycleIsNamed) {
  EXPECT_THAT(Errors(Files({"- {type: entity, id: Outside, parent: A}\n- {type: entity, id: A, parent: B}",
                            "- {type: entity, id: B, parent: A}"})),
              ElementsAre("b.yml:1:33: inheritance cycle: 'A' -> 'B' -> 'A'"));
  EXPECT_THAT(Errors(Files({"- {type: entity, id: A, parent: A}"})),
              OneError("inheritance cycle: 'A' -> 'A'"));
  EXPECT_THAT(Errors(Files({"- {type: entity, id: A, children: [A]}"})),
              OneError("1:36: children form a cycle: 'A' -> 'A'"));
}

TEST(Prototypes, ADuplicateNamesBothPlaces) {
  EXPECT_THAT(Errors(Files({"- {type: entity, id: A}", "\n- {type: entity, id: A}"})),
              ElementsAre("b.yml:2:22: duplicate entity id 'A'; it is also at a.yml:1:22"));
}

TEST(Prototypes, EveryReferenceIsCheckedAtItsLine) {
  EXPECT_THAT(Errors(Files({R"(- {type: entity, id: Base, abstract: true}
- {type: entity, id: Bullet}
- {type: weapon, id: A, damage: 1, shot: Bulet}
- {type: weapon, id: B, damage: 1, shot: Base}
- {type: weapon, id: C, damage: 1, shot: A}
- {type: entity, id: D, children: [Nobody]}
)"})),
              ElementsAre("a.yml:3:42: weapon.shot: unknown entity prototype 'Bulet'; did you mean 'Bullet'?",
                          "a.yml:4:42: weapon.shot: 'Base' is abstract, so it can only be a parent",
                          "a.yml:5:42: weapon.shot: 'A' is a prototype of type 'weapon', not 'entity'",
                          "a.yml:6:36: children: unknown entity prototype 'Nobody'"));
}

TEST(Prototypes, ADefaultReferenceIsCheckedToo) {
  SceneSource source = WithComponent("type: Drops");
  EXPECT_THAT(Errors(source), OneError("a.yml:4:11: Drops: give 'loot', as its default is refused"));
  source.included.push_back({"coin.yml", "- {type: entity, id: Coin}"});
  EXPECT_THAT(Errors(source), IsEmpty());
}

TEST(Prototypes, MalformedOnesAreAllReported) {
  EXPECT_THAT(Errors(Files({R"(- {type: entity, components: [{type: Nope}]}
- {type: entiy, id: A}
- {id: B}
- {type: entity, id: [C]}
- {type: entity, id: D, parnet: A}
- {type: entity, id: F, components: {type: Health}}
)"})),
              ElementsAre(HasSubstr("1:3: entity: 'id' is missing"), HasSubstr("1:38: unknown component"),
                          HasSubstr("did you mean 'entity'?"), HasSubstr("3:3: prototype: 'type' is missing"),
                          HasSubstr("4:22: id: must be a name"), HasSubstr("did you mean 'parent'?"),
                          HasSubstr("6:37: components: must be a list, not a map")));
}

TEST(Prototypes, VariantsMakeOneForEachId) {
  const Scene scene = MustLoad(Files({R"(
- type: entity
  id: !type:CreateVariants
    values: [Weak, Strong]
  components:
  - type: Health
    current: 1
    max: !type:CreateVariants {values: [10, 50]}
)"}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "Weak")), ToValue(Health{1, 10}));
  EXPECT_EQ(ToValue(ComponentOf<Health>(scene, "Strong")), ToValue(Health{1, 50}));
}

}  // namespace
}  // namespace tactus::sample
