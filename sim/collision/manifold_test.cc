#include "sim/collision/manifold.h"

#include <algorithm>
#include <array>
#include <vector>

#include "gtest/gtest.h"
#include "sim/collision/distance.h"
#include "sim/collision/lanes.h"
#include "sim/collision/shape_builder.h"
#include "sim/math/random.h"

namespace tactus::collision {
namespace {

enum Kind { kBall, kSharpBox, kCapsule, kRoundedBox, kTriangle, kKindCount };

Shape RandomShape(Random& random, int kind) {
  const Vec3 half = random.Inside({{0.1_fx, 0.1_fx, 0}, {1, 1, 0}});
  const Fixed radius = random.Between(0.1_fx, 0.5_fx);
  ShapeBuilder builder(2);
  builder.Begin({}, {}, kind == kSharpBox || kind == kTriangle ? Fixed() : radius);
  if (kind == kTriangle) {
    builder.AddHull(std::array{-half, Vec3{half.x, 0}, Vec3{0, half.y}});
  } else {
    builder.AddBox({}, kind == kBall ? Vec3() : kind == kCapsule ? Vec3{half.x, 0} : half);
  }
  return std::move(builder).Finish();
}

double Gap(const Manifold& manifold) {
  return Fixed::FromRaw(std::min(manifold.first_gap, manifold.second_gap)).ToDouble();
}

// GJK is a separate way to the same distance. Each pair is slid together until it just overlaps.
TEST(Manifold, AgreesWithTheDistanceBetweenShapesThatJustTouch) {
  Random random(3);
  for (int round = 0; round < 10'000; ++round) {
    const Shape first = RandomShape(random, round % kKindCount);
    const Shape second = RandomShape(random, round / kKindCount % kKindCount);
    const Part& a = first.parts()[0];
    const Part& b = second.parts()[0];
    const Pose still{{70'000, -3, 0}, Unit2::At(random.NextAngle())};
    Pose moving{still.position + ToVec3(random.Direction2() * 4), Unit2::At(random.NextAngle())};
    const Separation apart = Separate(first.Place(a, moving), second.Place(b, still), 2);
    moving.position -= apart.normal * (apart.distance + 0.004_fx);
    const double expected = Separate(first.Place(a, moving), second.Place(b, still), 2).distance.ToDouble();
    // Sharp corners that meet point to point may overlap less than they were moved.
    if (expected > -0.003) continue;

    std::vector<Manifold> found = {Collide(first, a, moving, second, b, still)};
    const Form forms[] = {FormOf(first, a), FormOf(second, b)};
    for (const bool simd : {false, true}) {
      const ManifoldKernels& kernels = ManifoldKernelsFor(simd);
      const bool boxes = forms[0] == Form::kBox && forms[1] == Form::kBox;
      if (std::max(forms[0], forms[1]) == Form::kOther ||
          (!boxes && std::min(forms[0], forms[1]) != Form::kCircle))
        break;
      std::array<RectanglePair, kMaxLanes> pairs;
      pairs[0] = {{first.RectangleOf(a), a.radius, moving}, {second.RectangleOf(b), b.radius, still}};
      (boxes                       ? kernels.two_boxes
       : forms[0] == Form::kCircle ? kernels.circle_first
                                   : kernels.circle_second)(pairs.data(), 1);
      found.push_back(pairs[0].manifold);
    }
    for (const Manifold& manifold : found) {
      ASSERT_TRUE(manifold.in_contact()) << round;
      ASSERT_NEAR(Gap(manifold), expected, a.radius + b.radius > 0 ? 0.001 : 0.004) << round;
      // The deeper point is on the first shape's surface.
      const Vec2 point = Vec2{NearestWithLowBits(manifold.x, moving.position.x),
                              NearestWithLowBits(manifold.y, moving.position.y)} +
                         manifold.normal.Left() *
                             Fixed::FromRaw(manifold.second_gap < manifold.first_gap ? manifold.spread : 0);
      ASSERT_NEAR(Separate({{ToVec3(point)}}, first.Place(a, moving), 2).distance.ToDouble(), 0, 0.003)
          << round;
    }
  }
}

}  // namespace
}  // namespace tactus::collision
