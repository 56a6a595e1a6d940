#include "sim/systems/movement/test_obstacles.h"

namespace tactus {
namespace {

TEST(WayOut, ABodyLeavesABlockOfTilesAsItLeavesOneBox) {
  ForEachVariation(300, [](Variation& in) {
    const auto count = [&] { return 1 + static_cast<int>(in.random.Below(in.dimensions == 2 ? 20 : 6)); };
    const std::array counts{count(), count(), in.dimensions == 2 ? 1 : count()};
    const Fixed size = Fixed::Ratio(1 + in.random.Below(16), 8);
    const Vec3 half = Vec3{counts[0], counts[1], in.dimensions == 2 ? 0 : counts[2]} * size / 2;
    Pen tiled(in.settings());
    AddTiles(tiled, in.origin, counts, size);
    Pen whole(in.settings());
    AddBox(whole, in.origin, half * 2);
    const Vec3 start = in.origin + in.random.Inside({-half, half});
    const Radius radius{in.random.Below(3) == 0 ? Fixed() : in.random.Between(0.01_fx, 3)};
    const Entity in_tiles = tiled.Agent(start, {}, radius);
    const Entity in_box = whole.Agent(start, {}, radius);
    tiled.Run(1);
    whole.Run(1);
    EXPECT_NE(whole.At(in_box), start);
    EXPECT_LT(tiled.Gap(in_tiles, whole.At(in_box)), 0.001);
  });
}

TEST(WayOut, ABodyLeavesFromTheSeamsOfALargeBlock) {
  Pen pen;
  AddTiles(pen, {}, {200, 200, 1});
  const Entity point = pen.Agent({0, 3, 0}, {});
  pen.Run(1);
  EXPECT_LT(pen.Gap(point, {0, 100, 0}), 0.005);
}

TEST(WayOut, AnAgentThatStartsAmongTilesGoesOnToItsTarget) {
  Pen pen;
  AddTiles(pen, {}, {3, 3, 1});
  const Entity agent =
      pen.Agent({0.3_fx, 0.1_fx, 0}, {}, Radius{0.3_fx}, MaxSpeed(), Seek{.target = {10, 0, 0}});
  pen.Run(1);
  EXPECT_GT(pen.At(agent).x, 1.799_fx);
  pen.Run(299);
  EXPECT_LT(pen.Gap(agent, {10, 0, 0}), 2);
}

TEST(WayOut, ABodyLeavesAHeapOfOverlappingShapesInOneTick) {
  ForEachVariation(300, [](Variation& in) {
    Pen pen(in.settings());
    std::vector<Vec2> centers;
    for (int i = 0; i < 25; ++i) {
      centers.push_back(in.At(i % 5 - 2, i / 5 - 2).xy());
      pen.edit.Spawn(Position{ToVec3(centers.back())}, Obstacle{.radius = 0.6_fx});
    }
    const Fixed radius = in.random.Between(0.15_fx, 2);
    const Vec3 start = in.random.Inside({{-2, -2, 0}, {2, 2, 0}});
    const Entity body = pen.Agent(in.At(start.x, start.y), {}, Radius{radius});
    pen.Run(1);
    for (const Vec2 center : centers)
      EXPECT_GT(Distance(pen.At(body).xy(), center), 0.6_fx + radius - kOverlap);
    EXPECT_LT(pen.Gap(body, in.origin), 3.6 + radius.ToDouble());
  });
}

TEST(WayOut, ItNeverLeadsThroughASeparateWall) {
  for (int kind = 0; kind < 4; ++kind) {
    Pen pen;
    AddTiles(pen, {}, {5, 9, 1});
    // None of these leaves room for the body on the near side.
    if (kind == 0) AddWall(pen, {2.5_fx, -20}, {2.5_fx, 20});
    if (kind == 1) AddWall(pen, {2.6_fx, -20}, {2.6_fx, 20}, 0.1_fx);
    if (kind == 2) AddBox(pen, {2.8_fx, 0, 0}, {0.2_fx, 40, 0});
    if (kind == 3) AddTiles(pen, {3, 0, 0}, {1, 80, 1}, 0.5_fx);
    const Entity body = pen.Agent({2.2_fx, 0.1_fx, 0}, {}, Radius());
    pen.Run(1);
    EXPECT_LT(pen.At(body).x, 2.5_fx) << kind;
    EXPECT_GT(Distance(pen.At(body), Box{{-2.5_fx, -4.5_fx, 0}, {2.5_fx, 4.5_fx, 0}}.Clamp(pen.At(body))),
              0.499_fx)
        << kind;
  }
}

TEST(WayOut, ABodyInARoomsCornerMovesNoFurtherThanItMust) {
  Pen pen;
  AddWall(pen, {}, {50, 0});
  AddWall(pen, {}, {0, 50});
  const Entity body = pen.Agent({0.1_fx, 0.4_fx, 0}, {}, Radius());
  pen.Run(1);
  EXPECT_LT(pen.Gap(body, {0.5_fx, 0.5_fx, 0}), 0.001);
}

TEST(WayOut, ItStaysInsideTheBounds) {
  Pen pen({.dimensions = 2, .bounds = Box{{-20, -20, 0}, {2, 20, 0}}});
  AddTiles(pen, {}, {5, 21, 1});
  const Entity body = pen.Agent({1.9_fx, 0, 0}, {}, Radius());
  pen.Run(1);
  EXPECT_LT(pen.Gap(body, {-3, 0, 0}), 0.001);
}

TEST(WayOut, ABodyInARoomOfWallsThatIsTooSmallStaysInIt) {
  Pen pen;
  const Vec2 corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
  for (int i = 0; i < 4; ++i) AddWall(pen, corners[i], corners[(i + 1) % 4]);
  const Entity body = pen.Agent({0.3_fx, 0.6_fx, 0}, {}, Radius{2});
  pen.Run(200, [&] {
    EXPECT_EQ(pen.At(body), (Vec3{0.3_fx, 0.6_fx, 0}));
    pen.edit.Edit<Velocity>(body).value = pen.edit.RandomDirection() * 50;
  });
}

}  // namespace
}  // namespace tactus
