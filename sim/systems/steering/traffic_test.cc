#include "sim/systems/steering/test_trials.h"

namespace tactus {
namespace {

// Agents that each go to a place of their own.
struct Errands {
  void Add(Vec3 from, Vec3 to) {
    agents.push_back(trial.Walker(from, Separation{2 * trial.scale}, Arrive{.target = to}));
    goals.push_back(to);
    trial.edit.Edit<Facing>(agents.back()).value = Heading((to - from).xy());
  }
  // Returns how near any two came.
  double ExpectAllToArrive(int seconds) {
    double nearest = 1e9;
    size_t late = 0;
    EXPECT_TRUE(trial.RunUntil(seconds, [&] {
      if (agents.size() == 2) nearest = std::min(nearest, trial.Off(agents[0], trial.At(agents[1])));
      for (late = 0; late < agents.size() && trial.RestsAt(agents[late], goals[late]);) ++late;
      return late == agents.size();
    })) << trial.Describe(agents[late]);
    return nearest;
  }

  Trial& trial;
  std::vector<Entity> agents;
  std::vector<Vec3> goals;
};

TEST(Traffic, TwoThatMeetHeadOnPassWithoutTouching) {
  for (const int rate : {20, 30, 1000}) {
    Trial trial(0, {rate, rate});
    Errands errands{trial};
    errands.Add({-10, 0, 0}, {10, 0, 0});
    errands.Add({10, 0, 0}, {-10, 0, 0});
    EXPECT_GT(errands.ExpectAllToArrive(8), 1) << rate;
  }
}

TEST(Traffic, TwoPassAtAnyAngle) {
  for (const int degrees : {180, 177, 135, 90, 30}) {
    ForEachTrial(33, {}, [&](Trial& trial) {
      Errands errands{trial};
      const Vec2 far = Rotate({10, 0}, Angle::Degrees(degrees));
      errands.Add(trial.Place(-10, 0), trial.Place(10, 0));
      errands.Add(trial.Place(-far.x, -far.y), trial.Place(far.x, far.y));
      errands.ExpectAllToArrive(30);
    });
  }
}

TEST(Traffic, TwoPassOnAVerticalLine) {
  Trial trial(2, {});
  Errands errands{trial};
  errands.Add(trial.Place(0, 0, -10), trial.Place(0, 0, 10));
  errands.Add(trial.Place(0, 0, 10), trial.Place(0, 0, -10));
  errands.ExpectAllToArrive(12);
}

TEST(Traffic, OnePassesAnotherThatHoldsItsPlace) {
  ForEachTrial(33, {}, [](Trial& trial) {
    Errands errands{trial};
    errands.Add(trial.Place(-10, 0), trial.Place(10, 0));
    errands.Add(trial.Place(0, 0), trial.Place(0, 0));
    errands.ExpectAllToArrive(30);
  });
}

TEST(Traffic, RanksPassThroughEachOther) {
  ForEachTrial(22, {.highest_rate = 128}, [](Trial& trial) {
    Errands errands{trial};
    for (int i = 0; i < 24; ++i) {
      const Fixed x = (i % 2 == 0 ? 1 : -1) * (10 + 2.2_fx * (i / 2 % 3));
      const Fixed y = 2.2_fx * (i / 6);
      errands.Add(trial.Place(x, y), trial.Place(-x, y));
    }
    errands.ExpectAllToArrive(60);
  });
}

TEST(Traffic, ARingCrossesThroughItsCenter) {
  ForEachTrial(22, {.highest_rate = 128}, [](Trial& trial) {
    Errands errands{trial};
    for (int i = 0; i < 24; ++i) {
      const Vec2 at = Rotate({12, 0}, Angle::Degrees(15 * i));
      errands.Add(trial.Place(at.x, at.y), trial.Place(-at.x, -at.y));
    }
    errands.ExpectAllToArrive(60);
  });
}

struct Doorway {
  Fixed width;
  int count;
  bool avoids;
  // Whether half of them come the other way.
  bool both_ways = false;
  bool by_path = true;
};

void ExpectAllToGetThrough(Trial& trial, const Doorway& door) {
  trial.radius = 0.4_fx;
  for (const int side : {-1, 1}) trial.Block(0, side * (50 + door.width / 2), 2, 100);
  std::vector<Entity> agents;
  const auto side_of = [&](size_t i) { return door.both_ways && i % 2 == 1 ? -1 : 1; };
  while (static_cast<int>(agents.size()) < door.count) {
    const int side = side_of(agents.size());
    const Vec3 at = trial.edit.random().Inside({{-22, -6, 0}, {-10, 6, 0}});
    const Entity agent = trial.Walker(trial.Place(at.x * side, at.y), Separation{1.6_fx * trial.scale});
    if (door.avoids) trial.edit.Add(agent, AvoidObstacles{.margin = trial.scale / 4});
    if (door.by_path) {
      trial.edit.Add(agent, FollowPath{.radius = 0.9_fx * trial.scale});
      trial.SetPath(agent, {trial.Place(0, 0), trial.Place(12 * side, 0)});
    } else {
      trial.edit.Add(agent, Arrive{.target = trial.Place(12 * side, 0)});
    }
    agents.push_back(agent);
  }
  size_t late = 0;
  EXPECT_TRUE(trial.RunUntil(100,
                             [&] {
                               for (late = 0;
                                    late < agents.size() && trial.X(agents[late]) * side_of(late) > 1.5;)
                                 ++late;
                               return late == agents.size();
                             }))
      << ToString(door.width) << " " << door.avoids << door.by_path << " in " << trial.Describe(agents[late]);
}

void TryDoorways(bool both_ways) {
  int number = 0;
  for (const Fixed width : {3.0_fx, 1.6_fx, 0.9_fx}) {
    for (const bool avoids : {false, true}) {
      for (const bool by_path : {true, false}) {
        Trial trial(number++, {.highest_rate = 60, .any_angle = false});
        ExpectAllToGetThrough(trial, {width, width == 3 ? 60 : 30, avoids, both_ways, by_path});
      }
    }
  }
}

TEST(Traffic, ACrowdGetsThroughADoorway) { TryDoorways(false); }
TEST(Traffic, TwoCrowdsGetThroughOneDoorway) { TryDoorways(true); }

TEST(Traffic, TwoWithDifferentGoalsDoNotWedgeEachOtherInADoor) {
  for (const int rate : {15, 60, 240}) {
    Trial trial(0, {rate, rate});
    trial.radius = 0.4_fx;
    std::vector<Entity> agents;
    for (const int side : {-1, 1}) {
      trial.Block(0, side * 50.45_fx, 2, 100);
      agents.push_back(trial.Walker({-1.4_fx, side * 0.35_fx, 0}, Separation{1.6_fx}, AvoidObstacles(),
                                    Arrive{.target = {10 + 5 * side, 0, 0}}));
    }
    EXPECT_TRUE(trial.RunUntil(10, [&] { return std::min(trial.X(agents[0]), trial.X(agents[1])) > 2; }))
        << rate;
  }
}

TEST(Traffic, ACrowdThatTakesLongStepsComesToRestAtItsGoals) {
  for (const int rate : {1, 2, 4}) {
    for (const int speed : {5, 12}) {
      Trial trial(0, {rate, rate});
      trial.speed = speed;
      Errands errands{trial};
      for (int i = 0; i < 16; ++i)
        errands.Add(trial.edit.random().Inside({{-15, -6, 0}, {-5, 6, 0}}),
                    {5 + 2.3_fx * (i % 4), 2.3_fx * (i / 4), 0});
      errands.ExpectAllToArrive(90);
    }
  }
}

TEST(Traffic, CrowdsWithGoalsSideBySideComeToRest) {
  for (const Fixed apart : {0.5_fx, 3.0_fx, 8.0_fx}) {
    Pen pen;
    std::vector<Entity> agents(80);
    for (size_t i = 0; i < agents.size(); ++i) {
      agents[i] = pen.Agent(pen.edit.random().Inside({{}, {15, 15, 0}}), {}, Separation{.range = 1.5_fx},
                            Arrive{.target = {30, apart * (i % 2), 0}});
    }
    pen.Run(1500);
    EXPECT_GT(pen.SmallestGap(agents), 0.6) << ToString(apart);
    EXPECT_EQ(std::ranges::count_if(agents, [&](Entity agent) { return pen.SpeedOf(agent) > 0; }), 0)
        << ToString(apart);
  }
}

}  // namespace
}  // namespace tactus
