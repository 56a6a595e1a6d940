#pragma once

#include <cstdint>
#include <span>

#include "sim/base/function_ref.h"
#include "sim/systems/movement/obstacle_index.h"
#include "sim/systems/movement/work_budget.h"

namespace tactus::internal {

// The queries that one entity makes of the obstacles for one purpose, such as its move or its detour. They
// count against the index's budget, and find nothing once that is exhausted: the world is then about to fail.
//
// Each query finds only solids that block one of `groups`. No result may depend on their order, since a
// client that predicts knows only some of them.
class ObstacleSearch {
 public:
  // The steps that are counted for each solid found, which pay for measuring the distance to it once.
  static constexpr int64_t kStepsPerSolid = 24;

  explicit ObstacleSearch(const ObstacleIndex& index) : ObstacleSearch(index, false, true) {}
  // A search that finds a row or block of tiles as one box.
  static ObstacleSearch OfMergedTiles(const ObstacleIndex& index) { return {index, true, true}; }
  // One that finds no colliders.
  static ObstacleSearch OfObstaclesAlone(const ObstacleIndex& index) { return {index, false, false}; }

  const ObstacleIndex& index() const { return index_; }
  int64_t steps() const { return meter_.steps(); }
  // Counts further work on a solid, as a multiple of measuring the distance to it.
  void CountMeasurements(int64_t count) { meter_.Count(count * kStepsPerSolid); }

  // Whether any solid's bounds touch `box`.
  bool AnyNear(const Box& box, uint16_t groups) {
    return FindNear(merged_, box, groups, [](const Solid&) { return true; });
  }
  // Calls fn for each solid whose bounds touch `box`.
  template <class Fn>
  void ForEachNear(const Box& box, uint16_t groups, Fn fn) {
    FindNear(merged_, box, groups, [&](const Solid& solid) {
      fn(solid);
      return false;
    });
  }
  // The same, with a row or block of tiles as one box.
  template <class Fn>
  void ForEachMergedNear(const Box& box, uint16_t groups, Fn fn) {
    FindNear(index_.has_merged_tiles(), box, groups, [&](const Solid& solid) {
      fn(solid);
      return false;
    });
  }
  // Calls fn for at least each solid whose bounds, grown by `radius`, touch the segment of `step` from
  // `from`, roughly the nearest first. fn returns the fraction of the step that still matters, up to
  // collision::kUnitOne, and solids beyond that can be left out.
  void ForEachAlong(Vec3 from, Vec3 step, Fixed radius, uint16_t groups,
                    FunctionRef<int32_t(const Solid&)> fn);

 private:
  ObstacleSearch(const ObstacleIndex& index, bool merged, bool with_colliders)
      : index_(index),
        layers_(index.layers(with_colliders)),
        merged_(merged && index.has_merged_tiles()),
        meter_(index.budget()) {}

  static int64_t StepsFor(const Solid& solid) {
    return solid.is_hull() ? 4 * kStepsPerSolid : kStepsPerSolid;
  }

  // As ForEachNear, until fn returns true. Returns whether it did.
  template <class Fn>
  bool FindNear(bool merged, const Box& box, uint16_t groups, Fn fn);

  const ObstacleIndex& index_;
  std::span<const ObstacleIndex::Layer> layers_;
  bool merged_;
  WorkMeter meter_;
};

template <class Fn>
bool ObstacleSearch::FindNear(bool merged, const Box& box, uint16_t groups, Fn fn) {
  if (meter_.stopped()) return false;
  int64_t steps = 0;
  bool found = false;
  for (size_t layer = 0; layer < layers_.size() && !found; ++layer) {
    const int64_t boxes = layers_[layer].set(merged).FindTouching(box, groups, [&](const Solid& solid) {
      steps += StepsFor(solid);
      found = fn(solid);
      return found;
    });
    steps += boxes;
  }
  meter_.Count(steps);
  return found;
}

}  // namespace tactus::internal
