#include "sim/systems/steering/test_agents.h"

namespace tactus {
namespace {

double DegreesBetween(Vec3 a, Vec3 b) {
  return Atan2(Length(Cross(a * 100, b)), Dot(a * 100, b)).ToDegrees().ToDouble();
}

TEST(Seek, ReachesItsTargetAndStaysNear) {
  Pen pen;
  const Vec3 target{20, 10, 0};
  const Entity bee = pen.Agent({}, {-3, 0, 0}, MaxSpeed{3}, Seek{.target = target});
  pen.Run(240);
  pen.Run(100, [&] { EXPECT_LT(pen.Gap(bee, target), 0.25); });
}

TEST(Seek, FollowsAnEntityAndStopsWhenItGoes) {
  Pen pen;
  const Entity hare = pen.Agent({0, 10, 0}, {2, 0, 0});
  const Entity hound = pen.Agent({}, {}, Seek{.entity = hare});
  pen.Run(150);
  EXPECT_LT(pen.Gap(hound, hare), 0.5);
  pen.edit.Despawn(hare);
  pen.Run(30);
  EXPECT_EQ(pen.VelocityOf(hound), Vec3());
}

TEST(Seek, TakesTheNearestOtherEntityOfItsGroupsInRange) {
  for (const Fixed range : {0, 3, 12}) {
    Pen pen;
    std::vector<Entity> all(300);
    for (size_t i = 0; i < all.size(); ++i) {
      all[i] =
          pen.Agent(pen.edit.random().Inside({{}, {90, 90, 0}}) + Vec3{i % 3 == 0 ? 60 : 0, 0, 0}, {},
                    SteeringGroups{static_cast<uint16_t>(1 << i % 3)}, Seek{.range = range, .groups = 2 | 4});
    }
    std::vector<Vec3> offsets(all.size());
    for (size_t a = 0; a < all.size(); ++a) {
      for (size_t b = 0; b < all.size(); ++b) {
        const Vec3 offset = pen.At(all[b]) - pen.At(all[a]);
        if (a == b || b % 3 == 0 || (range > 0 && Length(offset) > range)) continue;
        if (offsets[a] == Vec3() || Length(offset) < Length(offsets[a])) offsets[a] = offset;
      }
    }
    pen.Run(1);
    for (size_t a = 0; a < all.size(); ++a)
      EXPECT_LT(Distance(Normalize(pen.VelocityOf(all[a])), Normalize(offsets[a])), 0.001_fx) << a;
  }
}

TEST(Arrive, StopsAtItsTargetWithoutOvershootingAtAnyTickRateOrAgility) {
  for (const int rate : {5, 30, 1000}) {
    for (const Agility agility : {Agility(), Agility{.response = 2}, Agility{.acceleration = 2}}) {
      Pen pen({.tick_rate = rate, .dimensions = 3});
      const Entity agent = pen.Agent({}, {}, agility, Arrive{.target = {30, 0, 0}});
      pen.Run(25 * rate, [&] { EXPECT_LE(pen.At(agent).x, 30.001_fx); });
      EXPECT_LT(pen.Gap(agent, Vec3{30, 0, 0}), 0.1) << rate;
      EXPECT_EQ(pen.VelocityOf(agent), Vec3());
    }
  }
}

TEST(Arrive, StopsAtItsDistance) {
  Pen pen;
  const Entity agent = pen.Agent({}, {}, Arrive{.target = {0, 30, 0}, .distance = 4});
  pen.Run(300);
  EXPECT_NEAR(pen.At(agent).y.ToDouble(), 26, 0.05);
}

TEST(Flee, LeavesItsRangeEvenFromOnTopOfTheTargetAndIgnoresWhatIsBeyond) {
  Pen pen;
  const Entity near = pen.Agent({1, 1, 0}, {-5, 0, 0}, Flee());
  const Entity on_top = pen.Agent({}, {}, Flee());
  const Entity far = pen.Agent({11, 0, 0}, {}, Flee());
  pen.Run(90);
  EXPECT_GT(pen.Gap(near, Vec3()), 10);
  EXPECT_GT(pen.Gap(on_top, Vec3()), 10);
  EXPECT_EQ(pen.Gap(far, Vec3()), 11);
}

template <class Chase>
int TicksToCatch() {
  Pen pen;
  const Entity prey = pen.Agent({-10, 12, 0}, {4, 0, 0});
  const Entity hunter = pen.Agent({}, {}, Chase{.entity = prey});
  int ticks = 0;
  for (; ticks < 1000 && pen.Gap(hunter, prey) > 0.5; ++ticks) pen.Run(1);
  return ticks;
}

TEST(Pursue, CutsOffATargetSoonerThanSeek) {
  EXPECT_LT(TicksToCatch<Pursue>(), 80);
  EXPECT_GT(TicksToCatch<Seek>(), 110);
}

template <class Escape>
double NearestPass() {
  Pen pen;
  const Entity truck = pen.Agent({-20, 0, 0}, {12, 0, 0});
  const Entity walker = pen.Agent({0, 0.25_fx, 0}, {}, MaxSpeed{3}, Escape{.entity = truck});
  double nearest = 100;
  pen.Run(120, [&] { nearest = std::min(nearest, pen.Gap(walker, truck)); });
  return nearest;
}

TEST(Evade, StepsOutOfThePathOfSomethingFasterWhereFleeRunsAlongIt) {
  EXPECT_GT(NearestPass<Evade>(), 1.3);
  EXPECT_LT(NearestPass<Flee>(), 1);
}

TEST(GoForward, GoesStraightTheWayItFacesAtItsPace) {
  Pen pen;
  const Angle heading = Angle::Degrees(37);
  const Entity agent = pen.Agent({}, {}, Facing{heading}, GoForward{.pace = 0.5_fx});
  pen.Run(3000);
  EXPECT_NEAR(pen.SpeedOf(agent), 2.5, 0.001);
  EXPECT_LT(DegreesBetween(pen.At(agent), ToVec3(Direction(heading))), 0.05);
}

TEST(Wander, TurnsSmoothlyBothWaysAndDiffersByAgentAndSeed) {
  std::vector<Vec3> ends;
  for (const uint64_t seed : {1, 2}) {
    Pen pen({.dimensions = 2, .seed = seed});
    const Entity a = pen.Agent({}, {}, Wander());
    const Entity b = pen.Agent({}, {}, Wander());
    const Random random = pen.edit.random();
    pen.Run(30);
    Vec3 last = pen.VelocityOf(a);
    int lefts = 0;
    pen.Run(1800, [&] {
      EXPECT_LT(DegreesBetween(last, pen.VelocityOf(a)), 6);
      EXPECT_GT(pen.SpeedOf(a), 4.5);
      lefts += Cross(last.xy(), pen.VelocityOf(a).xy()) > 0 ? 1 : 0;
      last = pen.VelocityOf(a);
    });
    EXPECT_NEAR(lefts, 900, 350);
    EXPECT_GT(pen.Gap(a, b), 2);
    EXPECT_EQ(pen.edit.random(), random);
    ends.push_back(pen.At(a));
  }
  EXPECT_GT(Distance(ends[0], ends[1]), 2);
}

TEST(FollowPath, VisitsEachPointInOrderAndThenStopsOrLoops) {
  const std::vector<Vec3> points = {{10, 0, 0}, {10, 10, 5}, {0, 10, 0}};
  for (const bool loop : {false, true}) {
    Pen pen({.dimensions = 3});
    const Entity agent = pen.Agent({}, {}, FollowPath{.loop = loop});
    pen.edit.AddBuffer<PathPoint>(agent);
    pen.Run(1);
    for (const Vec3 point : points) pen.edit.EditItems<PathPoint>(agent).Append({point});
    size_t visits = 0;
    pen.Run(600, [&] { visits += pen.Gap(agent, points[visits % 3]) <= 1 ? 1 : 0; });
    EXPECT_EQ(visits, loop ? 9u : 3u);
    EXPECT_EQ(pen.Gap(agent, points.back()) < 0.05 && pen.SpeedOf(agent) == 0, !loop);
  }
}

TEST(KeepHeight, LevelsOffAtItsHeightWhileFlyingOn) {
  Pen pen({.dimensions = 3});
  const Entity bird = pen.Agent({}, {5, 0, 0}, GoForward(), KeepHeight{.height = 20});
  pen.Run(450, [&] { EXPECT_LT(pen.At(bird).z, 20.5_fx); });
  EXPECT_NEAR(pen.At(bird).z.ToDouble(), 20, 0.1);
  EXPECT_GT(pen.VelocityOf(bird).x, 4.9_fx);
}

TEST(StayInBounds, KeepsWanderersInsideAndMoving) {
  const Box box{{-15, -10, -10}, {15, 10, 10}};
  Pen pen({.dimensions = 3});
  std::vector<Entity> agents(20);
  for (Entity& agent : agents) agent = pen.Agent({}, {}, Wander(), StayInBounds{.box = box});
  double travel = 0;
  pen.Run(900, [&] {
    for (const Entity agent : agents) {
      EXPECT_TRUE(box.Contains(pen.At(agent)));
      travel += pen.SpeedOf(agent) / 900 / 20;
    }
  });
  EXPECT_GT(travel, 3.5);
}

TEST(AvoidObstacles, GoesRoundWithoutTouchingEvenHeadOn) {
  for (const Obstacle obstacle :
       {Obstacle{.radius = 3}, Obstacle{.shape = ObstacleShape::kSphere, .radius = 3}}) {
    Pen pen({.dimensions = 3});
    pen.edit.Spawn(Position{{15, 0, 0}}, obstacle);
    const Entity agent = pen.Agent({}, {}, Radius{0.5_fx}, Arrive{.target = {30, 0, 0}}, AvoidObstacles());
    pen.Run(330, [&] { EXPECT_GT(pen.Gap(agent, Vec3{15, 0, 0}), 3.55); });
    EXPECT_LT(pen.Gap(agent, Vec3{30, 0, 0}), 0.1);
  }
}

TEST(AvoidObstacles, GetsRoundAFlatFaceBetweenItAndItsGoal) {
  for (const ObstacleShape shape : {ObstacleShape::kBox, ObstacleShape::kWall}) {
    Pen pen;
    pen.edit.Spawn(Position{{20, shape == ObstacleShape::kWall ? -4 : 0, 0}},
                   Obstacle{.shape = shape, .size = {0, 8, 0}});
    std::vector<Entity> agents(7);
    for (int i = 0; i < 7; ++i)
      agents[i] = pen.Agent({0, i - 3, 0}, {}, Radius(), Arrive{.target = {40, 0, 0}}, AvoidObstacles());
    pen.Run(600);
    for (const Entity agent : agents) EXPECT_LT(pen.Gap(agent, Vec3{40, 0, 0}), 0.1);
  }
}

TEST(AvoidObstacles, DoesNotKeepAnAgentFromAGoalBesideAWall) {
  Pen pen;
  pen.edit.Spawn(Position{{20, -30, 0}}, Obstacle{.shape = ObstacleShape::kWall, .size = {0, 80, 0}});
  const Entity agent = pen.Agent({}, {}, Radius(), Arrive{.target = {19, 0, 0}}, AvoidObstacles());
  pen.Run(450);
  EXPECT_LT(pen.Gap(agent, Vec3{19, 0, 0}), 0.1);
}

TEST(Agility, LimitsAccelerationAndTurningAndStillTurnsRightRound) {
  for (const int dimensions : {2, 3}) {
    Pen pen({.dimensions = dimensions});
    const Vec3 target{-1000, 0, 300 * (dimensions - 2)};
    const Entity car =
        pen.Agent({}, {5, 0, 0}, Agility{.acceleration = 6, .turn_rate = 90}, Seek{.target = target});
    Vec3 last = pen.VelocityOf(car);
    pen.Run(150, [&] {
      EXPECT_LE(Distance(last, pen.VelocityOf(car)), 0.2002_fx);
      EXPECT_LE(DegreesBetween(last, pen.VelocityOf(car)), 3.1);
      last = pen.VelocityOf(car);
    });
    EXPECT_LT(DegreesBetween(last, target), 1);
    EXPECT_GT(pen.SpeedOf(car), 4.9);
  }
}

TEST(Agility, AnAgentAtRestTurnsFromTheWayItFaces) {
  Pen pen;
  const Entity tank = pen.Agent({}, {}, Facing(), Agility{.turn_rate = 30}, Seek{.target = {0, 100, 0}});
  pen.Run(30);
  EXPECT_NEAR(pen.edit.Get<Facing>(tank).value.ToDegrees().ToDouble(), 30, 0.1);
}

}  // namespace
}  // namespace tactus
