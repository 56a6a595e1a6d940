#include <set>
#include <vector>

#include "sim/ecs/schema/value_check.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

const FieldInfo& FieldNamed(std::string_view name) { return *TypeOf<Everything>().FindField(name); }

std::vector<Lane> LanesOf(std::string_view field, const Everything& record = FullEverything()) {
  const RecordValue value = ToValue(record);
  const std::span lanes = FieldNamed(field).In(std::span(value.lanes));
  return {lanes.begin(), lanes.end()};
}

TEST(Fields, EachTypeHasItsDocumentedNameAndLanes) {
  constexpr Lane kOne = Fixed::kRawOne;
  const struct {
    const char* field;
    const char* type;
    std::vector<Lane> lanes;
  } cases[] = {
      {"i64", "int64", {INT64_MIN}},
      {"u64", "uint64", {-1}},
      {"i32", "int32", {INT32_MIN}},
      {"u32", "uint32", {UINT32_MAX}},
      {"i16", "int16", {INT16_MIN}},
      {"u16", "uint16", {UINT16_MAX}},
      {"i8", "int8", {-128}},
      {"u8", "uint8", {255}},
      {"flag", "bool", {1}},
      {"team", "enum", {2}},
      {"fixed", "fixed", {INT64_MAX}},
      {"vec2", "vec2", {kOne, -2 * kOne}},
      {"vec3", "vec3", {3 * kOne, 4 * kOne, -5 * kOne}},
      {"angle", "angle", {0xc0000000}},
      {"span", "duration", {-176'400'000}},
      {"entity", "entity", {0x1fffff'40000009}},
      {"prototype", "id<entity>", {static_cast<Lane>(NameHash("Tank"))}},
      {"weapon", "optional<id<weapon>>", {1, static_cast<Lane>(NameHash("Sword"))}},
      {"target", "optional<entity>", {1, 0x2'00000001}},
      {"box", "optional<Box>", {1, kOne, 2 * kOne, 3 * kOne, -kOne, -2 * kOne, -3 * kOne}},
      {"loot", "list<optional<Loot>, 2>", {2, 0, 0, 0, 1, 9, 1}},
      {"text", "text<11>", {0x77206f6c6ca9c368, 0x646c72}},
  };
  EXPECT_EQ(std::size(cases), TypeOf<Everything>().fields.size());
  for (const auto& [field, type, lanes] : cases) {
    EXPECT_EQ(TypeName(FieldNamed(field).type), type);
    EXPECT_EQ(LanesOf(field), lanes) << field;
  }
}

TEST(Fields, EveryTypeSurvivesLanesAndImages) {
  const RecordValue full = ToValue(FullEverything());
  EXPECT_TRUE(ToValue(FromLanes<Everything>(full.lanes)) == full);
  World world = MakeWorld();
  const Entity entity = WorldEditor(world).Spawn(FullEverything());
  EXPECT_TRUE(Reloaded(world).state().Read(entity, TypeOf<Everything>()) == full);
}

uint64_t HashWith(const Everything& record) {
  World world = MakeWorld();
  WorldEditor(world).Spawn(record);
  return world.state().Hash();
}

TEST(Fields, EveryFieldReachesTheHash) {
  const RecordType& type = TypeOf<Everything>();
  std::set<uint64_t> hashes = {HashWith(Everything())};
  for (size_t i = 0; i < type.fields.size(); ++i) {
    RecordValue value = RecordValue::Default(type);
    Patch{&type, ToValue(FullEverything()).lanes, uint64_t{1} << i}.ApplyTo(value);
    EXPECT_TRUE(hashes.insert(HashWith(FromLanes<Everything>(value.lanes))).second) << type.fields[i].name;
  }
}

TEST(Fields, BytesThatHoldNoValueStayOutOfTheHash) {
  Everything used = FullEverything();
  Everything clean = used;
  clean.loot = {};
  used.loot.Clear();
  used.filler.unused[0] = std::byte{1};
  EXPECT_EQ(HashWith(used), HashWith(clean));
}

struct Tome {
  List<Vec3, 1024> points;

  static constexpr auto Spec() { return ComponentSpec("Tome", Field("points", &Tome::points)); }
};

TEST(Fields, AVeryLargeRecordIsHashedToItsEnd) {
  World world = MakeWorld<Tome>();
  const WorldEditor edit(world);
  Entity last;
  for (int i = 0; i < 9; ++i) last = edit.Spawn(Tome());
  while (edit.Edit<Tome>(last).points.Append({})) continue;
  const uint64_t before = world.state().Hash();
  edit.Edit<Tome>(last).points[1023].z = 1;
  EXPECT_NE(world.state().Hash(), before);
  EXPECT_EQ(Reloaded(world).state().Hash(), world.state().Hash());
}

TEST(Fields, AnyLanesUnpackToAValueThatIsStable) {
  Random random;
  std::vector<Lane> lanes(TypeOf<Everything>().lane_count);
  for (int round = 0; round < 1000; ++round) {
    for (Lane& lane : lanes) {
      lane = static_cast<Lane>(random.NextU64());
      lane >>= random.Below(64);
    }
    const RecordValue once = ToValue(FromLanes<Everything>(lanes));
    ASSERT_TRUE(ToValue(FromLanes<Everything>(once.lanes)) == once);
  }
}

TEST(Fields, TextIsCutAfterItsLastWholeCharacter) {
  EXPECT_EQ(Text<4>("abcd").view(), "abcd");
  EXPECT_EQ(Text<4>("abcé").view(), "abc");
  EXPECT_EQ(Text<4>("a\xffz").view(), "a");
}

TEST(Fields, ValuesFromOutsideAreCheckedByTypeAndLimit) {
  const World world = MakeWorld({}, {.dimensions = 2});
  const Content& content = world.state().content();
  Everything flat = FullEverything();
  flat.vec3.z = flat.box->min.z = flat.box->max.z = 0;
  const RecordValue good = ToValue(flat);
  EXPECT_TRUE(IsOk(content.Check(*good.type, good.lanes)));
  const struct {
    const char* field;
    uint32_t lane;
    Lane value;
    const char* error;
  } cases[] = {
      {"i8", 0, 128, "Everything: i8: must be at most 127, not 128"},
      {"i16", 0, -32769, "must be at least -32768"},
      {"u32", 0, -1, "must be at least 0"},
      {"u8", 0, 256, "must be at most 255"},
      {"flag", 0, 2, "must be at most 1"},
      {"team", 0, 3, "must be at most 2"},
      {"angle", 0, Lane{1} << 32, "angle: must be at most"},
      {"entity", 0, -1, "entity: must be at least 0"},
      {"vec3", 2, 1, "z must be 0"},
      {"box", 3, 1, "box: max: z must be 0"},
      {"prototype", 0, static_cast<Lane>(kSword.hash()), "must name a prototype of type 'entity'"},
      {"weapon", 1, static_cast<Lane>(kTank.hash()), "must name a prototype of type 'weapon'"},
      {"target", 0, 0, "has data past its end"},
      {"loot", 0, 3, "loot: size: must be at most 2"},
      {"loot", 5, 10, "loot: item 2: count: must be at most 9, not 10"},
      {"text", 0, 0xff, "must be UTF-8"},
      {"text", 0, 'a', "must be UTF-8"},
      {"text", 1, 0x61616161, "at most 11 bytes"},
  };
  for (const auto& [field, lane, value, error] : cases) {
    std::vector<Lane> lanes = good.lanes;
    lanes[FieldNamed(field).first_lane + lane] = value;
    EXPECT_TRUE(IsError(content.Check(*good.type, lanes), ErrorCode::kInvalidArgument, error)) << field;
  }
  EXPECT_TRUE(IsError(content.Check(*good.type, {}), ErrorCode::kInvalidArgument, "wrong size"));
  EXPECT_TRUE(IsError(content.Check(TypeOf<Waypoint>(), std::vector<Lane>(kMaxBufferItems + 1)),
                      ErrorCode::kInvalidArgument, "the limit is 65536"));
}

}  // namespace
}  // namespace tactus::test
