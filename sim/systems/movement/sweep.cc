#include "sim/systems/movement/sweep.h"

#include <algorithm>
#include <tuple>

#include "sim/math/spatial_grid.h"

namespace tactus::internal {
namespace {

// Bodies stop this far from a surface, so that rounding cannot carry a point through a wall of no thickness.
constexpr Fixed kSkin = Fixed::Ratio(1, 256);
// How far into the skin a step may end.
constexpr Fixed kSlop = kSkin / 4;
// A slide leaves its surface by this much, so that rounding does not turn it inwards.
constexpr Fixed kLift = Fixed::FromRaw(4);
constexpr int kMaxAdvances = 12;
constexpr int kMaxSlides = 4;
constexpr int kShareBits = 30;

Clearance ClearanceOf(const Solid& solid, const Body& body, Vec3 travel) {
  Clearance clearance = solid.ClearanceOf(body.position + travel);
  clearance.gap -= body.radius + kSkin;
  return clearance;
}

Box Reach(const Body& body, Vec3 step) {
  BoundingBox path;
  path.Include(body.position);
  path.Include(body.position + step);
  return Grown(path.box, body.radius + kSkin);
}

// Settles a tie without regard to which came first.
auto Key(Fixed measure, const FineUnit& normal) {
  return std::tuple(measure, normal.axes.x, normal.axes.y, normal.axes.z);
}

// Advances to the plane that the whole solid is behind, and again from there. That is safe at every stage,
// and closes in as fast as Newton's method. The hit's share has kShareBits of fraction.
std::optional<Hit> HitOn(const Solid& solid, const Body& body, Vec3 step) {
  int64_t share = 0;
  Vec3 travel;
  for (int advances = 0;; ++advances) {
    const auto [gap, normal] = ClearanceOf(solid, body, travel);
    const Fixed closing = -normal.Measure(step - travel);
    if (closing <= std::max(gap + kSlop, Fixed())) return std::nullopt;
    if (gap <= kSlop || advances == kMaxAdvances) return Hit{travel, Fixed::FromRaw(share), normal, &solid};
    share += MulDiv((int64_t{1} << kShareBits) - share, gap.raw(), closing.raw());
    const auto part = [&](Fixed axis) { return Fixed::FromRaw(MulShift(axis.raw(), share, kShareBits)); };
    travel = {part(step.x), part(step.y), part(step.z)};
  }
}

// The step out of the obstacle that the body is deepest in.
Vec3 WayOut(const ObstacleIndex& obstacles, const Body& body) {
  std::optional<Clearance> deepest;
  obstacles.ForEachNear(Reach(body, {}), body.groups, [&](const Solid& solid) {
    const Clearance next = ClearanceOf(solid, body, {});
    if (next.gap < -2 * kSlop &&
        (!deepest || Key(next.gap, next.normal) < Key(deepest->gap, deepest->normal)))
      deepest = next;
  });
  return deepest ? deepest->normal * -deepest->gap : Vec3();
}

// `v` without its part into a surface, nor into the one before.
Vec3 Deflected(Vec3 v, const FineUnit& normal, const FineUnit& previous) {
  const Fixed inward = -normal.Measure(v);
  if (inward <= 0) return v;
  const Vec3 slid = v + normal * inward;
  if (previous.Measure(slid) >= -kLift) return slid;
  const FineUnit crease = FineUnit::Along(Cross(normal.axes, previous.axes));
  return crease * crease.Measure(v);
}

}  // namespace

std::optional<Hit> FirstHit(const ObstacleIndex& obstacles, const Body& body, Vec3 step) {
  std::optional<Hit> first;
  obstacles.ForEachNear(Reach(body, step), body.groups, [&](const Solid& solid) {
    const std::optional<Hit> hit = HitOn(solid, body, step);
    if (hit && (!first || Key(hit->share, hit->normal) < Key(first->share, first->normal))) first = hit;
  });
  if (first) first->share = Fixed::FromRaw(first->share.raw() >> (kShareBits - Fixed::kFractionBits));
  return first;
}

Vec3 Slide(const ObstacleIndex& obstacles, const Box& bounds, Body body, Vec3 step, Vec3& velocity) {
  body.position = bounds.Clamp(body.position);
  step = ClampLength(step, kMaxSweep);
  bool alone = true;
  obstacles.ForEachNear(Reach(body, step), body.groups, [&](const Solid&) { alone = false; });
  if (alone) return bounds.Clamp(body.position + step);

  // The way out is swept too, so that it leads through no other obstacle.
  step = ClampLength(step + WayOut(obstacles, body), kMaxSweep);
  FineUnit previous;
  for (int slides = 0; slides < kMaxSlides; ++slides) {
    // Clamping afterwards could move the body through a wall that meets the bounds.
    step = bounds.Clamp(body.position + step) - body.position;
    const std::optional<Hit> hit = FirstHit(obstacles, body, step);
    if (!hit) return body.position + step;
    body.position += hit->travel;
    velocity = Deflected(velocity, hit->normal, previous);
    step = Deflected(step - hit->travel, hit->normal, previous);
    if (WithinDistance(step, {}, kLift)) break;
    step += hit->normal * kLift + previous * kLift;
    previous = hit->normal;
  }
  return body.position;
}

}  // namespace tactus::internal
