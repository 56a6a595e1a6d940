#include <vector>
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

class PulseSystem : public System<PulseSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Pulsing"); }
  void Update() override {
    world().EachDue<Pulse>([](Entity, Pulse& pulse) { ++pulse.fired; });
  }
};

// Deadlines in every place that one can be.
struct Appointment {
  TimeSpan at;

  static constexpr auto Spec() { return BufferSpec("Diary", Field("at", &Appointment::at).Deadline()); }
};
struct Cooldowns {
  std::optional<TimeSpan> set;
  std::optional<TimeSpan> unset;
  TimeSpan length;
  List<Appointment, 2> more;

  static constexpr auto Spec() {
    return ComponentSpec("Cooldowns", Field("set", &Cooldowns::set).Deadline(),
                         Field("unset", &Cooldowns::unset).Deadline(), Field("length", &Cooldowns::length),
                         Field("more", &Cooldowns::more));
  }
};

class Timers : public ::testing::Test {
 protected:
  int64_t FiredAfter(int64_t ticks, Entity entity) {
    RunTicks(world_, ticks);
    return WorldEditor(world_).Get<Pulse>(entity).fired;
  }

  World world_ = MakeWorld<PulseSystem, Appointment, Cooldowns>({.chunk_shift = 1});
  const WorldEditor<> edit_{world_};
};

TEST_F(Timers, AnIntervalOfNoWholeNumberOfTicksNeverDrifts) {
  const TimeSpan interval = TimeSpan::Milliseconds(250);
  const Entity entity = edit_.Spawn(Pulse{interval});
  for (int tick = 1; tick <= 30'000; ++tick)
    ASSERT_EQ(FiredAfter(1, entity), (kTick * tick).raw() / interval.raw());
}

TEST_F(Timers, AnIntervalShorterThanATickFiresSeveralTimesUpToTheLimit) {
  const Entity fast = edit_.Spawn(Pulse{TimeSpan::Milliseconds(10)});
  const Entity absurd = edit_.Spawn(Pulse{TimeSpan::FromRaw(1)});
  EXPECT_EQ(FiredAfter(1, fast), 3);
  EXPECT_EQ(FiredAfter(2, fast), 10);
  EXPECT_EQ(FiredAfter(0, absurd), 3 * kMaxFiringsPerTick);
}

TEST_F(Timers, AZeroIntervalIsRefusedFromOutsideAndStopsTheWorldFromInside) {
  EXPECT_TRUE(IsError(
      Apply(world_, {SpawnCommand{.prototype = kGrunt, .overrides = {ToPatch(Pulse{TimeSpan()})}}}).status,
      ErrorCode::kInvalidArgument, "Pulse: interval: must be above 0"));
  edit_.Spawn(kGrunt, Pulse{TimeSpan()});
  EXPECT_TRUE(
      IsError(world_.Step(), ErrorCode::kFailedPrecondition,
              "tick 1, in Pulsing: the Pulse timer of Foot soldier (Grunt, 1) needs an interval above 0"));
}

TEST_F(Timers, ALateTimerThatIsPausedSavedLoadedAndResumedFiresOnceOnTime) {
  RunTicks(world_, 100'000);
  const Entity entity = edit_.Spawn(Pulse{kTick * 30});
  EXPECT_EQ(FiredAfter(10, entity), 0);
  ASSERT_TRUE(IsOk(Apply(world_, {UpdateCommand{.entity = entity, .paused = true}}).status));
  EXPECT_EQ(FiredAfter(500, entity), 0);
  world_ = Reloaded(world_);
  EXPECT_EQ(FiredAfter(77, entity), 0);
  ASSERT_TRUE(IsOk(Apply(world_, {UpdateCommand{.entity = entity, .paused = false}}).status));
  EXPECT_EQ(FiredAfter(19, entity), 0);
  EXPECT_EQ(FiredAfter(1, entity), 1);
  EXPECT_EQ(FiredAfter(29, entity), 1);
}

TEST_F(Timers, ATimerAddedDuringAPauseStartsWhenThePauseEnds) {
  const Entity entity = edit_.Spawn(Hostile());
  edit_.Pause(entity);
  RunTicks(world_, 50);
  edit_.Add(entity, Pulse{kTick * 3});
  edit_.Pause(entity);
  RunTicks(world_, 50);
  edit_.Unpause(entity);
  EXPECT_EQ(FiredAfter(2, entity), 0);
  EXPECT_EQ(FiredAfter(1, entity), 1);
}

TEST_F(Timers, APauseShiftsEveryDeadlineAndNothingElse) {
  Cooldowns cooldowns{.set = kTick, .length = kTick};
  ASSERT_TRUE(cooldowns.more.Append({kTick * 2}));
  const Entity entity = edit_.Spawn(cooldowns, Fuse{.ends = TimeSpan::Max()});
  edit_.AddBuffer<Appointment>(entity);
  edit_.EditItems<Appointment>(entity).Append({kTick * 3});
  edit_.Pause(entity);
  RunTicks(world_, 10);
  edit_.Unpause(entity);
  cooldowns = edit_.Get<Cooldowns>(entity);
  EXPECT_EQ(cooldowns.set, kTick * 11);
  EXPECT_EQ(cooldowns.unset, std::nullopt);
  EXPECT_EQ(cooldowns.length, kTick);
  EXPECT_EQ(cooldowns.more[0].at, kTick * 12);
  EXPECT_EQ(edit_.Items<Appointment>(entity)[0].at, kTick * 13);
  EXPECT_EQ(edit_.Get<Fuse>(entity).ends, TimeSpan::Max());
}

TEST_F(Timers, APrototypesDeadlineCountsFromTheSpawnAndACountdownStaysDue) {
  RunTicks(world_, 100);
  edit_.Spawn(kBomb);
  std::vector<int64_t> due;
  while (edit_.tick() < 162) {
    RunTicks(world_, 1);
    edit_.EachDue<Fuse>([&](Entity, Fuse&) { due.push_back(edit_.tick()); });
  }
  EXPECT_THAT(due, ElementsAre(160, 161, 162));
}

TEST_F(Timers, DespawningOrDisablingEndsARunOfFirings) {
  const Pulse overdue{.interval = kTick, .next_update = -kTick * 5};
  const Entity doomed = edit_.Spawn(overdue);
  edit_.Spawn(overdue);
  int fired = 0;
  edit_.EachDue<Pulse>([&](Entity entity, Pulse&) {
    ++fired;
    entity == doomed ? edit_.Despawn(entity) : edit_.SetEnabled<Pulse>(entity, false);
  });
  EXPECT_EQ(fired, 2);
  edit_.EachDue<Pulse, IncludeDisabled>([&](Entity, Pulse&) { ++fired; });
  EXPECT_EQ(fired, 7);
}

// Sets only the first field, which is the interval of a Pulse and the duration of a Fuse.
template <class T>
Command IntervalEdit(Entity entity, TimeSpan interval) {
  Patch patch = ToPatch(T{interval});
  patch.fields = 1;
  return {UpdateCommand{entity, {patch}}};
}

TEST_F(Timers, ACallThatChangesAnIntervalStartsItAgain) {
  const Entity entity = edit_.Spawn(Pulse{TimeSpan::Minutes(60)}, Fuse{TimeSpan::Seconds(2)});
  RunTicks(world_, 30);
  EXPECT_TRUE(IsOk(Apply(world_, IntervalEdit<Pulse>(entity, kTick * 3)).status));
  EXPECT_TRUE(IsOk(Apply(world_, IntervalEdit<Fuse>(entity, TimeSpan::Minutes(60))).status));
  EXPECT_EQ(edit_.Get<Fuse>(entity).ends, edit_.now() + TimeSpan::Minutes(60));
  EXPECT_EQ(FiredAfter(2, entity), 0);
  EXPECT_EQ(FiredAfter(1, entity), 1);
}

TEST_F(Timers, ACallThatSendsTheOldDeadlineBackWithANewIntervalStartsItAgain) {
  const Entity entity = edit_.Spawn(Fuse());
  RunTicks(world_, 5);
  Fuse fuse = edit_.Get<Fuse>(entity);
  fuse.duration = kTick * 100;
  EXPECT_TRUE(IsOk(Apply(world_, {UpdateCommand{entity, {ToPatch(fuse)}}}).status));
  EXPECT_EQ(edit_.Get<Fuse>(entity).ends, kTick * 105);
}

TEST_F(Timers, ACallKeepsADeadlineThatItSetsOrThatIsNeverOrWhoseIntervalStays) {
  const Entity given = edit_.Spawn(Fuse());
  const Entity never = edit_.Spawn(Fuse{.ends = TimeSpan::Max()});
  const Entity same = edit_.Spawn(Fuse{kTick * 50});
  RunTicks(world_, 5);
  EXPECT_TRUE(IsOk(Apply(world_, {UpdateCommand{given, {ToPatch(Fuse{kTick * 99, kTick * 7})}}}).status));
  EXPECT_TRUE(IsOk(Apply(world_, IntervalEdit<Fuse>(never, kTick)).status));
  EXPECT_TRUE(IsOk(Apply(world_, IntervalEdit<Fuse>(same, kTick * 50)).status));
  EXPECT_EQ(edit_.Get<Fuse>(given).ends, kTick * 7);
  EXPECT_EQ(edit_.Get<Fuse>(never).ends, TimeSpan::Max());
  EXPECT_EQ(edit_.Get<Fuse>(same).ends, kTick * 50);
}

TEST_F(Timers, ANewIntervalOfAPausedEntityCountsFromItsUnpausing) {
  const Entity entity = edit_.Spawn(Fuse());
  edit_.Pause(entity);
  RunTicks(world_, 5);
  EXPECT_TRUE(IsOk(Apply(world_, IntervalEdit<Fuse>(entity, kTick * 100)).status));
  RunTicks(world_, 5);
  edit_.Unpause(entity);
  EXPECT_EQ(edit_.Get<Fuse>(entity).ends, kTick * 110);
}

TEST_F(Timers, AWriteThroughAnOlderReferenceWakesASleepingTimer) {
  const Pulse asleep{.interval = TimeSpan::Seconds(99)};
  const Entity first = edit_.Spawn(Pulse{.interval = asleep.interval, .next_update = -kTick});
  edit_.Spawn(asleep);
  const Entity in_next_chunk = edit_.Spawn(Pulse{.interval = asleep.interval, .next_update = -kTick});
  Pulse* held = nullptr;
  edit_.EachDue<Pulse>([&](Entity entity, Pulse& pulse) {
    if (entity == first) held = &pulse;
    if (entity == in_next_chunk) held->next_update = kTick;
  });
  EXPECT_EQ(FiredAfter(1, first), 1);

  edit_.Each([&](Entity entity, Pulse& pulse) {
    edit_.EachDue<Pulse>([](Entity, Pulse&) {});
    if (entity == in_next_chunk) pulse.next_update = kTick * 2;
  });
  EXPECT_EQ(FiredAfter(1, in_next_chunk), 1);
}

TEST_F(Timers, ATimerSpawnedByAnotherInItsChunkIsNotMissed) {
  edit_.Spawn(Pulse{.interval = TimeSpan::Seconds(99), .next_update = -kTick});
  Entity spawned;
  edit_.EachDue<Pulse>([&](Entity, Pulse&) { spawned = edit_.Spawn(Pulse{kTick}); });
  EXPECT_EQ(FiredAfter(1, spawned), 1);
}

}  // namespace
}  // namespace tactus::test
