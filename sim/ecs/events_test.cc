#include <string>

#include "sim/base/text.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

struct HitEvent : AttemptEvent {
  int64_t damage = 0;
};
struct EchoEvent {
  int remaining = 0;
};

// Runs before ArmorSystem, in spite of its name.
class WardSystem : public System<WardSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Ward").Before("Armor"); }
  void Initialize() override {
    Subscribe<&WardSystem::OnHitEvent>();
    Subscribe<&WardSystem::OnAnyHitEvent>();
    Subscribe<&WardSystem::OnEchoEvent>();
  }

 private:
  void OnHitEvent(Entity, const Shield& shield, HitEvent& event) {
    world().Log("test", "shield");
    event.damage -= shield.strength;
    if (event.damage <= 0) event.Cancel();
  }
  void OnAnyHitEvent(const HitEvent&) { world().Log("test", "broadcast"); }
  void OnEchoEvent(EchoEvent& event) {
    if (--event.remaining > 0) world().Broadcast(event);
  }
};

class ArmorSystem : public System<ArmorSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Armor"); }
  void Initialize() override {
    Subscribe<&ArmorSystem::OnHitEvent>();
    Subscribe<&ArmorSystem::OnHostileHitEvent>();
  }

 private:
  void OnHitEvent(Entity entity, Health& health, HitEvent& event) {
    world().Log("test", "health");
    health.current -= event.damage;
    if (health.current <= 0) world().Despawn(entity);
  }
  void OnHostileHitEvent(Entity, const Hostile&, HitEvent&) { world().Log("test", "hostile"); }
};

class Events : public ::testing::Test {
 protected:
  World world_ = MakeWorld<ArmorSystem, WardSystem>();
  const WorldEditor<> edit_{world_};
};

TEST_F(Events, HandlersRunInOrderOfSystemAndThenOfSubscription) {
  const Entity entity = edit_.Spawn(Health(), Shield(), Hostile());
  HitEvent hit{.damage = 8};
  EXPECT_TRUE(edit_.Attempt(entity, hit));
  EXPECT_THAT(Logged(world_), ElementsAre("shield", "health", "hostile"));
  EXPECT_EQ(hit.damage, 3);
  EXPECT_EQ(edit_.Get<Health>(entity).current, 97);
}

TEST_F(Events, TheHandlerThatCancelsIsTheLast) {
  EXPECT_FALSE(edit_.Attempt(edit_.Spawn(Health(), Shield()), HitEvent{.damage = 5}));
  EXPECT_THAT(Logged(world_), ElementsAre("shield"));
}

TEST_F(Events, DisabledComponentsAndDeadEntitiesHearNothing) {
  const Entity grunt = edit_.Spawn(kGrunt, Hostile());
  edit_.Raise(grunt, HitEvent{.damage = 100});
  edit_.Raise(grunt, HitEvent{.damage = 100});
  // The despawn waited for the first event to end.
  EXPECT_THAT(Logged(world_), ElementsAre("health", "hostile"));
}

TEST_F(Events, ABroadcastReachesNoComponent) {
  edit_.Spawn(Health(), Shield());
  edit_.Broadcast(HitEvent());
  EXPECT_THAT(Logged(world_), ElementsAre("broadcast"));
}

TEST_F(Events, AHandlersWriteHasAChangeVersion) {
  const Entity entity = edit_.Spawn(Health(), Shield());
  RunTicks(world_, 1);
  edit_.Raise(entity, HitEvent{.damage = 8});
  EXPECT_TRUE(edit_.ChangedSince<Health>(entity, 1));
  EXPECT_FALSE(edit_.ChangedSince<Shield>(entity, 1));
}

TEST_F(Events, HandlersNestUpToTheLimit) {
  edit_.Broadcast(EchoEvent{32});
  EXPECT_TRUE(IsOk(world_.Step()));
  edit_.Broadcast(EchoEvent{33});
  EXPECT_TRUE(IsError(world_.Step(), ErrorCode::kResourceExhausted, "nested more than 32 deep"));
}

TEST_F(Events, NotifyAndLogFillTheReportAndLeaveTheStateAlone) {
  const Entity grunt = edit_.Spawn(kGrunt);
  const uint64_t before = world_.state().Hash();
  edit_.Notify(PingEvent{1});
  edit_.Notify(PingEvent{2}, 77);
  edit_.Log("combat", grunt, " took ", 3, " at ", Vec3{1, 2.5_fx, 0}, " ", Vec2{-1, 0}, " ",
            Angle::Degrees(90), " ", kTick * 15);
  const FrameReport& report = world_.report();
  ASSERT_EQ(report.event_count(), 2u);
  EXPECT_EQ(report.event(0).recipient, std::nullopt);
  EXPECT_EQ(report.event(1).recipient, 77);
  EXPECT_EQ(FromLanes<PingEvent>(report.event(1).lanes).value, 2);
  EXPECT_EQ(report.log_entry(0).category, "combat");
  EXPECT_THAT(Logged(world_), ElementsAre("Foot soldier (Grunt, 1) took 3 at [1, 2.5, 0] [-1, 0] 90 0.5s"));
  EXPECT_EQ(world_.state().Hash(), before);
  RunTicks(world_, 1);
  EXPECT_EQ(report.event_count() + report.log_size(), 0u);
}

TEST_F(Events, TheReportCountsWhatItHasNoRoomFor) {
  edit_.Log("test", std::string(FrameReport::kMaxMessageBytes - 1, 'x'), "é");
  for (size_t i = 0; i < FrameReport::kMaxLogEntries; ++i) edit_.Log("test", i);
  for (size_t i = 0; i < FrameReport::kMaxEvents + 2; ++i) edit_.Notify(PingEvent());
  EXPECT_EQ(world_.report().log_entry(0).message.size(), FrameReport::kMaxMessageBytes - 1);
  EXPECT_EQ(world_.report().dropped_log_entries, 1u);
  EXPECT_EQ(world_.report().dropped_events, 2u);
}

class BiographerSystem : public System<BiographerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Biographer"); }
  void Initialize() override {
    Watch<Position>();
    Watch<Shield>();
  }

 private:
  template <class T>
  void Watch() {
    Subscribe<&BiographerSystem::OnEvent<T, ComponentInitEvent>>();
    Subscribe<&BiographerSystem::OnEvent<T, MapInitEvent>>();
    Subscribe<&BiographerSystem::OnEvent<T, ComponentShutdownEvent>>();
  }
  template <class T, class Event>
  void OnEvent(Entity entity, const T&, const Event&) {
    const char* what = std::is_same_v<Event, MapInitEvent>         ? "map "
                       : std::is_same_v<Event, ComponentInitEvent> ? "init "
                                                                   : "end ";
    world().Log("test", what, TypeOf<T>().name, " ", entity.slot());
  }
};

TEST(LifeCycle, ChildrenAreWholeBeforeTheirParentsMapInitAndEndAfterIt) {
  World world = MakeWorld<BiographerSystem>();
  const WorldEditor edit(world);
  edit.Despawn(edit.Spawn(kTurret));
  EXPECT_THAT(Logged(world), ElementsAre("init Position 1", "init Position 2", "init Shield 2",
                                         "map Position 2", "map Shield 2", "map Position 1", "end Position 1",
                                         "end Position 2", "end Shield 2"));
}

TEST(LifeCycle, AddingAndRemovingTellOnlyThatComponentAndOnlyOnce) {
  World world = MakeWorld<BiographerSystem>();
  const WorldEditor edit(world);
  const Entity entity = edit.Spawn(Position());
  RunTicks(world, 1);
  for (int i = 0; i < 2; ++i) edit.Add<Shield>(entity);
  for (int i = 0; i < 2; ++i) edit.Remove<Shield>(entity);
  EXPECT_THAT(Logged(world), ElementsAre("init Shield 1", "end Shield 1"));
  EXPECT_THAT(Logged(Reloaded(world)), IsEmpty());
}

// Answers each change with another.
class RestlessSystem : public System<RestlessSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Restless"); }
  void Initialize() override {
    Subscribe<&RestlessSystem::OnInitEvent>();
    Subscribe<&RestlessSystem::OnShutdownEvent>();
    Subscribe<&RestlessSystem::OnMapInitEvent>();
  }

 private:
  void OnInitEvent(Entity entity, const Hostile&, ComponentInitEvent&) { world().Remove<Hostile>(entity); }
  void OnShutdownEvent(Entity entity, const Hostile&, ComponentShutdownEvent&) {
    world().Add<Hostile>(entity);
  }
  void OnMapInitEvent(Entity, Health& health, MapInitEvent&) {
    health.current = static_cast<int64_t>(world().Count());
  }
};

TEST(LifeCycle, HandlersThatNeverSettleStopTheWorld) {
  World world = MakeWorld<RestlessSystem>();
  WorldEditor(world).Spawn(Hostile());
  EXPECT_TRUE(IsError(world.Step(), ErrorCode::kResourceExhausted, "too many structural changes"));
}

TEST(LifeCycle, AHandlersQuerySeesTheSameWhetherOrNotTheTableIsNew) {
  World world = MakeWorld<RestlessSystem>();
  const WorldEditor edit(world);
  for (int round = 0; round < 2; ++round) {
    const Entity entity = edit.Spawn(Health());
    EXPECT_EQ(edit.Get<Health>(entity).current, 1);
    edit.Despawn(entity);
  }
}

}  // namespace
}  // namespace tactus::test
