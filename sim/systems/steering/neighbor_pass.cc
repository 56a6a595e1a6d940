// The plain reference, which defines the result.
#include "sim/systems/steering/neighbor_pass.h"

#include <algorithm>
#include <cstdlib>

#include "sim/systems/steering/cell_walk.h"

namespace tactus::internal {
namespace {

int32_t HighHalf(int32_t a, int32_t b) { return a * b >> 16; }

// One agent, which looks at others one by one.
template <int kDimensions>
class Viewer {
 public:
  using Sums = NeighborSums<kDimensions>;

  Viewer(const NeighborLanes& lanes, uint32_t rank)
      : lanes_(lanes), rank_(rank), sight_(lanes.sights[lanes.sight_index[rank]]) {
    if (!sight_.simple) forward_ = ForwardOf(lanes, rank);
  }

  void LookAt(uint32_t other) {
    if (Sees(sight_.cohesion, other)) {
      for (int axis = 0; axis < kDimensions; ++axis) sums_.offset[axis] += offset_[axis];
      sums_.counts[0] += 1;
    }
    if (Sees(sight_.alignment, other)) {
      for (int axis = 0; axis < kDimensions; ++axis) sums_.velocity[axis] += lanes_.velocity[axis][other];
      sums_.counts[0] += 1 << Sums::kCountBits;
    }
    if (Sees(sight_.separation, other)) {
      const int32_t range_squared = sight_.separation.range_squared;
      const int32_t core = std::max(range_squared / 4 - squared_, 0) << kCoreShift;
      const int32_t weight = (range_squared - squared_ + core) >> sight_.push_shift;
      for (int axis = 0; axis < kDimensions; ++axis) sums_.push[axis] += offset_[axis] * weight;
      sums_.pressure += weight;
      if (squared_ == 0) sums_.counts[0] += 1 << (2 * Sums::kCountBits);
    }
  }

  const Sums& sums() const { return sums_; }

 private:
  // Also sets offset_ and squared_.
  bool Sees(const Sense& sense, uint32_t other) {
    const int32_t limit = INT16_MAX >> sense.zoom;
    int32_t squared = 0;
    for (int axis = 0; axis < kDimensions; ++axis) {
      const int32_t offset =
          static_cast<int16_t>(lanes_.position[axis][other] - lanes_.position[axis][rank_]);
      offset_[axis] = std::clamp(offset, -limit, limit) << sense.zoom;
      squared += HighHalf(offset_[axis], offset_[axis]);
    }
    squared_ = squared;
    if (squared >= sense.range_squared || (lanes_.groups[other] & sense.groups) == 0) return false;
    if (sense.cone == kAllRound || forward_ == std::array<int16_t, 3>{}) return true;
    // ahead >= cosine * distance, with both sides squared but keeping their signs.
    int32_t ahead = 0;
    for (int axis = 0; axis < kDimensions; ++axis) ahead += 2 * HighHalf(offset_[axis], forward_[axis]);
    return squared == 0 || HighHalf(ahead, std::abs(ahead)) >= HighHalf(2 * squared, sense.cone);
  }

  const NeighborLanes& lanes_;
  uint32_t rank_;
  Sight sight_;
  std::array<int16_t, 3> forward_{};
  std::array<int32_t, kDimensions> offset_{};
  int32_t squared_ = 0;
  Sums sums_{};
};

}  // namespace

std::array<int16_t, 3> ForwardOf(const NeighborLanes& lanes, uint32_t rank) {
  const int64_t x = lanes.velocity[0][rank];
  const int64_t y = lanes.velocity[1][rank];
  const int64_t z = lanes.velocity[2].empty() ? 0 : lanes.velocity[2][rank];
  // With 15 bits of fraction, and rounded up so that no axis reaches 1.
  const uint64_t speed = NearestRoot(static_cast<uint64_t>(x * x + y * y + z * z) << 30) + 1;
  const auto scale = static_cast<int64_t>((uint64_t{INT16_MAX} << 45) / speed);
  const auto scaled = [&](int64_t axis) { return static_cast<int16_t>(axis * scale >> 30); };
  return {scaled(x), scaled(y), scaled(z)};
}

template <int kDimensions>
void SumNeighborsPlain(const NeighborLanes& lanes, SpatialGrid::Range ranks,
                       NeighborSums<kDimensions>* sums) {
  for (CellWalk<kDimensions> walk(lanes, ranks); walk.Next();) {
    for (uint32_t rank = walk.agents().begin; rank < walk.agents().end; ++rank) {
      Viewer<kDimensions> viewer(lanes, rank);
      walk.ForEachCandidate([&](uint32_t other) { viewer.LookAt(other); });
      sums[rank] = viewer.sums();
    }
  }
}

template void SumNeighborsPlain(const NeighborLanes&, SpatialGrid::Range, NeighborSums<2>*);
template void SumNeighborsPlain(const NeighborLanes&, SpatialGrid::Range, NeighborSums<3>*);

}  // namespace tactus::internal
