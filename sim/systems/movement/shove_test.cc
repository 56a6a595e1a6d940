#include "sim/systems/movement/test_obstacles.h"

namespace tactus {
namespace {

TEST(MovingObstacles, AWallOfAnySpeedPushesABodyAheadOfIt) {
  ForEachVariation(200, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed speed = Fixed::Ratio(int64_t{1} << in.random.Below(15), 4);
    const Entity wall = AddWall(pen, in.At(0, -5).xy(), in.At(0, 5).xy());
    pen.edit.Add(wall, Velocity{in.Turned(speed, 0)});
    const Fixed radius = in.random.Below(2) == 0 ? Fixed() : in.random.Between(0.01_fx, 3);
    const Entity body = pen.Agent(in.At(radius + 0.1_fx, 0), {}, Radius{radius});
    const auto lead = [&] { return in.InScene(in.origin + pen.At(body) - pen.At(wall)).x; };
    Drive(pen, body, in.Turned(-static_cast<int>(in.random.Below(2)), 0), in.rate,
          [&] { EXPECT_GT(lead(), std::max(radius - 2 * kOverlap, Fixed())); });
    EXPECT_LT(lead(), radius + 0.01_fx);
  });
}

TEST(MovingObstacles, ABodyThatIsPushedSlidesAlongAWallThatStandsStill) {
  Pen pen;
  pen.edit.Add(AddBox(pen, {-2, 0, 0}, {1, 100, 0}), Velocity{{600, 0, 0}});
  AddWall(pen, {0, -2}, {40, 18});
  const Entity body = pen.Agent({}, {}, Radius());
  pen.Run(1);
  EXPECT_LT(pen.Gap(body, {19, 8.059_fx, 0}), 0.005);
}

TEST(MovingObstacles, OneThatIsAttachedToAnotherPushesToo) {
  Pen pen;
  const Entity hull = pen.edit.Spawn(Position{{-2, 9, 0}}, Obstacle{.radius = 1}, Velocity{{600, 0, 0}});
  const Entity blade = AddWall(pen, {}, {0, 4});
  pen.edit.Add(blade, Attached{{0, -11, 0}});
  pen.edit.SetParent(blade, hull);
  const Entity body = pen.Agent({}, {}, Radius());
  pen.Run(2);
  EXPECT_LT(pen.Gap(body, {38.5_fx, 0, 0}), 0.001);
}

TEST(MovingObstacles, ABodyThatIsCrushedNeverGoesThroughTheWall) {
  ForEachVariation(100, [](Variation& in) {
    Pen pen(in.settings());
    const Fixed speed = Fixed(1 << in.random.Below(9));
    pen.edit.Add(AddBox(pen, in.origin - Vec3{4, 0, 0}, {4, 6, 6}), Velocity{{speed, 0, 0}});
    if (in.random.Below(2) == 0) {
      AddWall(pen, in.origin.xy() + Vec2{2, -50}, in.origin.xy() + Vec2{2, 50});
    } else {
      AddBox(pen, in.origin + Vec3{2.1_fx, 0, 0}, {0.2_fx, 100, 100});
    }
    const Fixed radius = in.random.Below(2) == 0 ? Fixed() : 0.5_fx;
    const Entity body = pen.Agent(in.origin, {}, Radius{radius});
    pen.Run(in.TicksFor(9, speed), [&] { EXPECT_LT(pen.At(body).x - in.origin.x, 2 - radius + kOverlap); });
    EXPECT_LT(pen.Gap(body, in.origin), 6);
  });
}

TEST(MovingObstacles, OneThatPassesCloseOrLeadsTheWayDisturbsNobody) {
  Pen pen;
  pen.edit.Spawn(Position{{-20, 1.51_fx, 0}}, Obstacle{.radius = 1}, Velocity{{900, 0, 0}});
  pen.edit.Add(AddBox(pen, {1, -9, 0}, {1, 1, 0}), Velocity{{6, 0, 0}});
  const Entity bystander = pen.Agent({}, {}, Radius());
  const Entity follower = pen.Agent({0, -9, 0}, {6, 0, 0}, Radius());
  pen.Run(30);
  EXPECT_EQ(pen.At(bystander), Vec3());
  EXPECT_EQ(pen.At(follower), (Vec3{6, -9, 0}));
}

TEST(MovingObstacles, TheirOrderChangesNothing) {
  ForEachVariation(20, [](Variation& in) {
    WorldSettings settings = in.settings();
    settings.bounds = Box{{}, {12, 12, in.dimensions == 2 ? 0 : 3}};
    std::vector<std::tuple<Position, Obstacle, Velocity>> obstacles(40);
    for (auto& [position, obstacle, velocity] : obstacles) {
      // On whole numbers, so that there are ties.
      position.value = {in.random.Below(12), in.random.Below(12), 0};
      obstacle = {.shape = static_cast<ObstacleShape>(in.random.Below(4)),
                  .radius = Fixed::Ratio(in.random.Below(2), 2),
                  .size = {2, 1, in.dimensions == 2 ? 0 : 2}};
      velocity.value = {in.random.Below(4) == 0 ? in.rate / 2 : 0, 0, 0};
    }
    Pen pens[] = {Pen(settings), Pen(settings)};
    std::vector<Entity> bodies;
    for (Pen& pen : pens) {
      bodies.clear();
      for (const auto& [position, obstacle, velocity] : obstacles)
        pen.edit.Spawn(position, obstacle, velocity);
      for (int i = 0; i < 12; ++i) bodies.push_back(pen.Agent({i, i, 0}, {}, Radius{Fixed(i % 3) / 4}));
      std::ranges::reverse(obstacles);
    }
    pens[0].Run(100, [&] {
      pens[1].Run(1);
      for (const Entity body : bodies) {
        EXPECT_EQ(pens[0].At(body), pens[1].At(body));
        const Vec3 velocity = ToVec3(in.random.Direction2() * in.rate);
        for (Pen& pen : pens) pen.edit.Edit<Velocity>(body).value = velocity;
      }
    });
  });
}

}  // namespace
}  // namespace tactus
