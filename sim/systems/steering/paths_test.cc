#include "sim/systems/steering/test_trials.h"

namespace tactus {
namespace {

// Whether the agent comes near each point in turn, and then rests at the last.
bool Visits(Trial& trial, Entity agent, const std::vector<Vec3>& points) {
  const double near = 1.01 + trial.speed.ToDouble() / trial.rate;
  size_t visits = 0;
  return trial.RunUntil(90, [&] {
    while (visits < points.size() && trial.Off(agent, points[visits]) < near) ++visits;
    return visits == points.size() && trial.RestsAt(agent, points.back());
  });
}

TEST(FollowPath, VisitsEveryPointAtAnyAgility) {
  ForEachTrial(44, {}, [](Trial& trial) {
    const Entity agent = trial.Walker(trial.Place(0, 0), FollowPath{.radius = trial.scale / 4});
    const std::vector<Vec3> points = {trial.Place(20, 0), trial.Place(20, 3, 2), trial.Place(5, 3),
                                      trial.Place(15, 8), trial.Place(16, 8)};
    trial.SetPath(agent, points);
    EXPECT_TRUE(Visits(trial, agent, points)) << trial.Describe(agent);
  });
}

TEST(FollowPath, BrakesInTimeForAShortLastLeg) {
  Pen pen;
  const Entity agent = pen.Agent({}, {}, MaxSpeed{20}, Agility{.acceleration = 5}, FollowPath());
  pen.edit.AddBuffer<PathPoint>(agent);
  for (const int x : {50, 98, 100}) pen.edit.EditItems<PathPoint>(agent).Append({{x, 0, 0}});
  pen.Run(450, [&] { EXPECT_LE(pen.At(agent).x, 100); });
  EXPECT_LT(pen.Gap(agent, Vec3{100, 0, 0}), 0.005);
}

TEST(FollowPath, RoundsTheEndOfAWallBeforeItCountsThePointsThere) {
  for (const bool avoids : {true, false}) {
    ForEachTrial(44, {}, [&](Trial& trial) {
      trial.radius = 0.3_fx;
      trial.Wall(-5, 1, 10, 1);
      const Entity agent = trial.Walker(trial.Place(0.5_fx, 0.5_fx), FollowPath{.radius = trial.scale});
      if (avoids) trial.edit.Add(agent, AvoidObstacles{.margin = trial.scale / 4});
      const std::vector<Vec3> points = {trial.Place(10.5_fx, 0.5_fx), trial.Place(10.5_fx, 1.5_fx),
                                        trial.Place(0.5_fx, 1.5_fx)};
      trial.SetPath(agent, points);
      EXPECT_TRUE(Visits(trial, agent, points)) << avoids << " in " << trial.Describe(agent);
    });
  }
}

TEST(FollowPath, GoesOnPastAnObstacleOnALegOrOverAPoint) {
  ForEachTrial(33, {}, [](Trial& trial) {
    for (const int x : {5, 10})
      trial.edit.Spawn(Position{trial.Place(x, 0)}, Obstacle{.radius = trial.scale / (x == 5 ? 4 : 1)});
    const Entity agent = trial.Walker(trial.Place(0, 0), FollowPath{.radius = trial.scale},
                                      AvoidObstacles{.margin = trial.scale / 4});
    trial.SetPath(agent, {trial.Place(5, 0), trial.Place(7, 0), trial.Place(15, 0)});
    EXPECT_TRUE(trial.RunUntil(60, [&] { return trial.RestsAt(agent, trial.Place(15, 0)); }))
        << trial.Describe(agent);
  });
}

TEST(FollowPath, FindsItsWayBackFromBehindAWall) {
  Trial trial(0, {});
  trial.Wall(0, 1, 0, 30);
  const Entity agent = trial.Walker(trial.Place(-1, 4), FollowPath{.next = 1});
  trial.SetPath(agent, {trial.Place(0, 0), trial.Place(10, 10)});
  EXPECT_TRUE(trial.RunUntil(20, [&] { return trial.RestsAt(agent, trial.Place(10, 10)); }))
      << trial.Describe(agent);
}

class ChangedPath : public testing::Test {
 protected:
  ChangedPath() {
    trial_.SetPath(agent_, {{2, 0, 0}, {4, 0, 0}, {6, 0, 0}});
    trial_.Run(120);
  }

  uint16_t NextAfterATick() {
    trial_.Run(1);
    return trial_.edit.Get<FollowPath>(agent_).next;
  }

  Trial trial_{0, {}};
  Entity agent_ = trial_.Walker({}, FollowPath());
  std::vector<Vec3> other_ = {{6, 10, 0}, {16, 10, 0}, {16, 0, 0}};
};

TEST_F(ChangedPath, StartsAgainWhenItIsReplaced) {
  trial_.SetPath(agent_, other_);
  EXPECT_TRUE(Visits(trial_, agent_, other_));
  trial_.SetPath(agent_, {{0, 0, 0}, {0, 5, 0}});
  EXPECT_EQ(NextAfterATick(), 0);
}

TEST_F(ChangedPath, StartsAgainWhenItIsEmptiedAndFilledAlike) {
  trial_.SetPath(agent_, {});
  trial_.Run(1);
  trial_.SetPath(agent_, {{2, 0, 0}, {4, 0, 0}, {6, 0, 0}});
  EXPECT_EQ(NextAfterATick(), 0);
}

TEST_F(ChangedPath, GoesOnWhenPointsAreAppended) {
  trial_.edit.EditItems<PathPoint>(agent_).Append({{6, 10, 0}});
  EXPECT_EQ(NextAfterATick(), 3);
}

TEST_F(ChangedPath, GoesOnWhenThePointAheadMoves) {
  trial_.SetPath(agent_, {{2, 0, 0}, {4, 0, 0}, {9, 9, 0}});
  EXPECT_EQ(NextAfterATick(), 2);
}

TEST_F(ChangedPath, StartsAgainWhenACallReplacesItBeforeItsFirstTickSinceRules1) {
  const auto set_path = [&](const std::vector<Vec3>& points) {
    const Entity holder = trial_.edit.Spawn(Position());
    trial_.SetPath(holder, points);
    const Patch patch{.type = &TypeOf<PathPoint>(),
                      .lanes = trial_.world.state().Read(holder, TypeOf<PathPoint>())->lanes};
    ASSERT_TRUE(trial_.world.Step({.advance = false, .commands = {{UpdateCommand{agent_, {patch}}}}}).ok());
    ASSERT_TRUE(trial_.world.report().commands[0].status.ok());
  };
  trial_.edit.Add(agent_, FollowPath{.next = 2});
  set_path({{2, 0, 0}, {4, 0, 0}, {9, 9, 0}});
  EXPECT_EQ(NextAfterATick(), 2) << "only the point ahead moved";
  trial_.edit.Add(agent_, FollowPath{.next = 2});
  set_path(other_);
  EXPECT_EQ(NextAfterATick(), 0);
}

TEST_F(ChangedPath, KeepsANextThatWasSetExpressly) {
  trial_.SetPath(agent_, other_);
  trial_.edit.Edit<FollowPath>(agent_).next = 1;
  EXPECT_EQ(NextAfterATick(), 1);
  EXPECT_EQ(NextAfterATick(), 1);
  // This is also the state in which version 1 of the rules leaves a follower.
  trial_.edit.Add(agent_, FollowPath{.next = 2});
  EXPECT_EQ(NextAfterATick(), 2);
  EXPECT_EQ(NextAfterATick(), 2);
}

}  // namespace
}  // namespace tactus
