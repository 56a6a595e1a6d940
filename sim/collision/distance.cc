#include "sim/collision/distance.h"

#include <algorithm>
#include <cstdlib>

#include "sim/collision/axis.h"
#include "sim/collision/gjk.h"
#include "sim/collision/separating_axes.h"

namespace tactus::collision {
namespace {

// Each advance at least halves what is left of the way, and most casts need 2 or 3.
constexpr int kMaxAdvances = 48;
// A cast ends no more last places before its touch than this, which is well within the padding of a BoxTree.
constexpr int kMostLostPlaces = 128;

// The point of `b`'s core that `a`'s touches, once it is moved by `offset` and then out along `normal`.
Vec3 TouchedPoint(const Convex& a, Vec3 offset, const Convex& b, Unit3 normal, Fixed depth) {
  if (b.is_point()) return b.corners[0];
  if (a.is_point()) return a.corners[0] + offset + normal * depth;
  const Fixed clear = depth + Fixed::FromRaw(2 + (depth.raw() >> (kUnitBits - 2)));
  return CoreGap(a, b, offset + normal * clear).PointOfB();
}

Impact ImpactInside(const Convex& a, const Convex& b, int dimensions) {
  const Separation start = Separate(a, b, dimensions);
  return {0, start.normal, start.point, /*began_inside=*/true};
}

Impact ImpactAt(const Convex& a, Vec3 step, Share time, Unit3 normal, Vec3 point) {
  // Rounding the new position must not push a solid into a slanted face, so it stops a last place short.
  const bool slanted = std::max({std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)}) != kUnitOne;
  if (slanted && !a.is_ray()) {
    const Fixed approach =
        std::max({-normal.Measure(step), Length(step) / kMostLostPlaces, Fixed::Epsilon()});
    time -= kWholeShare / approach.raw();
  }
  return {static_cast<int32_t>(std::max<Share>(time, 0) >> (kShareBits - kUnitBits)), normal, point};
}

std::optional<Impact> CastBall(const Convex& a, Vec3 step, const Convex& b, int dimensions) {
  const Fixed radius = a.radius + b.radius;
  const Vec3 between = b.corners[0] - a.corners[0];
  if (Length(between) < radius) return ImpactInside(a, b, dimensions);
  if (WideDot(between, step) <= Wide()) return std::nullopt;
  const Axis axis = Axis::Along(step);
  const Ruler ruler(axis);
  const Vec3 way = axis.vector();
  const Vec3 beside{ruler.LengthOf(WideCross({way.y, way.z}, {between.y, between.z})),
                    ruler.LengthOf(WideCross({way.z, way.x}, {between.z, between.x})),
                    ruler.LengthOf(WideCross(way.xy(), between.xy()))};
  const Wide square = Wide::Product(radius, radius) - WideDot(beside, beside);
  if (square <= Wide() || Length(beside) >= radius) return std::nullopt;
  const auto half_chord = Fixed::FromRaw(static_cast<int64_t>(internal::NearestWideRoot(square.magnitude())));
  const Wide reach = axis.Project(between) - ruler.ProjectionOf(half_chord);
  if (reach > axis.Project(step) + axis.Slack()) return std::nullopt;
  const Share time = ShareOf(reach, axis.Project(step));
  const Axis out = Axis::Along(Portion(step, time) - between);
  const Unit3 normal = Ruler(out.is_zero() ? -axis : out).unit();
  return ImpactAt(a, step, time, normal, b.corners[0] + normal * b.radius);
}

// Whether the whole step keeps `a` out of `b`, or only brushes it.
bool StaysClear(const Convex& a, Vec3 step, const Convex& b) {
  const CoreGap swept(a, b, {}, step);
  if (!swept.apart()) return false;
  const Fixed least = Ruler(swept.axis()).LengthOf(swept.gap()) - a.radius - b.radius;
  return least > 0 || (least == 0 && -swept.axis().Project(step) <= swept.axis().Slack());
}

// Conservative advancement: `a` goes to the plane that parts the two, again and again. Each time is worked
// out from the start of the step, so the rounding of positions does not add up.
std::optional<Impact> CastByAdvancing(const Convex& a, Vec3 step, const Convex& b, int dimensions) {
  if (StaysClear(a, step, b)) return std::nullopt;
  const Fixed radius = a.radius + b.radius;
  CoreGap cores(a, b);
  if (!cores.apart()) return radius > 0 ? std::optional(ImpactInside(a, b, dimensions)) : std::nullopt;
  Ruler ruler(cores.axis());
  if (ruler.LengthOf(cores.gap()) < radius) return ImpactInside(a, b, dimensions);
  Share time = 0;
  Vec3 offset;
  for (int i = 0; i < kMaxAdvances && ruler.LengthOf(cores.gap()) > radius; ++i) {
    const Wide approach = -cores.axis().Project(step);
    const Wide gap = cores.gap() - cores.axis().Project(offset) - ruler.ProjectionOf(radius);
    const Share next = approach > Wide() ? ShareOf(gap, approach) : 0;
    if (next <= time) break;
    time = next;
    offset = Portion(step, time);
    const CoreGap there(a, b, offset);
    if (!there.apart()) return ImpactAt(a, step, time, ruler.unit(), there.PointOfB());
    cores = there;
    ruler = Ruler(cores.axis());
  }
  const Unit3 normal = ruler.unit();
  return ImpactAt(a, step, time, normal, cores.PointOfB() + normal * b.radius);
}

}  // namespace

Separation Separate(const Convex& a, const Convex& b, int dimensions) {
  const Fixed radius = a.radius + b.radius;
  if (const CoreGap cores(a, b); cores.apart()) {
    const Ruler ruler(cores.axis());
    const Unit3 normal = ruler.unit();
    return {ruler.LengthOf(cores.gap()) - radius, normal, cores.PointOfB() + normal * b.radius};
  }
  const auto [axis, depth] = ShortestWayOut(a, b, dimensions);
  const Unit3 normal = Ruler(axis).unit();
  return {-depth - radius, normal, TouchedPoint(a, {}, b, normal, depth) + normal * b.radius};
}

std::optional<Impact> Cast(const Convex& a, Vec3 step, const Convex& b, int dimensions) {
  if (a.radius + b.radius > 0)
    return a.is_point() && b.is_point() ? CastBall(a, step, b, dimensions)
                                        : CastByAdvancing(a, step, b, dimensions);
  const CoreCast cast = CastCore(a, step, b, dimensions);
  switch (cast.outcome) {
    case CoreCast::Outcome::kMiss:
      return std::nullopt;
    case CoreCast::Outcome::kInside:
      return ImpactInside(a, b, dimensions);
    case CoreCast::Outcome::kNoFace:
      return CastByAdvancing(a, step, b, dimensions);
    case CoreCast::Outcome::kHit:
      break;
  }
  const Unit3 normal = Ruler(cast.axis).unit();
  return ImpactAt(a, step, cast.time, normal, TouchedPoint(a, Portion(step, cast.time), b, normal, 0));
}

}  // namespace tactus::collision
