// Sleep, contact events and sensors.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "sim/systems/character.h"
#include "sim/systems/physics/test_lab.h"

namespace tactus::builtin {
namespace {

using Lines = std::vector<std::string>;

// The events that are sent to clients in the next ticks, as "TouchEvent 3 1".
Lines EventsIn(Lab& lab, int ticks, const Frame& first = {}) {
  Lines lines;
  for (int tick = 0; tick < ticks; ++tick) {
    EXPECT_TRUE(lab.world.Step(tick == 0 ? first : Frame()).ok());
    for (size_t i = 0; i < lab.world.report().event_count(); ++i) {
      const PlayerEvent event = lab.world.report().event(i);
      lines.push_back(event.type->name);
      for (const uint32_t lane : event.type->entity_lanes)
        lines.back() += " " + std::to_string(event.lanes[lane]);
    }
  }
  return lines;
}

std::string Line(const std::string& name, Entity a, Entity b) {
  return name + " " + std::to_string(a.id()) + " " + std::to_string(b.id());
}

Frame Despawning(Entity entity) { return {.commands = {{.action = DespawnCommand{{entity}}}}}; }

Collider Notifying(Collider collider, bool sensor = false) {
  collider.notify = true;
  collider.sensor = sensor;
  return collider;
}

TEST(Sleep, ABodyFallsWhenWhatItRestsOnIsTakenAway) {
  const std::vector<void (*)(Lab&, Entity)> removals = {
      [](Lab& lab, Entity support) { lab.edit().Despawn(support); },
      [](Lab& lab, Entity support) { lab.edit().Edit<Position>(support).value.x = 30; },
      [](Lab& lab, Entity support) { lab.edit().Edit<Collider>(support).sensor = true; },
      [](Lab& lab, Entity support) { lab.edit().Edit<Collider>(support).collides_with = 0; },
      [](Lab& lab, Entity support) { lab.edit().Remove<Collider>(support); },
  };
  for (const bool dynamic : {false, true}) {
    for (const auto remove : removals) {
      Lab lab;
      lab.Floor();
      const Entity support = dynamic ? lab.Drop(BoxOf(1, 1), 0, 0.5) : lab.Fix(BoxOf(1, 1), 0, 0.5);
      lab.Drop(BoxOf(1, 1), 0, 1.5);
      const Entity top = lab.Drop(BoxOf(1, 1), 0, 2.5);
      const Entity bystander = lab.Drop(BoxOf(1, 1), 5, 0.5);
      lab.Run(90);
      ASSERT_TRUE(lab.IsAsleep(top));
      remove(lab, support);
      lab.Run(1);
      EXPECT_TRUE(lab.IsAsleep(bystander));
      lab.Run(90);
      EXPECT_NEAR(lab.Y(top), 1.5, 0.01);
    }
  }
}

TEST(Sleep, AnyPushWakesABody) {
  const std::vector<void (*)(Lab&, Entity)> pushes = {
      [](Lab& lab, Entity box) { lab.physics().ApplyImpulse(box, {0, 5}); },
      [](Lab& lab, Entity box) { lab.physics().ApplyForce(box, {0, 300}); },
      [](Lab& lab, Entity box) { lab.edit().Edit<Velocity>(box).value.x = 4; },
      [](Lab& lab, Entity box) { lab.edit().Edit<RigidBody>(box).spin = 500; },
      [](Lab& lab, Entity box) { lab.edit().Edit<RigidBody>(box).gravity_scale = -1; },
      [](Lab& lab, Entity) { lab.edit().EditSingleton<Physics>().gravity.y = 10; },
      [](Lab& lab, Entity) { lab.Fix(BoxOf(1, 1), 0.7, 0.5); },
      [](Lab& lab, Entity) { lab.Drop(BallOf(0.5), -1.5, 0.5, 10); },
      [](Lab& lab, Entity) { lab.Drop(BoxOf(1, 1), -1.1, 0.6, 2, 0, {.motion = Motion::kKinematic}); },
      [](Lab& lab, Entity box) {
        lab.edit().Edit<RigidBody>(box).motion = Motion::kKinematic;
        lab.edit().Edit<Velocity>(box).value.y = 1;
      },
  };
  for (size_t i = 0; i < pushes.size(); ++i) {
    Lab lab;
    lab.Floor();
    const Entity box = lab.Drop(BoxOf(1, 1), 0, 0.5);
    lab.Run(60);
    ASSERT_TRUE(lab.IsAsleep(box));
    pushes[i](lab, box);
    lab.Run(15);
    EXPECT_GT(std::hypot(lab.X(box), lab.Y(box) - 0.5), 0.1) << i;
  }
}

TEST(ContactEvents, ABounceIsATouchAHitAndAnEnd) {
  Lab lab(0);
  const Entity floor = lab.Floor();
  const Entity ball = lab.Drop(Notifying(WithSurface(BallOf(0.5), 0, 1)), 3, 2, 0, -6);
  lab.Run(10);
  WorldState before;
  lab.world.Save(before);
  const Lines expected = {Line("TouchEvent", ball, floor), Line("HitEvent", ball, floor),
                          Line("TouchEndEvent", ball, floor)};
  EXPECT_EQ(EventsIn(lab, 60), expected);
  // A rewind across the touch gives it once more, and no end of the touch that was taken back.
  lab.world.Restore(before);
  while (lab.world.report().event_count() == 0) lab.Run(1);
  const auto hit = FromLanes<HitEvent>(lab.world.report().event(1).lanes);
  EXPECT_EQ(hit.speed, 6);
  EXPECT_EQ(hit.normal, (Vec3{0, 1}));
  EXPECT_TRUE(WithinDistance(hit.point, Vec3{3, 0}, 0.11_fx));
  lab.world.Restore(before);
  EXPECT_EQ(EventsIn(lab, 60), expected);
}

TEST(ContactEvents, RollingAlongAChainAndSleepingIsOneTouch) {
  Lab lab;
  const Entity chain = lab.Fix({.shape = ColliderShape::kChain}, 0, 0);
  lab.edit().AddBuffer<ColliderPoint>(chain);
  for (int x = 0; x <= 50; ++x) lab.edit().EditItems<ColliderPoint>(chain).Append({{x, 0}});
  const Entity ball = lab.Drop(Notifying(BallOf(0.5)), 1, 0.5, 10, 0, {.angular_damping = 3});
  EXPECT_EQ(EventsIn(lab, 600), Lines{Line("TouchEvent", ball, chain)});
  EXPECT_GT(lab.X(ball), 5);
  EXPECT_TRUE(lab.IsAsleep(ball));
}

TEST(ContactEvents, ADespawnOfEitherEndsTheTouchOnce) {
  for (const bool of_floor : {false, true}) {
    Lab lab;
    const Entity floor = lab.Floor();
    const Entity box = lab.Drop(Notifying(BoxOf(1, 1)), 0, 0.5);
    lab.Run(90);
    EXPECT_EQ(EventsIn(lab, 30, Despawning(of_floor ? floor : box)),
              Lines{Line("TouchEndEvent", box, floor)});
  }
}

TEST(ContactEvents, ACharacterTouchesTheCrateThatItPushes) {
  Lab lab;
  lab.Floor();
  const Entity crate = lab.Drop(BoxOf(1, 1), 2, 0.5);
  const Entity hero = lab.edit().Spawn(Position{{0, 0.51_fx}}, Velocity(), BoxOf(1, 1), Character());
  lab.Run(5);
  lab.edit().Edit<Collider>(crate).notify = true;
  lab.edit().Edit<Character>(hero).move = {1, 0};
  EXPECT_EQ(std::ranges::count(EventsIn(lab, 25), Line("TouchEvent", crate, hero)), 1);
  EXPECT_GT(lab.X(crate), 2);
}

TEST(Sensors, ABodyEntersAndLeavesUnhindered) {
  Lab lab(0);
  const Entity gate = lab.Fix(Notifying(BoxOf(1, 5), true), 3, 0);
  lab.Fix(BoxOf(1, 1), 3, 2);
  const Entity ball = lab.Drop(BallOf(0.5), 0, 0, 3);
  EXPECT_EQ(EventsIn(lab, 60), Lines{Line("SensorEnterEvent", gate, ball)});
  EXPECT_EQ(lab.edit().Items<SensorVisitor>(gate)[0].entity, ball);
  EXPECT_EQ(EventsIn(lab, 60), Lines{Line("SensorExitEvent", gate, ball)});
  EXPECT_EQ(lab.Vx(ball), 3);
}

TEST(Sensors, ARewindOfOneTickGivesAnEntryAgain) {
  Lab lab(0);
  const Entity zone = lab.Fix(Notifying(BallOf(1), true), 0, 0);
  const Entity mover = lab.edit().Spawn(Position{{-1.6_fx, 0}}, Velocity{{4, 0}}, BallOf(0.5));
  lab.Run(1);
  WorldState outside;
  lab.world.Save(outside);
  for (int run = 0; run < 3; ++run) {
    EXPECT_EQ(EventsIn(lab, 1), Lines{Line("SensorEnterEvent", zone, mover)}) << run;
    lab.world.Restore(outside);
  }
}

TEST(ContactEvents, ATouchLastsThroughAPauseAndAChangeOfMotion) {
  Lab lab;
  lab.Floor();
  const Entity small = lab.Drop(Notifying(BoxOf(1, 1)), 0, 1.5);
  lab.Drop(BoxOf(4, 1), 0, 0.5);
  const Entity lid = lab.Drop(BoxOf(3, 1), 0, 2.5);
  lab.Run(20);
  lab.edit().Pause(small);
  EXPECT_EQ(EventsIn(lab, 2), Lines());
  lab.edit().Unpause(small);
  EXPECT_EQ(EventsIn(lab, 2), Lines());
  lab.edit().Edit<RigidBody>(small).motion = Motion::kKinematic;
  EXPECT_EQ(EventsIn(lab, 2), Lines());
  EXPECT_EQ(EventsIn(lab, 2, Despawning(lid)), Lines{Line("TouchEndEvent", lid, small)});
}

// It drops another ball whenever one comes to rest.
class RefillSystem : public System<RefillSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Refill"); }
  void Initialize() override { Subscribe<&RefillSystem::OnComponentInitEvent>(); }

 private:
  void OnComponentInitEvent(Entity entity, const Asleep&, const ComponentInitEvent&) {
    world().Spawn(Position{world().Position(entity) + Vec3{2, 0}}, BallOf(0.5), RigidBody());
  }
};

TEST(Sleep, AHandlerMaySpawnABodyAsAnotherFallsAsleep) {
  Lab lab;
  lab.world = *World::Create({*Content::Create(
      *BuildGame([](GameBuilder& game) { game.Add<RefillSystem>(); }), {.tick_rate = 60, .dimensions = 2})});
  lab.Drop(BallOf(0.5), 0, 0);
  lab.Run(100);
  EXPECT_EQ(lab.edit().Count<With<Asleep>>(), 3u);
}

TEST(Sensors, ADespawnOfEitherIsOneExit) {
  for (const bool of_sensor : {false, true}) {
    Lab lab(0);
    const Entity zone = lab.Fix(Notifying(BallOf(3), true), 0, 0);
    const Entity ball = lab.Drop(BallOf(0.5), 1, 0);
    EXPECT_EQ(EventsIn(lab, 90), Lines{Line("SensorEnterEvent", zone, ball)});
    EXPECT_EQ(EventsIn(lab, 30, Despawning(of_sensor ? zone : ball)),
              Lines{Line("SensorExitEvent", zone, ball)});
  }
}

TEST(Sensors, AFastBallIsSeenByAThinSensorThatItCrosses) {
  Lab lab(0);
  const Entity line = lab.Fix(Notifying(BoxOf(0.1, 5), true), 12.5, 0);
  const Entity ball = lab.Drop(BallOf(0.1), 0, 0, 300);
  EXPECT_EQ(EventsIn(lab, 10),
            (Lines{Line("SensorEnterEvent", line, ball), Line("SensorExitEvent", line, ball)}));
}

// It despawns each ball that touches anything, and notes what it hears.
struct Brittle {
  static constexpr auto Spec() { return ComponentSpec("Brittle"); }
};
class ShatterSystem : public System<ShatterSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Shatter"); }
  void Initialize() override {
    Subscribe<&ShatterSystem::OnTouchEvent>();
    Subscribe<&ShatterSystem::OnTouchEndEvent>();
  }

 private:
  void OnTouchEvent(Entity entity, const Brittle&, const TouchEvent& event) {
    world().Log("test", "touch ", event.entity.id(), " ", event.other.id());
    world().Despawn(entity);
  }
  void OnTouchEndEvent(Entity, const Brittle&, const TouchEndEvent& event) {
    world().Log("test", "end ", event.entity.id(), " ", event.other.id());
  }
};

TEST(ContactEvents, HandlersHearBothSidesBeforeTheirDespawnsApply) {
  Lab lab(0);
  lab.world = *World::Create({*Content::Create(
      *BuildGame([](GameBuilder& game) { game.Add<Brittle, ShatterSystem>(); }), {.dimensions = 2})});
  for (const double x : {0.0, 0.9}) lab.edit().Add<Brittle>(lab.Drop(BallOf(0.5), x, 0));
  lab.Run(1);
  Lines heard;
  for (size_t i = 0; i < lab.world.report().log_size(); ++i)
    heard.emplace_back(lab.world.report().log_entry(i).message);
  EXPECT_EQ(heard, (Lines{"touch 1 2", "touch 2 1", "end 1 2", "end 2 1"}));
  EXPECT_EQ(lab.world.state().entity_count(), 0u);
}

}  // namespace
}  // namespace tactus::builtin
