#include <array>
#include <string>

#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

enum class OldMood : uint8_t { kCalm, kAngry };
constexpr auto EnumNames(OldMood) { return std::array{"calm", "angry"}; }
enum class NewMood : uint8_t { kAngry, kBored, kCalm };
constexpr auto EnumNames(NewMood) { return std::array{"angry", "bored", "calm"}; }

// The components here are all versions of one.
template <class A, class B>
struct Ordered {
  A a{};
  B b{};
  static constexpr auto Spec() {
    return ComponentSpec("Thing", Field("a", &Ordered::a), Field("b", &Ordered::b));
  }
};
using Original = Ordered<int64_t, int64_t>;

struct Reordered {
  int64_t b = 0;
  int64_t a = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Thing", Field("b", &Reordered::b), Field("a", &Reordered::a)).Enableable();
  }
};
struct Extended {
  int64_t b = 0;
  Vec2 added = {5, 6};
  int64_t a = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Thing", Field("b", &Extended::b), Field("added", &Extended::added),
                         Field("a", &Extended::a));
  }
};
template <class T>
struct Only {
  T a{};
  static constexpr auto Spec() { return ComponentSpec("Thing", Field("a", &Only::a)); }
};
struct OnClients {
  static constexpr auto Spec() { return ComponentSpec("Thing").ClientOnly(); }
};
struct Tag {
  static constexpr auto Spec() { return ComponentSpec("Thing"); }
};
struct SingleTag {
  static constexpr auto Spec() { return SingletonSpec("Thing"); }
};
struct RicherLoot {
  int64_t count = 0;
  int64_t price = 70;
  bool rare = false;
  static constexpr auto Spec() {
    return PartSpec("Loot", Field("count", &RicherLoot::count), Field("price", &RicherLoot::price),
                    Field("rare", &RicherLoot::rare));
  }
};

// A world of one entity, whose prototype has the value too.
World WorldWith(const RecordValue& value, const GameBuilder& game) {
  const auto content = Content::Create(*game.Build(), {}, {{"P", "", {value}}});
  return *World::Create({.content = *content, .spawns = {{EntityProtoId("P")}}});
}

template <class New, class Old>
Result<WorldState> Reopen(const Old& old, bool enabled = true) {
  RecordValue value = ToValue(old);
  value.enabled = enabled;
  return ReadImage(*GameBuilder().Add<New>().Build(),
                   WriteImage(WorldWith(value, GameBuilder().Add<Old>()).state()));
}

template <class New, class Old>
New Migrated(const Old& old) {
  const WorldState state = *Reopen<New>(old);
  const New& value = *WorldView(state).Find<New>(Entity::FromId(1));
  EXPECT_EQ(state.content().entity_prototypes()[0].components[0].lanes, ToValue(value).lanes);
  return value;
}

::testing::AssertionResult DoesNotFit(const Result<WorldState>& state, std::string_view cause) {
  return IsError(state.status(), ErrorCode::kFailedPrecondition, cause);
}

TEST(Images, ReorderingFieldsOrBecomingEnableableKeepsValuesAndHash) {
  EXPECT_EQ(Migrated<Reordered>(Original{1, 2}).b, 2);
  EXPECT_EQ(Reopen<Reordered>(Original{1, 2})->Hash(), Reopen<Original>(Original{1, 2})->Hash());
}

TEST(Images, ANewFieldTakesItsDefault) {
  const auto extended = Migrated<Extended>(Original{1, 2});
  EXPECT_EQ(extended.a * 10 + extended.b, 12);
  EXPECT_EQ(extended.added, (Vec2{5, 6}));
  EXPECT_EQ(Migrated<Extended>(Tag()).added, (Vec2{5, 6}));
}

TEST(Images, IntegersTextsListsAndEnumsMayGrow) {
  EXPECT_EQ(Migrated<Only<int64_t>>(Only<int8_t>{-3}).a, -3);
  EXPECT_EQ(Migrated<Only<Text<20>>>(Only<Text<4>>{"four"}).a.view(), "four");
  EXPECT_EQ(Migrated<Only<NewMood>>(Only<OldMood>{OldMood::kCalm}).a, NewMood::kCalm);
  const auto loot = Migrated<Only<List<std::optional<RicherLoot>, 3>>>(
                        Only<List<std::optional<Loot>, 2>>{FullEverything().loot})
                        .a;
  ASSERT_EQ(loot.size(), 2u);
  EXPECT_FALSE(loot[0].has_value());
  EXPECT_THAT(ToValue(loot[1].value()).lanes, ElementsAre(9, 70, 1));
}

TEST(Images, AChangeThatWouldLoseDataIsRefusedByName) {
  EXPECT_TRUE(DoesNotFit(Reopen<Only<int64_t>>(Original()), "Thing: the field 'b' no longer exists"));
  EXPECT_TRUE(DoesNotFit(Reopen<Ordered<int64_t, Fixed>>(Original()),
                         "Thing: b: it was saved as 'int64' and is now fixed"));
  EXPECT_TRUE(DoesNotFit(Reopen<Only<int8_t>>(Only<int64_t>()), "is now int8"));
  EXPECT_TRUE(DoesNotFit(Reopen<Only<OldMood>>(Only<NewMood>()), "the value 'bored' no longer exists"));
  EXPECT_TRUE(DoesNotFit(Reopen<Health>(Original()), "no such record as its 'Thing'"));
  EXPECT_TRUE(DoesNotFit(Reopen<SingleTag>(Tag()), "no such record as its 'Thing'"));
  EXPECT_TRUE(DoesNotFit(Reopen<OnClients>(Tag()), "Thing is now client-only"));
  EXPECT_TRUE(DoesNotFit(Reopen<Original>(Reordered(), false), "Thing cannot be enabled or disabled"));
}

TEST(Images, AnotherGameOrANewerVersionOrFormatIsRefused) {
  const auto game = [](std::string_view name, uint32_t version) {
    return GameBuilder().SetName(name, version);
  };
  std::string image = WriteImage(WorldWith(ToValue(Position()), game("duel", 2).Add<Health>()).state());
  EXPECT_TRUE(IsOk(ReadImage(*game("duel", 3).Build(), image).status()));
  EXPECT_TRUE(
      DoesNotFit(ReadImage(*game("duel", 1).Build(), image), "version 2 of the game; this build is 1"));
  EXPECT_TRUE(DoesNotFit(ReadImage(*game("race", 2).Build(), image), "of the game 'duel', not 'race'"));
  ++image[9];
  EXPECT_TRUE(DoesNotFit(ReadImage(*game("duel", 2).Build(), WithChecksumRepaired(image)),
                         Concat("rules version ", kRulesVersion + 1)));
  ++image[8];
  EXPECT_TRUE(DoesNotFit(ReadImage(*game("duel", 2).Build(), image), "has format 2"));
}

class DamagedImages : public ::testing::Test {
 protected:
  DamagedImages() {
    World world = MakeBusyWorld();
    RunTicks(world, 40);
    game_ = world.state().content().shared_game();
    image_ = WriteImage(world.state());
  }

  std::shared_ptr<const Game> game_;
  std::string image_;
};

TEST_F(DamagedImages, EveryTruncationIsRefusedEvenWithAGoodChecksum) {
  ASSERT_TRUE(IsOk(ExerciseImage(game_, image_)));
  for (size_t size = 0; size < image_.size(); ++size) {
    const std::string cut = image_.substr(0, size);
    ASSERT_EQ(ReadImage(game_, cut).status().code(), ErrorCode::kDataLoss) << size;
    ASSERT_FALSE(ReadImage(game_, WithChecksumRepaired(cut)).ok()) << size;
  }
  EXPECT_EQ(ReadImage(game_, WithChecksumRepaired(image_ + "x")).status().code(), ErrorCode::kDataLoss);
}

TEST_F(DamagedImages, EveryChangedByteIsCaughtByTheChecksumAndIsHarmlessWithoutIt) {
  int accepted = 0;
  for (size_t at = 0; at < image_.size(); ++at) {
    for (const int mask : {0x01, 0x02, 0x80, 0xff}) {
      std::string bytes = image_;
      bytes[at] = static_cast<char>(bytes[at] ^ mask);
      ASSERT_FALSE(ReadImage(game_, bytes).ok()) << at;
      accepted += ExerciseImage(game_, WithChecksumRepaired(bytes)).ok() ? 1 : 0;
    }
  }
  EXPECT_GT(accepted, 100) << "changed values should load, or this tests only the header";
}

}  // namespace
}  // namespace tactus::test
