#include "services/content/testing/loading.h"
#include "sim/ecs/components.h"
#include "sim/math/text.h"

namespace tactus::sample {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

SceneSource WithFields(std::string_view fields) {
  return WithComponent(Concat("{type: Sample, ", fields, "}"));
}
Sample Read(std::string_view fields) { return ComponentOf<Sample>(MustLoad(WithFields(fields))); }

TEST(Values, ScalarsFollowTheirFieldsTypes) {
  const Sample sample = Read(
      "big: 18446744073709551615, small: -128, byte: 0xff, wait: 250ms, facing: 90, team: blue, label: "
      "héllo, target: 7");
  EXPECT_EQ(sample.big, UINT64_MAX);
  EXPECT_EQ(sample.small, -128);
  EXPECT_EQ(sample.byte, 255);
  EXPECT_EQ(ToString(sample.wait), "0.25s");
  EXPECT_EQ(sample.facing, Angle::Degrees(90));
  EXPECT_EQ(sample.team, Team::kBlue);
  EXPECT_EQ(sample.label.view(), "héllo");
  EXPECT_EQ(sample.target, Entity::FromId(7));
}

TEST(Values, OtherSpellingsGiveTheSameValue) {
  const RecordValue clean = ToValue(Read("big: 1000, flag: true, wait: 250ms, team: blue, limit: 0.5"));
  for (const char* fields :
       {"big: 1e3, flag: True, wait: 0.25s, team: Blue, limit: .5",
        "big: '1000', flag: \"YES\", wait: 0.25, team: 'blue', limit: \"5e-1\"",
        "big: !!int 1000.0, flag: !!bool on, wait: !!str 250ms, team: blue, limit: !!float +0.50"}) {
    EXPECT_EQ(ToValue(Read(fields)), clean) << fields;
  }
}

TEST(Values, AVectorIsAListAMapOrText) {
  for (const char* value : {"[1, 2]", "[1, 2, 0]", "{y: 2, x: 1}", "'1, 2'", "'1,2,0'"}) {
    const Scene scene = MustLoad(WithComponent(Concat("{type: Position, value: ", value, "}")));
    EXPECT_EQ(ComponentOf<Position>(scene).value, (Vec3{1, 2, 0})) << value;
  }
}

TEST(Values, NullClearsAnOptional) {
  EXPECT_EQ(Read("flag: no").limit, Fixed(3));
  for (const char* fields : {"limit: null", "limit: ~", "limit: ", "limit: !!null ''"}) {
    EXPECT_EQ(Read(fields).limit, std::nullopt) << fields;
  }
}

TEST(Values, RecordsStartFromTheirDefaults) {
  const Sample sample = Read("range: !type:Range {high: 9}, bands: [{low: -1}, {}], slots: [3, 4]");
  EXPECT_EQ(ToValue(sample.range), ToValue(Range{2, 9}));
  ASSERT_EQ(sample.bands.size(), 2);
  EXPECT_EQ(ToValue(sample.bands[0]), ToValue(Range{-1, 1}));
  EXPECT_THAT(std::vector(sample.slots.begin(), sample.slots.end()), ElementsAre(3, 4));
}

TEST(Values, EachFaultNamesItsFieldAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"small: 128", "4:27: Sample.small: must be at most 127, not 128"},
      {"small: 1.5", "4:27: Sample.small: "},
      {"byte: -1", "Sample.byte: must be at least 0, not -1"},
      {"byte: 256", "Sample.byte: must be at most 255, not 256"},
      {"big: -1", "Sample.big: "},
      {"small: ", "4:20: Sample.small: must be a number, not an empty value"},
      {"limit: 11", "Sample.limit: must be at most 10, not 11"},
      {"limit: .nan", "Sample.limit: "},
      {"wait: [1]", "Sample.wait: must be a duration, not a list of 1"},
      {"flag: 2", "Sample.flag: must be true or false, not '2'"},
      {"team: bleu", "Sample.team: must be one of red, blue, not 'bleu'; did you mean 'blue'?"},
      {"label: ninebytes", "Sample.label: must be at most 8 bytes, not 9"},
      {"label: {}", "Sample.label: must be text, not a map"},
      {"flat: [1, 2, 3]", "Sample.flat: must be [x, y], not a list of 3"},
      {"flat: 1", "Sample.flat: must be [x, y], not '1'"},
      {"flat: {x: 1}", "Sample.flat: 'y' is missing"},
      {"flat: [1, two]", "4:30: Sample.flat: "},
      {"slots: [1, 2, 3, 4, 5]", "4:40: Sample.slots: must have at most 4 items, not 5"},
      {"slots: [1, 40000]", "4:31: Sample.slots: must be at most 32767"},
      {"range: 3", "Sample.range: must be a map {low, high}, not '3'"},
      {"range: {hihg: 1}", "4:28: Sample.range: unknown field 'hihg'; did you mean 'high'?"},
      {"target: -1", "Sample.target: must be at least 0"},
      {"enabled: false", "Sample cannot be enabled or disabled"},
  };
  for (const auto& [fields, error] : cases)
    EXPECT_THAT(Errors(WithFields(fields)), OneError(error)) << fields;
}

TEST(Components, ABufferListsItsItems) {
  const Scene route =
      MustLoad(WithComponent("{type: Route, items: [[1, 2], {point: [3, 4]}, {x: 5, y: 6}]}"));
  const std::span<const Lane> lanes = ValueOf(route, "E", TypeOf<Waypoint>()).lanes;
  ASSERT_EQ(lanes.size(), 9);
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(FromLanes<Waypoint>(lanes.subspan(3 * i)).point, (Vec3{2 * i + 1, 2 * i + 2, 0}));
  EXPECT_THAT(ValueOf(MustLoad(WithComponent("type: Route")), "E", TypeOf<Waypoint>()).lanes, IsEmpty());
  EXPECT_THAT(Errors(WithComponent("{type: Book, items: [hello]}")),
              OneError("Book.items: must be a map {text, number}"));
  EXPECT_THAT(Errors(WithComponent("{type: Route, item: []}")), OneError("did you mean 'items'?"));
}

TEST(Components, AnEnableableOneCanStartDisabled) {
  EXPECT_FALSE(
      ValueOf(MustLoad(WithComponent("{type: Health, enabled: False}")), "E", TypeOf<Health>()).enabled);
  EXPECT_TRUE(ValueOf(MustLoad(WithComponent("type: Health")), "E", TypeOf<Health>()).enabled);
}

TEST(Components, OnlyTheGamesOwnUnmanagedOnesAreAccepted) {
  EXPECT_THAT(Errors(WithComponent("type: Helth")),
              ElementsAre("a.yml:4:11: unknown component 'Helth'; did you mean 'Health'?"));
  EXPECT_THAT(Errors(WithComponent("type: Paused")), OneError("Paused is managed by the engine"));
  EXPECT_THAT(Errors(WithComponent("type: Rules")), OneError("'Rules' is not a component"));
  EXPECT_THAT(Errors(WithComponent("Health")), OneError("must be a map with a 'type', not 'Health'"));
  EXPECT_THAT(Errors(WithComponent("type: Health\n  - type: Health")),
              ElementsAre("a.yml:5:11: components: duplicate 'Health'; it is also at a.yml:4:11"));
}

}  // namespace
}  // namespace tactus::sample
