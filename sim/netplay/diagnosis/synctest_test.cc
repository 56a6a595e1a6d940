#include "sim/netplay/diagnosis/synctest.h"

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

constexpr int64_t kFaultTick = 20;
constexpr Entity kVictim(Domain::kGame, 2, 0);

enum class Fault : uint8_t { kNone, kStatic, kMember, kFirstTick, kConstCast, kRandom, kHandler, kFailure };

int64_t global_count = 0;

template <Fault kFault>
class BrokenSystem : public System<BrokenSystem<kFault>> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Broken"); }

  void Initialize() override { this->template Subscribe<&BrokenSystem::OnHealCommand>(); }

  void Update() override {
    const auto world = this->world();
    if (!first_tick_) first_tick_ = world.tick();
    if (world.tick() < kFaultTick) return;
    if (kFault == Fault::kStatic) Max() = ++global_count;
    if (kFault == Fault::kMember) Max() = ++count_;
    if (kFault == Fault::kFirstTick) Max() = *first_tick_;
    if (kFault == Fault::kConstCast) const_cast<Health&>(world.template Get<Health>(kVictim)).max = 7;
    if (kFault == Fault::kRandom && ++global_count == 1) world.random().NextU64();
    if (kFault == Fault::kFailure && ++global_count == 2) world.Fail("it is the second time");
  }

 private:
  Status OnHealCommand(PlayerId, const HealCommand&) {
    if (kFault == Fault::kHandler) Max() = ++global_count;
    return {};
  }

  int64_t& Max() { return this->world().template Edit<Health>(kVictim).max; }

  int64_t count_ = 0;
  std::optional<int64_t> first_tick_;
};

// Writes the same column later in each tick, which must neither take the blame nor hide the fault.
class RegenSystem : public System<RegenSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Regen").After("Broken"); }
  void Update() override {
    world().Each([](Health& health) { health.current = (health.current + health.max) % 1000; });
  }
};

template <Fault kFault>
Result<SyncTestReport> Check(const SyncTestOptions& options = {.ticks = 100}) {
  global_count = 0;
  GameBuilder game;
  AddRecords(game).Add<BrokenSystem<kFault>, RegenSystem>();
  return RunSyncTest(Scene{.content = MakeContent(game), .spawns = {{.prototype = kGrunt, .count = 3}}},
                     options);
}

// The fault's check and text, without its last line.
template <Fault kFault>
std::string Found() {
  const SyncTestReport report = *Check<kFault>();
  if (!report.fault) return "nothing";
  const std::string text = ToString(*report.fault);
  return Concat(NameOf(report.fault->check), ": ", text.substr(0, text.rfind("\nLikely cause: ")));
}

TEST(SyncTestTest, ASoundGamePassesAtEveryDepth) {
  for (const int32_t depth : {1, 8, kMaxSyncTestDepth}) {
    const SyncTestReport report = *Check<Fault::kNone>({.ticks = 100, .depth = depth});
    EXPECT_FALSE(report.fault) << ToString(*report.fault);
    EXPECT_EQ(report.tick, 100);
    EXPECT_GE(report.compared_frames, 200 + (100 - depth) * depth);
  }
}

TEST(SyncTestTest, AGameThatUsesEveryFeatureOfTheEcsPasses) {
  const SyncTestReport report = *RunSyncTest(MakeBusyWorld().state(), {.ticks = 200});
  EXPECT_FALSE(report.fault) << ToString(*report.fault);
}

TEST(SyncTestTest, AStaticCounterIsLocated) {
  EXPECT_EQ(Found<Fault::kStatic>(),
            "twin: Desync at tick 20, in system Broken\n"
            "  Foot soldier (Grunt, 2) Health.max: 1 (first run) vs 2 (second world)");
}

TEST(SyncTestTest, ACounterInASystemIsLocated) {
  EXPECT_EQ(Found<Fault::kMember>(),
            "rewind: Desync at tick 20, in system Broken\n"
            "  Foot soldier (Grunt, 2) Health.max: 1 (first run) vs 2 (after a rewind)");
}

TEST(SyncTestTest, AMemberThatSurvivesRewindsIsLocatedByReloading) {
  EXPECT_EQ(Found<Fault::kFirstTick>(),
            "reload: Desync at tick 20, in system Broken\n"
            "  Foot soldier (Grunt, 2) Health.max: 1 (first run) vs 20 (reloaded)");
}

TEST(SyncTestTest, AWriteBehindTheChangeStampsIsLocated) {
  EXPECT_EQ(Found<Fault::kConstCast>(),
            "save: Desync at tick 20, in system Broken\n"
            "  Foot soldier (Grunt, 2) Health.max: 7 (first run) vs 100 (saved)");
}

TEST(SyncTestTest, AStrayRandomDrawIsLocatedBeforeItChangesAnyField) {
  EXPECT_TRUE(
      Found<Fault::kRandom>().starts_with("twin: Desync at tick 20, in system Broken\n  random state: "));
}

TEST(SyncTestTest, AFaultInACommandHandlerBlamesNoSystemUpdate) {
  const SyncTestReport report = *Check<Fault::kHandler>();
  ASSERT_TRUE(report.fault);
  EXPECT_EQ(report.fault->system, "");
  EXPECT_EQ(report.fault->diff.differences.at(0).entity, kVictim);
}

TEST(SyncTestTest, AFailedStepAndBadOptionsAreErrors) {
  EXPECT_EQ(Check<Fault::kFailure>().status().message(),
            "only in the twin check: tick 20, in Broken: it is the second time");
  EXPECT_EQ(Check<Fault::kNone>({.depth = 0}).status().message(), "depth must be from 1 to 64, not 0");
}

}  // namespace
}  // namespace tactus::test
