// The plain reference, which defines the result.
#include "sim/systems/steering/neighbor_pass.h"

namespace tactus::internal {
namespace {

template <int kDimensions>
void AddNeighbor(const NeighborLanes& lanes, uint32_t agent, uint32_t other,
                 NeighborSums<kDimensions>& sums) {
  std::array<int32_t, kDimensions> offset;
  int32_t squared = 0;
  for (int axis = 0; axis < kDimensions; ++axis) {
    const std::vector<int32_t>& position = lanes.position[axis];
    offset[axis] =
        static_cast<int32_t>(static_cast<uint32_t>(position[other]) - static_cast<uint32_t>(position[agent]));
    squared += offset[axis] * offset[axis];
  }
  const Reach reach = lanes.reach[agent];
  if (squared >= reach.range_squared) return;
  const int32_t weight =
      std::max(reach.push_range_squared - squared, 0) >> PushShift(reach.push_range_squared);
  for (int axis = 0; axis < kDimensions; ++axis) {
    sums.offset[axis] += offset[axis];
    sums.velocity[axis] += lanes.velocity[axis][other];
    sums.push[axis] += offset[axis] * weight;
  }
  ++sums.count;
}

}  // namespace

template <int kDimensions>
void SumNeighborsPlain(const NeighborLanes& lanes, std::span<const CellJob> jobs,
                       NeighborSums<kDimensions>* sums) {
  for (const CellJob& job : jobs) {
    for (uint32_t agent = job.agents.begin; agent < job.agents.end; ++agent) {
      NeighborSums<kDimensions> total{};
      for (uint32_t row = job.first_row; row < job.end_row; ++row) {
        const auto [begin, end] = Candidates(lanes.rows[row], agent);
        for (uint32_t other = begin; other < end; ++other) AddNeighbor(lanes, agent, other, total);
      }
      sums[agent] = total;
    }
  }
}

template void SumNeighborsPlain(const NeighborLanes&, std::span<const CellJob>, NeighborSums<2>*);
template void SumNeighborsPlain(const NeighborLanes&, std::span<const CellJob>, NeighborSums<3>*);

}  // namespace tactus::internal
