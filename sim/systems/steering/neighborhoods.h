#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/world_options.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/neighbor_pass.h"

namespace tactus::internal {

// What each flocking agent sees around it in this tick. It keeps only memory from one tick to the next.
template <int kDimensions>
class Neighborhoods {
 public:
  // `count` is the number of agents in the runs that flock, and is not 0.
  void Compute(std::span<const AgentRun> runs, uint32_t count, const WorldOptions& options);

  // By AgentRun::first_index and on.
  const NeighborSums<kDimensions>& SumsOf(uint32_t index) const { return sums_[grid_.ranks()[index]]; }
  // A lane unit is 2^shift raw units. The largest range, and the largest speed, set them.
  int position_shift() const { return position_shift_; }
  int velocity_shift() const { return velocity_shift_; }

  Reach ReachOf(const AgentRun& run, uint32_t i) const {
    const auto squared = [&](Fixed range) {
      const auto lane = static_cast<int32_t>(range.raw() >> position_shift_);
      return lane * lane;
    };
    return {squared(run.Range(i)), squared(run.PushRange(i))};
  }

 private:
  void SortIntoCells(std::span<const AgentRun> runs, uint32_t count);
  void FillLanes(const AgentRun& run);
  void ListJobs();

  SpatialGrid grid_;
  int position_shift_ = 0;
  int velocity_shift_ = 0;
  NeighborLanes lanes_;
  std::vector<CellJob> jobs_;
  std::vector<NeighborSums<kDimensions>> sums_;
};

}  // namespace tactus::internal
