// The inner loop of flocking: for each agent, sums over the agents near it.
//
// It works in 32-bit lanes relative to the agent. Coordinates wrap, so differences between near
// agents are right anywhere in the world, and the limits below keep every sum inside 31 bits. All
// sums are of integers, so their order cannot change them: any vector width gives the same bits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/math/spatial_grid.h"

namespace tactus::internal {

// A range has at most this many bits in lane units. An offset to an adjacent cell has one more.
inline constexpr int kRangeBits = 13;
inline constexpr int kVelocityBits = 20;
// Of the weight with which a neighbour pushes.
inline constexpr int kPushBits = 8;
// An agent looks at this many others, at most, in each row of three cells: 3 rows in 2D and 9 in 3D.
inline constexpr uint32_t kMaxRowCandidates = 96;
// The lane arrays have this many readable items past their end.
inline constexpr size_t kLanePadding = 16;

static_assert((9 * uint64_t{kMaxRowCandidates} << (kRangeBits + kPushBits)) < (uint64_t{1} << 31));
static_assert((9 * uint64_t{kMaxRowCandidates} << kVelocityBits) < (uint64_t{1} << 31));

struct Reach {
  int32_t range_squared = 0;
  // At most range_squared.
  int32_t push_range_squared = 0;
};

// How far to shift (push_range_squared - distance squared) for it to fit kPushBits.
inline int PushShift(int32_t push_range_squared) {
  return std::max(static_cast<int>(std::bit_width(static_cast<uint32_t>(push_range_squared))) - kPushBits, 0);
}

// The agents of one cell, and the rows of cells around it.
struct CellJob {
  SpatialGrid::Range agents;
  uint32_t first_row;
  uint32_t end_row;
};

// All by rank in the grid. A world of 2 dimensions leaves the z arrays empty.
struct NeighborLanes {
  std::array<std::vector<int32_t>, 3> position;
  std::array<std::vector<int32_t>, 3> velocity;
  std::vector<Reach> reach;
  std::vector<SpatialGrid::Range> rows;
};

// Over the agents within range, the agent itself included.
template <int kDimensions>
struct NeighborSums {
  // Of neighbour minus agent.
  std::array<int32_t, kDimensions> offset;
  std::array<int32_t, kDimensions> velocity;
  // Of offset times weight.
  std::array<int32_t, kDimensions> push;
  int32_t count;
  // Makes a whole number of vectors.
  std::array<int32_t, kDimensions - 1> unused;
};

// The part of a row that an agent looks at. In a crowded row it is a window that starts at a
// different place for each agent, so that the crowd as a whole is pulled no way in particular.
inline SpatialGrid::Range Candidates(SpatialGrid::Range row, uint32_t agent) {
  if (row.end - row.begin <= kMaxRowCandidates) [[likely]]
    return row;
  const uint32_t scrambled = agent * 0x9e3779b1u;
  const auto begin =
      row.begin +
      static_cast<uint32_t>(uint64_t{scrambled} * (row.end - row.begin - kMaxRowCandidates + 1) >> 32);
  return {begin, begin + kMaxRowCandidates};
}

// Each fills `sums`, by rank, for the agents of the jobs.
template <int kDimensions>
void SumNeighborsPlain(const NeighborLanes& lanes, std::span<const CellJob> jobs,
                       NeighborSums<kDimensions>* sums);
// With the best instruction set that the machine has. Built with TACTUS_NO_SIMD, it is the plain one.
void SumNeighborsSimd(const NeighborLanes& lanes, std::span<const CellJob> jobs, NeighborSums<2>* sums);
void SumNeighborsSimd(const NeighborLanes& lanes, std::span<const CellJob> jobs, NeighborSums<3>* sums);

}  // namespace tactus::internal
