// The second stage of steering: what each agent that flocks sees around it.
#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/world_options.h"
#include "sim/systems/steering/agents.h"
#include "sim/systems/steering/flock_rules.h"
#include "sim/systems/steering/neighbor_pass.h"

namespace tactus::internal {

// It keeps only memory from one tick to the next. A `run` is an index in the agents' runs.
class Flocking {
 public:
  void Compute(std::span<const AgentRun> runs, const WorldState& state, const WorldOptions& options);

  // By rank.
  template <int kDimensions>
  const NeighborSums<kDimensions>* sums() const {
    return std::get<kDimensions - 2>(sums_).data();
  }
  // For a run that flocks, by row. Those of later runs follow.
  std::span<const uint32_t> RanksOf(size_t run) const {
    return lanes_.grid.ranks().subspan(surveys_[run].base);
  }
  // By row too, but a uniform run has only its first row's.
  const FlockGains* GainsOf(size_t run) const { return &gains_[surveys_[run].first_sight]; }
  bool IsUniform(size_t run) const { return surveys_[run].uniform; }
  // A lane's unit of velocity is 2^shift raw units.
  int velocity_shift() const { return velocity_shift_; }

  Neighborhood NeighborsOf(size_t run, uint32_t row) const;
  Fixed CrowdingOf(size_t run, uint32_t row) const;
  // Calls fn for each agent that this one looked at, itself included, with its index among those that flock.
  void ForEachCandidate(size_t run, uint32_t row, FunctionRef<void(uint32_t)> fn) const;

 private:
  struct Survey {
    BoundingBox bounds;
    Fixed range;
    Fixed speed;
    bool uniform = true;
    // Of the run's first agent among those that flock, and among the sights and gains.
    uint32_t base = 0;
    uint32_t first_sight = 0;
  };
  // One agent's lanes, on their way into the grid's order.
  template <int kDimensions>
  struct Packed {
    std::array<int16_t, kDimensions> position;
    std::array<int16_t, kDimensions> velocity;
    uint32_t sight_index;
    uint16_t groups;
  };

  template <int kDimensions>
  void ComputeIn(const WorldOptions& options);
  template <int kDimensions>
  void SurveyRun(size_t run);
  template <int kDimensions>
  void SortIntoCells(const Survey& all, uint32_t count);
  template <int kDimensions>
  void Pack(size_t run);
  template <int kDimensions>
  void Unpack(size_t begin, size_t end);
  template <int kDimensions>
  Neighborhood NeighborsIn(size_t run, uint32_t row) const;

  std::span<const AgentRun> runs_;
  bool flat_ = true;
  // The longest range, and the highest MaxSpeed, set these.
  int position_shift_ = 0;
  int velocity_shift_ = 0;
  std::vector<Survey> surveys_;
  std::vector<FlockGains> gains_;
  NeighborLanes lanes_;
  // The inverse of the grid's ranks.
  std::vector<uint32_t> by_rank_;
  std::tuple<std::vector<Packed<2>>, std::vector<Packed<3>>> packed_;
  std::tuple<std::vector<NeighborSums<2>>, std::vector<NeighborSums<3>>> sums_;
};

}  // namespace tactus::internal
