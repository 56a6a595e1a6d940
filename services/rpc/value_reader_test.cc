// A file and a call take the same forms of every kind of field, and make the same lanes of them.
#include "services/rpc/value_reader.h"

#include <limits>

#include "gmock/gmock.h"
#include "google/protobuf/json/json.h"
#include "gtest/gtest.h"
#include "services/content/scene_loader.h"
#include "services/content/testing/sample_game.h"
#include "sim/base/text.h"

namespace tactus::sample {
namespace {

using ::testing::HasSubstr;

struct Spot {
  Vec2 at;

  static constexpr auto Spec() { return PartSpec("Spot", Field("at", &Spot::at)); }
};

struct Plan {
  Spot home;
  List<Spot, 2> stops;
  std::optional<Range> reach;

  static constexpr auto Spec() {
    return ComponentSpec("Plan", Field("home", &Plan::home), Field("stops", &Plan::stops),
                         Field("reach", &Plan::reach));
  }
};

// `members` is JSON: the fields of a component, or a buffer's "items".
absl::StatusOr<Scene> LoadWith(std::string_view type, std::string_view members) {
  static const std::shared_ptr<const Game> game =
      *GameBuilder().Add<Weapon, Sample, Armed, Waypoint, Page, Plan>().Build();
  return LoadScene(
      game, {.scene = {"s.json", Concat(R"({"prototypes": [{"type": "weapon", "id": "Gun", "damage": 1},
      {"type": "entity", "id": "E", "components": [{"type": ")",
                                        type, "\", ", members, "}]}]}")}});
}

absl::StatusOr<RecordValue> FromFile(std::string_view type, std::string_view members) {
  const absl::StatusOr<Scene> scene = LoadWith(type, members);
  if (!scene.ok()) return scene.status();
  return scene->content->Find(EntityProtoId("E"))->components.at(0);
}

absl::StatusOr<RecordValue> FromComponent(std::string_view type, const v1::Component& component) {
  static const Scene scene = *LoadWith("Plan", "");
  rpc::ComponentMap components;
  components[type] = component;
  const absl::StatusOr<std::vector<Patch>> patches = rpc::ReadPatches(*scene.content, components);
  if (!patches.ok()) return patches.status();
  RecordValue value = RecordValue::Default(*patches->at(0).type);
  patches->at(0).ApplyTo(value);
  // The world makes this check of a call.
  const Status status = scene.content->Check(*value.type, value.lanes, Patch::kAllFields);
  if (!status.ok()) return absl::InvalidArgumentError(status.message());
  return value;
}

absl::StatusOr<RecordValue> FromCall(std::string_view type, std::string_view members) {
  const std::string json =
      members.starts_with("\"items\"") ? Concat("{", members, "}") : Concat("{\"fields\": {", members, "}}");
  v1::Component component;
  EXPECT_TRUE(google::protobuf::json::JsonStringToMessage(json, &component).ok()) << json;
  return FromComponent(type, component);
}

void ExpectBothGive(const RecordValue& expected, std::string_view field,
                    const std::vector<const char*>& forms) {
  for (const char* form : forms) {
    const std::string members = Concat("\"", field, "\": ", form);
    for (const auto read : {FromFile, FromCall}) {
      const absl::StatusOr<RecordValue> value = read(expected.type->name, members);
      ASSERT_TRUE(value.ok()) << members << ": " << value.status();
      EXPECT_EQ(value->lanes, expected.lanes) << members;
    }
  }
}

TEST(FilesAndCalls, TakeTheSameScalars) {
  ExpectBothGive(ToValue(Sample{.flag = true}), "flag", {"true", R"("Yes")", R"("ON")"});
  ExpectBothGive(ToValue(Sample{.small = -100}), "small", {"-100", "-1e2", "-100.0", R"("-100")"});
  ExpectBothGive(ToValue(Sample{.byte = 31}), "byte", {"31", R"("0x1F")"});
  ExpectBothGive(ToValue(Sample{.big = UINT64_MAX}), "big", {R"("18446744073709551615")"});
  ExpectBothGive(ToValue(Sample{.team = Team::kBlue}), "team", {R"("blue")", R"("Blue")"});
  ExpectBothGive(ToValue(Sample{.limit = Fixed::FromRaw(6554)}), "limit", {"0.1", R"(".1")", "1e-1"});
  ExpectBothGive(ToValue(Sample{.facing = Angle::Degrees(90)}), "facing", {"90", R"("0.25turn")"});
  ExpectBothGive(ToValue(Sample{.wait = TimeSpan::Seconds(90)}), "wait", {"90", R"("1m30s")"});
  ExpectBothGive(ToValue(Sample{.target = Entity::FromId(7)}), "target", {"7", R"("7")"});
  ExpectBothGive(ToValue(Sample{.label = "12"}), "label", {"12", R"("12")", R"("\u00312")"});
  ExpectBothGive(ToValue(Sample{.label = "100000"}), "label", {"100000"});
  ExpectBothGive(ToValue(Sample()), "label", {"null", R"("")"});
  ExpectBothGive(ToValue(Sample{.limit = std::nullopt}), "limit", {"null"});
  ExpectBothGive(ToValue(Armed{ProtoId<Weapon>("Gun"), 2}), "weapon", {R"("Gun", "rounds": 2)"});
}

TEST(FilesAndCalls, TakeTheSameVectorsListsAndRecords) {
  ExpectBothGive(ToValue(Sample{.flat = {1, 2}}), "flat", {"[1, 2]", R"({"y": 2, "x": "1"})", R"("1, 2")"});
  ExpectBothGive(ToValue(Sample()), "slots", {"[]", "null"});
  Sample listed;
  ASSERT_TRUE(listed.slots.Append(3));
  ExpectBothGive(ToValue(listed), "slots", {"[3]", R"(["3"])"});
  ExpectBothGive(ToValue(Sample{.range = {1, 9}}), "range", {R"({"low": 1, "high": 9})"});
  ExpectBothGive(ToValue(Plan{.reach = Range{0, 9}}), "reach", {R"({"high": 9})"});
}

TEST(FilesAndCalls, TakeARecordAsItsOnlyField) {
  ExpectBothGive(ToValue(Waypoint{{1, 2, 0}}), "items",
                 {R"([{"x": 1, "y": 2}])", "[[1, 2]]", R"(["1, 2, 0"])", R"([{"point": {"x": 1, "y": 2}}])"});
  ExpectBothGive(ToValue(Waypoint()), "items", {"[{}]"});
  ExpectBothGive(ToValue(Plan{.home = {{1, 2}}}), "home",
                 {"[1, 2]", R"({"x": 1, "y": 2})", R"({"at": [1, 2]})"});
  Plan plan;
  ASSERT_TRUE(plan.stops.Append({{1, 2}}));
  ExpectBothGive(ToValue(plan), "stops", {"[[1, 2]]", R"([{"x": 1, "y": 2}])"});
}

TEST(FilesAndCalls, RefuseTheSameValuesForTheSameCause) {
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"Sample", R"("flag": 2)", "must be true or false, not '2'"},
      {"Sample", R"("small": 128)", "must be at most 127"},
      {"Sample", R"("small": null)", "must be a number, not an empty value"},
      {"Sample", R"("byte": -1)", "must be at least 0"},
      {"Sample", R"("target": -1)", "must be at least 0"},
      {"Sample", R"("limit": 11)", "must be at most 10"},
      {"Sample", R"("wait": [1])", "must be a duration, not a list of 1"},
      {"Sample", R"("facing": "north")", "'north'"},
      {"Sample", R"("team": "bleu")", "did you mean 'blue'?"},
      {"Sample", R"("label": "ninebytes")", "must be at most 8 bytes"},
      {"Sample", R"("label": "a\u0000")", "a\\x00"},
      {"Sample", R"("flat": [1, 2, 3])", "must be [x, y], not a list of 3"},
      {"Sample", R"("flat": {"x": 1})", "'y' is missing"},
      {"Sample", R"("flat": {"x": 1, "y": 2, "z": 3})", "unknown field 'z'"},
      {"Sample", R"("slots": [1, 2, 3, 4, 5])", "must have at most 4 items, not 5"},
      {"Sample", R"("range": 3)", "must be a map {low, high}"},
      {"Armed", R"("weapon": "Gum", "rounds": 1)", "did you mean 'Gun'?"},
      {"Route", R"("items": [{"pont": [1, 2]}])", "did you mean 'point'?"},
      {"Book", R"("items": ["hello"])", "must be a map {text, number}"},
  };
  for (const auto& [type, members, cause] : cases) {
    EXPECT_THAT(FromFile(type, members).status().message(), HasSubstr(cause)) << members;
    EXPECT_THAT(FromCall(type, members).status().message(), HasSubstr(cause)) << members;
  }
}

TEST(FilesAndCalls, KeepTheirOwnDefaultsForARecordInAField) {
  EXPECT_EQ(*FromFile("Sample", R"("range": {"high": 9})"), ToValue(Sample{.range = {2, 9}}));
  EXPECT_EQ(*FromCall("Sample", R"("range": {"high": 9})"), ToValue(Sample{.range = {0, 9}}));
}

TEST(Calls, NameTheFirstFaultWithItsItem) {
  EXPECT_EQ(FromCall("Sample", R"("bands": [{}, {"low": []}], "team": 1)").status().message(),
            "Sample: bands: item 2: low: must be a number, not a list of 0");
}

TEST(Calls, RefuseMoreValuesThanTheLimitBeforeConvertingThem) {
  v1::Component component;
  auto& list = *(*component.mutable_fields()->mutable_fields())["slots"].mutable_list_value();
  for (int i = 0; i < 3'000'000; ++i) list.add_values();
  EXPECT_EQ(FromComponent("Sample", component).status().message(), "too many values; the limit is 3000000");
}

TEST(Calls, RefuseADoubleThatIsNotExactOrNotFinite) {
  EXPECT_THAT(FromCall("Sample", R"("big": 9007199254740993)").status().message(), HasSubstr("as text"));
  for (const char* field : {"label", "limit", "big"}) {
    v1::Component component;
    (*component.mutable_fields()->mutable_fields())[field].set_number_value(
        std::numeric_limits<double>::infinity());
    EXPECT_THAT(FromComponent("Sample", component).status().message(), HasSubstr("not NaN or an infinity"));
  }
}

}  // namespace
}  // namespace tactus::sample
