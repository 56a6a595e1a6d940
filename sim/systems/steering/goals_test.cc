// An agent that is alone reaches its goal, and stops when it has none.
#include "sim/systems/steering/test_trials.h"

namespace tactus {
namespace {

TEST(Arrive, StopsOnANearTargetWhenItIsFastAndBrakesSlowly) {
  Pen pen;
  const Entity agent =
      pen.Agent({}, {}, Facing(), MaxSpeed{30}, Agility{.acceleration = 5}, Arrive{.target = {3, 0, 0}});
  pen.Run(150, [&] { EXPECT_LE(pen.At(agent).x, 3); });
  EXPECT_LT(pen.Gap(agent, Vec3{3, 0, 0}), 0.005);
  EXPECT_EQ(pen.VelocityOf(agent), Vec3());
}

TEST(Arrive, StopsOnATargetInsideItsTurningCircle) {
  Pen pen;
  const Entity agent = pen.Agent({}, {10, 0, 0}, Facing(), MaxSpeed{10}, Agility{.turn_rate = 30},
                                 Arrive{.target = {0, 3, 0}});
  pen.Run(450);
  EXPECT_LT(pen.Gap(agent, Vec3{0, 3, 0}), 0.005);
  EXPECT_EQ(pen.VelocityOf(agent), Vec3());
}

TEST(Arrive, NeverOvershootsFromRest) {
  ForEachTrial(44, {}, [](Trial& trial) {
    const Fixed distance = trial.edit.random().Inside({{1, 0, 0}, {40, 0, 0}}).x;
    const Entity agent = trial.Walker(trial.Place(0, 0), Arrive{.target = trial.Place(distance, 0)});
    double farthest = 0;
    EXPECT_TRUE(trial.RunUntil(30, [&] {
      farthest = std::max(farthest, trial.X(agent));
      return trial.RestsAt(agent, trial.Place(distance, 0));
    })) << trial.Describe(agent);
    EXPECT_LT(farthest, distance.ToDouble() + 0.01) << trial.Describe(agent);
  });
}

template <class Behavior>
void ExpectToSettleFromFullSpeed() {
  ForEachTrial(44, {}, [](Trial& trial) {
    Random random(static_cast<uint64_t>(trial.rate + trial.speed.raw()));
    const Vec3 offset = random.Inside({{-4, -4, -4}, {4, 4, 4}});
    const Vec3 target = trial.Place(offset.x, offset.y, offset.z);
    const Entity agent = trial.Walker(trial.Place(0, 0));
    if constexpr (std::is_same_v<Behavior, FollowPath>) {
      trial.edit.Add(agent, FollowPath());
      trial.SetPath(agent, {target});
    } else {
      trial.edit.Add(agent, Behavior{.target = target});
    }
    trial.edit.Edit<Velocity>(agent).value = trial.Turned(trial.speed, 0);
    EXPECT_TRUE(trial.RunUntil(90, [&] { return trial.RestsAt(agent, target); })) << trial.Describe(agent);
  });
}

TEST(Goals, ArriveNeverOrbits) { ExpectToSettleFromFullSpeed<Arrive>(); }
TEST(Goals, SeekNeverOrbits) { ExpectToSettleFromFullSpeed<Seek>(); }
TEST(Goals, PursueNeverOrbits) { ExpectToSettleFromFullSpeed<Pursue>(); }
TEST(Goals, FollowPathNeverOrbits) { ExpectToSettleFromFullSpeed<FollowPath>(); }

TEST(Goals, PursueCatchesASlowerTargetAtAnyAgility) {
  ForEachTrial(44, {}, [](Trial& trial) {
    const Entity prey = trial.Agent(trial.Place(1, 3), trial.Turned(-1, 0.5_fx));
    const Entity agent = trial.Walker(trial.Place(0, 0), Pursue{.entity = prey});
    trial.edit.Edit<Velocity>(agent).value = trial.Turned(trial.speed, 0);
    const double reach = 0.25 + 1.2 / trial.rate;
    EXPECT_TRUE(trial.RunUntil(60, [&] { return trial.Off(agent, trial.At(prey)) < reach; }))
        << trial.Describe(agent);
  });
}

TEST(Seek, HitsADistantTargetAtFullSpeed) {
  Pen pen;
  const Entity missile =
      pen.Agent({}, {}, MaxSpeed{20}, Agility{.acceleration = 10}, Seek{.target = {100, 0, 0}});
  while (pen.At(missile).x < 99) pen.Run(1);
  EXPECT_GT(pen.SpeedOf(missile), 19.9);
}

TEST(Goals, AnAgentWithNowhereToGoStops) {
  ForEachTrial(22, {}, [](Trial& trial) {
    const Entity gone = trial.edit.Spawn(Position{trial.Place(400, 0)});
    const Vec3 start = trial.Place(0, 0);
    const Vec3 far = trial.Place(-500, 0);
    const std::vector<Entity> agents = {
        trial.Walker(start, Arrive{.entity = gone}),
        trial.Walker(start, Seek{.entity = gone}, Separation()),
        trial.Walker(start, Pursue{.groups = 4}, AvoidObstacles()),
        trial.Walker(start, Seek{.target = far, .range = 1}),
        trial.Walker(start, Flee{.target = far}),
        trial.Walker(start, Evade{.entity = gone}),
        trial.Walker(start, FollowPath()),
    };
    for (const Entity agent : agents) trial.edit.Edit<Velocity>(agent).value = trial.Turned(trial.speed, 0);
    trial.Run(1);
    trial.edit.Despawn(gone);
    for (const Entity agent : agents) {
      EXPECT_TRUE(trial.RunUntil(10, [&] { return trial.VelocityOf(agent) == Vec3(); }))
          << agent.id() << " in " << trial.Describe(agent);
    }
  });
}

TEST(Goals, AnotherBehaviorKeepsAnAgentGoing) {
  Pen pen;
  const Flee far{.target = {-500, 0, 0}};
  const std::vector<Entity> agents = {pen.Agent({}, {1, 0, 0}, far, GoForward{.weight = 0.25_fx}),
                                      pen.Agent({}, {1, 0, 0}, far, Alignment()),
                                      pen.Agent({}, {5, 0, 0}, Seek{.weight = 0})};
  pen.Run(150);
  for (const Entity agent : agents) EXPECT_GT(pen.SpeedOf(agent), 4.99);
}

TEST(Steering, ReachesASlowSpeedAndTurnsAlikeAtEveryTickRate) {
  for (const int rate : {1, 30, 128, 1000}) {
    Pen pen({.tick_rate = rate, .dimensions = 2});
    const Entity creeper = pen.Agent({}, {}, Facing(), GoForward{.pace = 0.001_fx});
    const Seek east{.target = {1000, 0, 0}};
    const Entity barge = pen.Agent({}, {}, Agility{.acceleration = 0.02_fx}, east);
    const Entity tanker = pen.Agent({}, {0, 0.25_fx, 0}, MaxSpeed{0.25_fx}, Agility{.turn_rate = 5}, east);
    pen.Run(10 * rate);
    EXPECT_NEAR(pen.SpeedOf(creeper), 0.005, 0.0001) << rate;
    EXPECT_NEAR(pen.SpeedOf(barge), 0.2, 0.001) << rate;
    EXPECT_NEAR(Heading(pen.VelocityOf(tanker).xy()).ToDegrees().ToDouble(), 40, 0.5) << rate;
  }
}

TEST(Steering, AnAgentPressedIntoACornerRestsWithASteadyFacing) {
  ForEachTrial(44, {}, [](Trial& trial) {
    trial.Wall(0, 0, -10, 17.321_fx);
    trial.Wall(0, 0, -10, -17.321_fx);
    const Entity agent = trial.Walker(trial.Place(-7, 0.1_fx), Seek{.target = trial.Place(10, 0)});
    trial.RunUntil(12, [] { return false; });
    const Vec3 place = trial.At(agent);
    const Angle facing = trial.edit.Get<Facing>(agent).value;
    EXPECT_LT(trial.Off(agent, trial.Place(-0.577_fx, 0)), 0.03) << trial.Describe(agent);
    EXPECT_FALSE(trial.RunUntil(2, [&] {
      return trial.At(agent) != place || trial.edit.Get<Facing>(agent).value != facing;
    })) << trial.Describe(agent);
  });
}

}  // namespace
}  // namespace tactus
