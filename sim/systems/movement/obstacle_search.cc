#include "sim/systems/movement/obstacle_search.h"

#include "sim/math/spatial_grid.h"

namespace tactus::internal {

void ObstacleSearch::ForEachAlong(Vec3 from, Vec3 step, Fixed radius, uint16_t groups,
                                  FunctionRef<int32_t(const Solid&)> fn) {
  constexpr int64_t kStepsPerBox = 2;
  if (meter_.stopped()) return;
  int64_t steps = 0;
  for (const ObstacleIndex::Layer& layer : layers_) {
    const int64_t boxes =
        layer.set(merged_).ForEachAlong(Grown({from, from}, radius), step, groups, [&](const Solid& solid) {
          steps += StepsFor(solid);
          return fn(solid);
        });
    steps += kStepsPerBox * boxes;
  }
  meter_.Count(steps);
}

}  // namespace tactus::internal
