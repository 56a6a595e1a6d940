// Casts a round body against obstacles. Results depend neither on the obstacles' order nor on distant ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <tuple>

#include "sim/systems/movement/obstacle_search.h"

namespace tactus::internal {

// The longest step of one cast, within which rounding stays far inside kSlop.
inline constexpr Fixed kMaxSweep = 1024;

// A body collides as if its radius were smaller by this, so that it fits a gap of exactly its width.
inline constexpr Fixed kGive = Fixed::Ratio(1, 2048);
// No body collides as less than this, so that rounding cannot carry a point through a wall of no thickness,
// nor between two tiles.
inline constexpr Fixed kPointRadius = Fixed::Ratio(1, 256);
// How far into a surface a step may end.
inline constexpr Fixed kSlop = kGive / 2;
// A body touches a surface that is no further than this.
inline constexpr Fixed kTouching = kGive / 4;

// The bits of fraction in a fine share of a step.
inline constexpr int kShareBits = collision::kUnitBits;
inline constexpr int64_t kWholeShare = int64_t{1} << kShareBits;

struct Body {
  // The radius with which it collides.
  Fixed hull() const { return std::max(radius - kGive, kPointRadius); }

  Vec3 position;
  // 0 to kMaxObstacleSize.
  Fixed radius;
  uint16_t groups;
};

struct Hit {
  // The part of the step before it, and that as a share of the whole.
  Vec3 travel;
  Fixed share;
  FineUnit normal;
  const Solid* solid;
  // The share again, of kWholeShare.
  int64_t fine_share;
};

// The ball that is cast, and how exactly it meets a surface.
struct Probe {
  // The one for a body under the newest rules.
  static Probe Of(const Body& body) { return {body.position, body.hull(), kSlop, kTouching / 2}; }

  // The box in which it can touch something during a step.
  Box Reach(Vec3 step) const;
  // Where it meets one solid during a step. One that it already touches blocks only inward steps.
  std::optional<Hit> HitOn(const Solid& solid, Vec3 step) const;

  Vec3 position;
  Fixed radius;
  // A step that ends no deeper than this is no hit.
  Fixed slop;
  // A hit is no further from its surface than this.
  Fixed precision;
};

// Orders measures along normals, and settles a tie without regard to which came first.
inline auto SortKey(Fixed measure, const FineUnit& normal) {
  return std::tuple(measure, normal.axes.x, normal.axes.y, normal.axes.z);
}

// Replaces `first` with `hit` if that comes earlier.
void KeepEarlier(std::optional<Hit>& first, const std::optional<Hit>& hit);

// The earliest of what hit_on(solid) gives for the solids along a step of up to kMaxSweep. That must be the
// HitOn of `probe`, or of a narrower one.
template <class HitOn>
std::optional<Hit> EarliestHit(ObstacleSearch& obstacles, const Probe& probe, uint16_t groups, Vec3 step,
                               HitOn hit_on) {
  std::optional<Hit> first;
  const auto meet = [&](const Solid& solid) {
    const std::optional<Hit> hit = hit_on(solid);
    // A hit takes a few advances, where most misses take one.
    if (hit) obstacles.CountMeasurements(2);
    KeepEarlier(first, hit);
  };
  // The box around the whole step is quicker to search, as long as it cannot hold many obstacles in vain.
  constexpr size_t kFewObstacles = 32;
  if (obstacles.index().size() <= kFewObstacles || WithinDistance(step, {}, probe.radius + 8)) {
    obstacles.ForEachNear(probe.Reach(step), groups, meet);
    return first;
  }
  // Each advance of HitOn cuts the gap times its slope to a quarter or less. So a hit that ran out of
  // advances is within 1/4096 of the step's length from its solid, and this margin loses none.
  const Fixed margin = (Abs(step.x) + Abs(step.y) + Abs(step.z)) / 4096 + Fixed::Ratio(1, 64);
  obstacles.ForEachAlong(probe.position, step, probe.radius + margin, groups, [&](const Solid& solid) {
    meet(solid);
    return static_cast<int32_t>(first ? first->fine_share : kWholeShare);
  });
  return first;
}

// The part of `step` for a share of kWholeShare.
Vec3 ShareOf(Vec3 step, int64_t fine_share);

// The first obstacle in the way of a step of up to kMaxSweep, under the rules of the obstacles' world. One
// that the body already touches blocks only inward steps.
std::optional<Hit> FirstHit(ObstacleSearch& obstacles, const Body& body, Vec3 step);

}  // namespace tactus::internal
