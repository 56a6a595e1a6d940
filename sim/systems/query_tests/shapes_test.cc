#include "sim/systems/collision/collider_shape.h"
#include "sim/systems/query_tests/level.h"

namespace tactus::builtin {
namespace {

using enum ColliderShape;

ColliderTriangle Triangle(uint16_t a, uint16_t b, uint16_t c) {
  ColliderTriangle triangle;
  for (const uint16_t corner : {a, b, c}) EXPECT_TRUE(triangle.corners.Append(corner));
  return triangle;
}

// A ray, a ball that is cast and the closest point must all find the same place of a surface.
void ExpectSurface(Level& level, Entity entity, Vec3 point, Vec3 outwards, uint16_t collider = 0) {
  SCOPED_TRACE(testing::PrintToString(point));
  const Vec3 from = point + WithLength(outwards, 0.25_fx);
  const Vec3 step = (point - from) * 8;
  const Colliders colliders = level.colliders();
  const std::array hits = {colliders.Raycast(from, from + step),
                           *colliders.Cast({BallOf(0.125_fx), from}, step), colliders.Closest(from)};
  for (size_t i = 0; i < hits.size(); ++i) {
    ASSERT_TRUE(hits[i]) << i;
    EXPECT_EQ(hits[i]->entity, entity);
    EXPECT_EQ(hits[i]->collider, collider);
    EXPECT_FALSE(hits[i]->inside);
    EXPECT_NEAR(hits[i]->distance.ToDouble(), i == 1 ? 0.125 : 0.25, 2e-4) << i;
    EXPECT_TRUE(IsNear(hits[i]->point, point)) << i;
    EXPECT_TRUE(IsNear(hits[i]->normal, Normalize(outwards))) << i;
  }
  EXPECT_THAT(colliders.Overlapping(from, 0.249_fx), IsEmpty());
  EXPECT_EQ(colliders.Overlapping(from, 0.251_fx).size(), 1U);
}

TEST(ColliderShapes, AreFoundWhereTheyAreIn2Dimensions) {
  for (const Vec3 origin : {Vec3(), Vec3{1'000'000, -1'000'000}, Vec3{-50'000'000, 0}}) {
    Level level(2);
    const auto at = [&](Fixed x, Fixed y) { return origin + Vec3{x, y}; };
    ExpectSurface(level, level.Add(at(0, 0), BallOf(5)), at(3, 4), {3, 4});
    ExpectSurface(level, level.Add(at(20, 0), BoxOf({4, 2}), Facing{Angle::Degrees(90)}), at(21, 1.5_fx),
                  {1, 0});
    ExpectSurface(level, level.Add(at(40, 0), {.shape = kCapsule, .radius = 1, .size = {0, 4}}), at(40, 3),
                  {0, 1});
    ExpectSurface(level,
                  level.Add(at(60, 0), {.shape = kPolygon, .points = Outline({{0, 0}, {0, 3}, {4, 0}})}),
                  at(62, 1.5_fx), {3, 4});
    ExpectSurface(level, level.Add(at(80, 0), {.shape = kSegment, .size = {4, 0}, .offset = {0, 1}}),
                  at(81, 1), {0, -1});
    const Entity chain = level.Fill<ColliderPoint>(
        level.Add(at(100, 0), {.shape = kChain}, Facing{Angle::Degrees(180)}),
        {{{0, 0}}, {{2, 0}}, {{2, 0}}, {{4, 2}}, {{6, 2}}, {{8, 0}}, {{9, 0}}, {{10, 1}}});
    ExpectSurface(level, chain, at(97, -1), {1, -1});
    ExpectSurface(level, chain, at(95, -2), {0, 1});
    const Entity tiles = level.AddTiles(at(120, 0), {"..==...#", "", "./#\\...#", "########"});
    ExpectSurface(level, tiles, at(121.5_fx, 1.5_fx), {-1, 1});
    ExpectSurface(level, tiles, at(123.5_fx, 1.5_fx), {1, 1});
    ExpectSurface(level, tiles, at(125, 1), {0, 1});
    ExpectSurface(level, tiles, at(123, 4), {0, 1});
    ExpectSurface(level, tiles, at(127, 3.5_fx), {-1, 0});
    const Entity compound = level.Fill<ColliderPart>(
        level.Add(at(140, 0), BallOf(1)),
        {{.radius = 1, .offset = {3, 0}}, {.shape = kBox, .size = {2, 2}, .offset = {6, 0}}});
    ExpectSurface(level, compound, at(143, 1), {0, 1}, 1);
    ExpectSurface(level, compound, at(147, 0), {1, 0}, 2);
  }
}

TEST(ColliderShapes, AreFoundWhereTheyAreIn3Dimensions) {
  Level level(3);
  ExpectSurface(level, level.Add({}, BallOf(3)), {1, 2, 2}, {1, 2, 2});
  ExpectSurface(level, level.Add({20, 0, 0}, {.shape = kBox, .pitch = Angle::Degrees(90), .size = {6, 2, 2}}),
                {20, 0.5_fx, 3}, {0, 0, 1});
  ExpectSurface(level, level.Add({40, 0, 0}, {.shape = kCapsule, .radius = 1, .size = {0, 0, 4}}), {41, 0, 1},
                {1, 0, 0});
  ExpectSurface(
      level,
      level.Add({60, 0, 0},
                {.shape = kPolygon, .size = {0, 0, 2}, .points = Outline({{0, 0}, {4, 0}, {0, 3}})}),
      {61, 1, -1}, {0, 0, -1});
  const Entity wall = level.Fill<ColliderPoint>(level.Add({80, 0, 0}, {.shape = kChain, .size = {0, 0, 4}}),
                                                {{{0, 0}}, {{4, 0}}});
  ExpectSurface(level, wall, {81, 0, 1.5_fx}, {0, 1, 0});
  ExpectSurface(level, level.AddTiles({100, 0, 0}, {"#.", "##"}), {100.5_fx, 1, 1}, {0, 0, 1});
  const Entity mesh = level.Fill<ColliderPoint>(level.Add({120, 0, 0}, {.shape = kMesh}),
                                                {{{0, 0, 0}}, {{4, 0, 3}}, {{4, 4, 3}}, {{0, 4, 0}}});
  level.Fill<ColliderTriangle>(mesh, {Triangle(0, 1, 2), Triangle(0, 2, 3), Triangle(0, 0, 1)});
  ExpectSurface(level, mesh, {122, 2, 1.5_fx}, {-3, 0, 4});
  ExpectSurface(level, mesh, {122, 1, 1.5_fx}, {3, 0, -4});
  const Entity field = level.Fill<ColliderHeight>(
      level.Add({140, 0, 0}, {.shape = kHeightField, .size = {2, 2, 0}, .columns = 3}),
      {{0}, {0}, {2}, {0}, {0}, {2}, {0}, {0}, {2}});
  ExpectSurface(level, field, {141, 2, 0}, {0, 0, 1});
  ExpectSurface(level, field, {143, 3, 1}, {-1, 0, 1});
}

TEST(ColliderShapes, IncludeObstacles) {
  for (const int dimensions : {2, 3}) {
    Level level(dimensions);
    const Fixed high = 100 * (dimensions - 2);
    const auto add = [&](Fixed x, const Obstacle& obstacle) {
      return level.edit.Spawn(Position{{x, 0, 0}}, obstacle);
    };
    ExpectSurface(level, add(0, {.radius = 2}), {0, 2, high}, {0, 1, 0});
    ExpectSurface(level, add(20, {.shape = ObstacleShape::kSphere, .radius = 2}), {22, 0, 0}, {1, 0, 0});
    ExpectSurface(level, add(40, {.shape = ObstacleShape::kBox, .radius = 1, .size = {2, 2, 2}}), {42, 0, 0},
                  {1, 0, 0});
    ExpectSurface(level, add(60, {.shape = ObstacleShape::kWall, .size = {4, 4, 0}}), {62, 2, high},
                  {-1, 1, 0});
  }
}

TEST(ColliderShapes, AHeightFieldLetsNoRayThrough) {
  Level level(3);
  const Entity field = level.Fill<ColliderHeight>(
      level.Add({}, {.shape = kHeightField, .columns = 16}, Facing{Angle::Degrees(90)}), {});
  Random random(1);
  for (int i = 0; i < 256; ++i) level.edit.EditItems<ColliderHeight>(field).Append({random.Between(0, 3)});
  const Colliders colliders = level.colliders();
  for (int x = 1; x < 30; ++x) {
    for (int y = 1; y < 30; ++y) {
      const Vec3 above = Vec3{-x, y, 20} / 2;
      ASSERT_TRUE(colliders.Raycast(above, above - Vec3{0, 0, 20})) << x << " " << y;
    }
  }
}

void ExpectRefusal(const internal::ColliderRecords& records, int dimensions, std::string_view cause) {
  EXPECT_TRUE(
      test::IsError(internal::ShapeOf(records, dimensions).status(), ErrorCode::kInvalidArgument, cause))
      << cause;
}

TEST(ColliderShapes, ThatAreBadAreRefusedWithTheCause) {
  const auto refused = [](const Collider& collider, int dimensions, std::string_view cause) {
    ExpectRefusal({collider}, dimensions, cause);
  };
  refused(BallOf(0), 2, "radius: a circle needs one of at least");
  refused(BallOf(-1), 2, "radius");
  refused(BallOf(2'000'000), 2, "radius");
  refused(BoxOf({1, 0}), 2, "needs 2 sides");
  refused(BoxOf({1, 1}), 3, "needs 3 sides");
  refused(BoxOf({1, 1, 1}), 2, "z must be 0");
  refused(BoxOf({Fixed::Min(), 1}), 2, "out of range");
  refused({.radius = 1, .offset = {Fixed::Max(), 0}}, 2, "offset");
  refused({.radius = 1, .density = -1}, 2, "density");
  refused({.pitch = Angle::Degrees(1), .radius = 1}, 2, "3 dimensions");
  refused({.radius = 1, .points = Outline({{1, 1}})}, 2, "takes none");
  refused({.shape = static_cast<ColliderShape>(200), .radius = 1}, 2, "shape");
  refused({.shape = kCapsule, .radius = 1}, 2, "two ends");
  refused({.shape = kCapsule, .size = {1, 0}}, 2, "radius");
  refused({.shape = kSegment, .points = Outline({{1, 1}})}, 2, "takes two");
  refused({.shape = kPolygon, .points = Outline({{0, 0}, {1, 1}})}, 2, "points");
  refused({.shape = kPolygon, .points = Outline({{0, 0}, {1, 1}, {2, 2}})}, 2, "points");
  refused({.shape = kPolygon, .points = Outline({{0, 0}, {4, 0}, {1, 1}, {0, 4}})}, 2, "conca");
  refused({.shape = kPolygon, .points = Outline({{0, 0}, {4, 4}, {4, 0}, {0, 4}})}, 2, "points");
  refused({.shape = kPolygon, .points = Outline({{0, 10}, {6, -8}, {-10, 3}, {10, 3}, {-6, -8}})}, 2,
          "points");
  refused({.shape = kPolygon, .points = Outline({{0, 0}, {4, 0}, {0, 4}})}, 3, "needs a height");
  refused({.shape = kChain}, 2, "two ColliderPoints");
  refused({.shape = kTiles}, 2, "ColliderTiles");
  refused({.shape = kMesh}, 2, "3 dimensions");
  refused({.shape = kMesh}, 3, "ColliderTriangles");
  refused({.shape = kHeightField, .columns = 2}, 3, "two whole rows");

  const std::array<ColliderTileRow, 2> rows = {{{Text<256>("##")}, {Text<256>("#x")}}};
  ExpectRefusal({.collider = {.shape = kTiles}, .tiles = rows}, 2, "row 2, column 2");
  const std::array<ColliderPoint, 3> points = {{{{0, 0}}, {{1, 0}}, {{0, 1}}}};
  const std::array<ColliderTriangle, 1> triangles = {Triangle(0, 1, 3)};
  ExpectRefusal({.collider = {.shape = kMesh}, .points = points, .triangles = triangles}, 3,
                "item 1 needs three");
  std::vector<ColliderPart> parts(2, {.radius = 1});
  parts[1].shape = kChain;
  ExpectRefusal({BallOf(1), parts}, 2, "item 2");
  parts.assign(65, {.radius = 1});
  ExpectRefusal({BallOf(1), parts}, 2, "the limit is 64");
}

}  // namespace
}  // namespace tactus::builtin
