#include "sim/systems/movement/test_obstacles.h"

namespace tactus {
namespace {

TEST(Obstacles, ABodySlidesAlongAWallAndLosesOnlyItsSpeedIntoIt) {
  Pen pen;
  AddWall(pen, {-100, 2}, {100, 2});
  const Entity mover = pen.Agent({}, {3, 4, 0}, Radius{0.5_fx});
  pen.Run(60);
  EXPECT_NEAR(pen.At(mover).x.ToDouble(), 6, 0.01);
  EXPECT_NEAR(pen.At(mover).y.ToDouble(), 1.5, 0.001);
  EXPECT_EQ(pen.VelocityOf(mover), (Vec3{3, 0, 0}));
}

TEST(Obstacles, ABodyPressedAgainstASlantedWallNeverSticks) {
  Pen pen;
  AddWall(pen, {-70, -30}, {700, 300});
  const Entity mover = pen.Agent({0, 1, 0}, {}, Radius{0.5_fx});
  Vec3 last = pen.At(mover);
  pen.Run(3000, [&] {
    EXPECT_GE(pen.At(mover).x, last.x + (pen.edit.tick() > 1 ? 0.05_fx : 0));
    last = pen.At(mover);
    pen.edit.Edit<Velocity>(mover).value = {4, -3, 0};
  });
}

TEST(Obstacles, NothingLeavesARoomOfThinWallsAtAnySpeed) {
  // A triangle with one sharp corner, which the world's bounds cut off.
  const Vec2 corners[] = {{0, 0}, {41, 3.3_fx}, {2.7_fx, 9}};
  for (const std::optional<Box> bounds : {std::optional<Box>(), std::optional(Box{{-5, 1, 0}, {30, 7, 0}})}) {
    Pen pen({.dimensions = 2, .bounds = bounds});
    for (int i = 0; i < 3; ++i) AddWall(pen, corners[i], corners[(i + 1) % 3]);
    for (int i = 0; i < 60; ++i) pen.Agent({6, 4, 0}, {}, Radius{Fixed(i % 3) / 2});
    pen.Run(400, [&] {
      pen.edit.Each([&](const Position& position, const Radius& radius, Velocity& velocity) {
        for (int i = 0; i < 3; ++i) {
          const Vec2 side = corners[(i + 1) % 3] - corners[i];
          EXPECT_GT(Cross(side, position.value.xy() - corners[i]) / Length(side),
                    std::max(radius.value - kOverlap, Fixed()));
        }
        EXPECT_TRUE(!bounds || bounds->Contains(position.value));
        const Fixed speed = Fixed::FromRaw(int64_t{1} << pen.edit.random().Below(44));
        velocity.value = pen.edit.RandomDirection() * speed;
      });
    });
  }
}

TEST(Obstacles, NothingEntersAnyShapeInThreeDimensions) {
  Pen pen({.dimensions = 3, .bounds = Box{{-8, -8, -8}, {8, 8, 8}}});
  const Box box{{-5, -2, -1}, {-1, 2, 1}};
  pen.edit.Spawn(Position{{-3, 0, 0}}, Obstacle{.shape = ObstacleShape::kBox, .size = {4, 4, 2}});
  pen.edit.Spawn(Position{{1, 0, 0}}, Obstacle{.shape = ObstacleShape::kSphere, .radius = 3});
  pen.edit.Spawn(Position{{3, 3, 100}}, Obstacle{.shape = ObstacleShape::kCircle, .radius = 2});
  for (int i = 0; i < 50; ++i) pen.Agent({-7, -7, 7}, {}, Radius{0.25_fx});
  int touches = 0;
  pen.Run(400, [&] {
    pen.edit.Each([&](const Position& position, Velocity& velocity) {
      const Vec3 p = position.value;
      const Fixed gap =
          std::min({Distance(p, box.Clamp(p)), Distance(p, {1, 0, 0}) - 3, Distance(p.xy(), {3, 3}) - 2});
      EXPECT_GT(gap, 0.25_fx - kOverlap);
      touches += gap < 0.26_fx ? 1 : 0;
      velocity.value = pen.edit.RandomDirection() * 60 - p * 6;
    });
  });
  EXPECT_GT(touches, 1000);
}

TEST(Obstacles, AFastBodyThatPassesCloseIsNotDisturbed) {
  Pen pen;
  pen.edit.Spawn(Position{{10, 1.01_fx, 0}}, Obstacle{.radius = 1});
  const Entity bullet = pen.Agent({}, {900, 0, 0});
  pen.Run(1);
  EXPECT_EQ(pen.At(bullet), (Vec3{30, 0, 0}));
}

TEST(Obstacles, ABodyThatStartsInsideIsPushedOutButNotThroughAWall) {
  Pen pen;
  pen.edit.Spawn(Position(), Obstacle{.shape = ObstacleShape::kBox, .size = {4, 10, 0}});
  AddWall(pen, {-1.5_fx, -9}, {-1.5_fx, 9});
  const Entity free = pen.Agent({1, 0, 0}, {}, Radius{0.25_fx});
  const Entity trapped = pen.Agent({-1, 0, 0}, {}, Radius{0.25_fx});
  pen.Run(5);
  EXPECT_NEAR(pen.At(free).x.ToDouble(), 2.25, 0.001);
  EXPECT_GT(pen.At(trapped).x, -1.25_fx);
}

TEST(Obstacles, BlockOnlyTheirGroupsAndOnlyWhileTheyExist) {
  Pen pen;
  const Entity door = pen.edit.Spawn(Position{{3, 0, 0}}, Obstacle{.groups = 1, .radius = 1});
  const Entity blocked = pen.Agent({}, {5, 0, 0});
  const Entity ghost = pen.Agent({}, {5, 0, 0}, SteeringGroups{2});
  pen.Run(30);
  EXPECT_LT(pen.At(blocked).x, 2);
  EXPECT_GT(pen.At(ghost).x, 4);
  pen.edit.Despawn(door);
  pen.edit.Edit<Velocity>(blocked).value = {5, 0, 0};
  pen.Run(30);
  EXPECT_GT(pen.At(blocked).x, 6);
}

TEST(Obstacles, APredictorThatKnowsOnlyTheNearOnesInAnotherOrderAgreesExactly) {
  const WorldSettings settings{.dimensions = 2, .bounds = Box{{}, {20, 20, 0}}};
  Pen server(settings);
  Pen client(settings, {.role = WorldOptions::Role::kPredictor});
  Random random(3);
  std::vector<std::pair<Position, Obstacle>> near(40);
  for (auto& [position, obstacle] : near) {
    // On whole numbers, so that there are ties.
    position.value = {random.Below(20), random.Below(20), 0};
    obstacle = {.shape = static_cast<ObstacleShape>(random.Below(4)), .radius = 0.5_fx, .size = {2, 1, 0}};
    server.edit.Spawn(position, obstacle);
    server.edit.Spawn(Position{position.value + Vec3{40, 0, 0}}, obstacle);
  }
  std::ranges::reverse(near);
  for (const auto& [position, obstacle] : near) client.edit.Spawn(position, obstacle);
  const Entity avatar = server.Agent({10, 10, 0}, {}, Radius{0.3_fx});
  const Entity predicted = client.Agent({10, 10, 0}, {}, Radius{0.3_fx});
  Vec3 input;
  int slides = 0;
  server.Run(1000, [&] {
    client.Run(1);
    EXPECT_EQ(client.At(predicted), server.At(avatar));
    slides += server.VelocityOf(avatar) != input ? 1 : 0;
    if (random.Below(15) == 0) input = ToVec3(random.Direction2() * 6);
    server.edit.Edit<Velocity>(avatar).value = client.edit.Edit<Velocity>(predicted).value = input;
  });
  EXPECT_GT(slides, 100);
}

}  // namespace
}  // namespace tactus
