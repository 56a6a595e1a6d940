#include <set>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/system.h"
#include "sim/netplay/random_play/random_value.h"
#include "sim/systems/builtins.h"
#include "tests/determinism/golden.h"
#include "tests/determinism/variants.h"

namespace tactus::determinism {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr int64_t kTicks = 60;
constexpr int64_t kFaultTick = 40;

struct Tally {
  int64_t value = 0;

  static constexpr auto Spec() { return SingletonSpec("Tally", Field("value", &Tally::value)); }
};

enum class Stance : uint8_t { kStand, kCrouch, kLie };
constexpr auto EnumNames(Stance) { return std::array{"stand", "crouch", "lie"}; }

struct EveryKind {
  Vec2 stick;
  Vec3 point;
  Fixed throttle = 500;
  TimeSpan hold;
  std::optional<Entity> target;
  std::optional<EntityProtoId> build;
  List<int16_t, 4> keys;
  Text<8> chat;
  uint64_t wide = 0;
  Angle aim;
  int8_t slot = 0;
  uint8_t byte = 0;
  Stance stance = Stance::kStand;
  bool fire = false;

  static constexpr auto Spec() {
    using E = EveryKind;
    return InputSpec("EveryKind", Field("stick", &E::stick), Field("point", &E::point),
                     Field("throttle", &E::throttle).Between(500, 900), Field("hold", &E::hold),
                     Field("target", &E::target), Field("build", &E::build), Field("keys", &E::keys),
                     Field("chat", &E::chat), Field("wide", &E::wide), Field("aim", &E::aim),
                     Field("slot", &E::slot).Between(-1, 3), Field("byte", &E::byte),
                     Field("stance", &E::stance), Field("fire", &E::fire));
  }
};

enum class Fault : uint8_t { kNone, kMember, kGlobal, kChunks, kSimd, kThreads, kRole, kFailure };

int64_t global_updates = 0;

// From kFaultTick on, it lets something that is not in the world into the world.
template <Fault kFault>
class FaultySystem : public System<FaultySystem<kFault>> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Faulty"); }

  void Update() override {
    ++updates_;
    ++global_updates;
    if (this->world().tick() >= kFaultTick) this->world().template EditSingleton<Tally>().value = Leak();
  }

 private:
  int64_t Leak() const {
    const auto world = this->world();
    int64_t chunks = 0;
    world.EachChunk([&](std::span<const Position>) { ++chunks; });
    if (kFault == Fault::kFailure && !world.options().simd) world.Fail("it needs SIMD");
    if (kFault == Fault::kMember) return updates_;
    if (kFault == Fault::kGlobal) return global_updates;
    if (kFault == Fault::kChunks) return chunks;
    if (kFault == Fault::kSimd) return world.options().simd;
    if (kFault == Fault::kThreads) return world.options().executor != nullptr;
    if (kFault == Fault::kRole) return world.options().role == WorldOptions::Role::kClient;
    return world.template Input<EveryKind>(0).slot;
  }

  int64_t updates_ = 0;
};

class RefereeSystem : public System<RefereeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Referee").ServerOnly(); }
  void Update() override { ++world().EditSingleton<Tally>().value; }
};

struct Order {
  List<Entity, 8> units;
  Vec3 to;

  static constexpr auto Spec() {
    return CommandSpec("Order", Field("units", &Order::units), Field("to", &Order::to));
  }
};

template <bool kObeys>
class OrderSystem : public System<OrderSystem<kObeys>> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Orders"); }
  void Initialize() override { this->template Subscribe<&OrderSystem::OnOrder>(); }

 private:
  Status OnOrder(PlayerId /*player*/, const Order& order) {
    for (const Entity unit : order.units) {
      if (kObeys) this->world().template Edit<Position>(unit).value = order.to;
    }
    return {};
  }
};

template <class... Systems>
Scene SceneWith() {
  const auto game = BuildGame([](GameBuilder& builder) { builder.Add<Tally, EveryKind, Systems...>(); });
  return LoadScene(*game, {.scene = {"scene.yaml", R"(
dimensions: 2
prototypes: [{type: entity, id: Rock}]
spawn: [{prototype: Rock, count: 20, at: [0, 0], speed: 1}]
)"}})
      .value();
}

template <class S>
std::vector<std::string> DivergencesWith() {
  const Scene scene = SceneWith<S>();
  return FindDivergences(scene, *RecordScene(scene, kTicks, Players::kRandom));
}

auto DivergesIn(const std::string& variant) { return StartsWith(variant + ": tick 40: the hash is "); }

TEST(VariantsTest, ASoundGamePasses) {
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kNone>>(), IsEmpty());
}

TEST(VariantsTest, StateInASystemIsCaughtByRewindingAndByReloading) {
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kMember>>(),
              ElementsAre(DivergesIn("rewinding"), DivergesIn("reloading")));
}

TEST(VariantsTest, StateInAGlobalIsCaughtByTheSecondRun) {
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kGlobal>>(), Contains(DivergesIn("second run")));
}

TEST(VariantsTest, ADependenceOnAnOptionIsCaughtByThatVariantAlone) {
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kChunks>>(),
              ElementsAre(DivergesIn("chunks of 1"), DivergesIn("chunks of 8")));
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kSimd>>(), ElementsAre(DivergesIn("SIMD off")));
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kThreads>>(), ElementsAre(DivergesIn("threads")));
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kRole>>(), ElementsAre(DivergesIn("client role")));
}

TEST(VariantsTest, AFailedStepIsReportedWithItsCause) {
  EXPECT_THAT(DivergencesWith<FaultySystem<Fault::kFailure>>(),
              ElementsAre("SIMD off: tick 40, in Faulty: it needs SIMD"));
}

TEST(VariantsTest, AGameWithServerOnlySystemsIsNotRunAsAClient) {
  EXPECT_THAT(DivergencesWith<RefereeSystem>(), IsEmpty());
}

TEST(RandomPlayersTest, TheyJoinLeaveAndSendOnlyWhatTheWorldAccepts) {
  const Scene scene = SceneWith<>();
  const Recording recording = *RecordScene(scene, 600, Players::kRandom);
  World world = *World::Create(scene);
  size_t leaves = 0;
  size_t inputs = 0;
  for (const Frame& frame : recording.frames) {
    ASSERT_TRUE(world.Step(frame).ok());
    EXPECT_EQ(world.report().refused_inputs, 0);
    for (const CommandResult& result : world.report().commands) EXPECT_EQ(result.status.message(), "");
    for (const Command& command : frame.commands)
      leaves += std::holds_alternative<LeaveCommand>(command.action);
    inputs += frame.inputs.size();
  }
  EXPECT_GT(leaves, 5);
  EXPECT_GT(inputs, 200);
  EXPECT_GT(recording.frames.size(), 600) << "some frames do not advance time";
}

TEST(RandomValueTest, EveryFieldVariesAndReferencesAreLive) {
  const World world = *World::Create(SceneWith<>());
  const RecordType& type = TypeOf<EveryKind>();
  std::vector<std::set<std::vector<Lane>>> seen(type.fields.size());
  Random random(5);
  for (int i = 0; i < 100; ++i) {
    const std::vector<Lane> lanes = RandomValue(type, world.state(), random);
    for (size_t field = 0; field < seen.size(); ++field) {
      const auto own = type.fields[field].In(std::span(lanes));
      seen[field].emplace(own.begin(), own.end());
    }
    const std::optional<Entity> target = FromLanes<EveryKind>(lanes).target;
    EXPECT_TRUE(!target || world.state().IsAlive(*target));
  }
  for (size_t field = 0; field < seen.size(); ++field)
    EXPECT_GT(seen[field].size(), 1) << type.fields[field].name;
}

TEST(GoldenTest, ItPinsPowersOfTenAndTheLastTick) {
  Recording idle;
  Recording played;
  for (uint64_t tick = 0; tick <= 12; ++tick) {
    idle.hashes.push_back({static_cast<int64_t>(tick), tick});
    played.hashes.push_back({static_cast<int64_t>(tick), tick << 60});
  }
  EXPECT_EQ(GoldenLines("a.yaml", idle, played),
            "a.yaml 0 0000000000000000 0000000000000000\n"
            "a.yaml 1 0000000000000001 1000000000000000\n"
            "a.yaml 10 000000000000000a a000000000000000\n"
            "a.yaml 12 000000000000000c c000000000000000\n");
}

TEST(GoldenTest, AGameWhoseOrdersDoNothingHasOtherHashes) {
  const auto lines_of = [](const Scene& scene) {
    return GoldenLines("a.yaml", *RecordScene(scene, kTicks, Players::kNone),
                       *RecordScene(scene, kTicks, Players::kRandom));
  };
  EXPECT_FALSE(CompareWithGolden(lines_of(SceneWith<Order, OrderSystem<true>>()),
                                 lines_of(SceneWith<Order, OrderSystem<false>>()))
                   .ok());
}

TEST(GoldenTest, AChangedMissingOrExtraLineFailsButLineEndingsDoNot) {
  EXPECT_TRUE(CompareWithGolden("a 0\r\na 1\r\n", "a 0\na 1\n").ok());
  EXPECT_THAT(CompareWithGolden("a 0\na 1\n", "a 0\na 2\n").message(),
              HasSubstr("pinned: a 1\n  now:    a 2"));
  EXPECT_THAT(CompareWithGolden("", "a 0\n").message(), HasSubstr("pinned: (the end of the file)"));
  EXPECT_THAT(CompareWithGolden("a 0\na 1\n", "a 0\n").message(), HasSubstr("now:    (the end of the file)"));
}

}  // namespace
}  // namespace tactus::determinism
