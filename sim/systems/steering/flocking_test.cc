#include "sim/systems/steering/test_agents.h"

namespace tactus {
namespace {

// The distance between two resting agents after a second.
template <class... Behaviors>
double GapAfterASecond(Vec3 origin, Fixed gap, const Behaviors&... behaviors) {
  Pen pen;
  const Entity a = pen.Agent(origin, {}, behaviors...);
  const Entity b = pen.Agent(origin + Vec3{gap, 0, 0}, {}, behaviors...);
  pen.Agent({-1'000'000'000, 0, 0}, {}, behaviors...);  // Makes the grid sparse.
  pen.Run(30);
  return pen.Gap(a, b);
}

TEST(Flocking, SeparationPushesApartWithinItsRangeOnly) {
  EXPECT_GT(GapAfterASecond({}, 0.5_fx, Separation{.range = 2}), 2);
  EXPECT_EQ(GapAfterASecond({}, 2.125_fx, Neighbors{4}, Separation{.range = 2}), 2.125);
}

TEST(Flocking, CohesionPullsTogetherWithinItsRangeOnly) {
  EXPECT_LT(GapAfterASecond({}, 3, Neighbors{4}, Cohesion()), 1.5);
  EXPECT_EQ(GapAfterASecond({}, 4.25_fx, Neighbors{4}, Cohesion()), 4.25);
  EXPECT_LT(GapAfterASecond({}, 4.25_fx, Neighbors{4}, Cohesion{.range = 6}), 3);
}

TEST(Flocking, AShortRangeStillWorksBesideOneAHundredTimesLonger) {
  EXPECT_GT(GapAfterASecond({}, 0.5_fx, Neighbors{100}, Separation{.range = 1}), 1);
  EXPECT_EQ(GapAfterASecond({}, 1.125_fx, Neighbors{100}, Separation{.range = 1}), 1.125);
}

TEST(Flocking, BehavesTheSameFarFromTheOrigin) {
  EXPECT_EQ(GapAfterASecond({50'000'000'000, -70'000'000'000, 0}, 1, Separation(), Cohesion()),
            GapAfterASecond({}, 1, Separation(), Cohesion()));
}

TEST(Flocking, AlignmentBringsAGroupToOneHeadingAtFullSpeed) {
  Pen pen({.dimensions = 3});
  for (int i = 0; i < 20; ++i)
    pen.Agent({}, pen.edit.RandomDirection(), Neighbors{50}, Alignment(), MaxSpeed{4});
  pen.Run(240);
  Vec3 total;
  pen.edit.Each([&](const Velocity& velocity) {
    EXPECT_LE(Length(velocity.value), 4);
    total += velocity.value;
  });
  EXPECT_GT(Length(total / 20), 3.95_fx);
}

TEST(Flocking, AnAgentSeesOnlyWithinItsFieldOfView) {
  for (const int view : {30, 90, 180, 270, 340}) {
    for (const int beyond : {-4, 4}) {
      for (const int heading : {0, 100, 225}) {
        Pen pen;
        const Vec3 velocity = ToVec3(Direction(Angle::Degrees(heading)));
        const Entity agent = pen.Agent({}, velocity, Cohesion{.field_of_view = static_cast<int16_t>(view)});
        pen.Agent(ToVec3(Direction(Angle::Degrees(heading + view / 2 + beyond)) * 3), {}, Neighbors());
        pen.Run(1);
        EXPECT_EQ(pen.VelocityOf(agent) != velocity, beyond < 0) << view << " " << heading;
      }
    }
  }
}

TEST(Flocking, EachBehaviorHasItsOwnFilter) {
  Pen pen;
  const Entity agent = pen.Agent({}, {}, Separation{.groups = 2}, Cohesion{.groups = 4});
  pen.Agent({0, 1, 0}, {}, Neighbors(), SteeringGroups{1});
  pen.Run(5);
  EXPECT_EQ(pen.At(agent), Vec3());
  pen.Agent({-1, 0, 0}, {}, Neighbors(), SteeringGroups{2});
  pen.Agent({0, -3, 0}, {}, Neighbors(), SteeringGroups{4 | 8});
  pen.Run(1);
  EXPECT_GT(pen.VelocityOf(agent).x, 0);
  EXPECT_LT(pen.VelocityOf(agent).y, 0);
}

TEST(Flocking, AgentsThatStartOnOneSpotComeApart) {
  for (const int dimensions : {2, 3}) {
    for (const int count : {2, 400}) {
      Pen pen({.dimensions = dimensions});
      std::vector<Entity> agents(count);
      for (Entity& agent : agents) agent = pen.Agent({}, {}, Separation{.range = 1});
      pen.Agent({0.5_fx, 0, 0}, {}, Neighbors{1});  // Pushes them all alike.
      pen.Run(150);
      EXPECT_GT(pen.SmallestGap(agents), 0.5) << count << " in " << dimensions;
    }
  }
}

TEST(Flocking, ACrowdSentToOnePointSettlesAndKeepsItsDistance) {
  Pen pen;
  std::vector<Entity> agents(200);
  const Vec3 target{40, 10, 0};
  for (Entity& agent : agents) {
    agent = pen.Agent(pen.edit.random().Inside({{}, {20, 20, 0}}), {}, Separation{.range = 1.5_fx},
                      Arrive{.target = target});
  }
  pen.Run(2100);
  EXPECT_GT(pen.SmallestGap(agents), 0.6);
  for (const Entity agent : agents) {
    EXPECT_LT(pen.Gap(agent, target), 11);
    EXPECT_EQ(pen.VelocityOf(agent), Vec3());
    EXPECT_FALSE(WorldView(pen.world.state()).ChangedSince<Velocity>(agent, 2000));
  }
}

}  // namespace
}  // namespace tactus
