// The inner loop of flocking: for each agent, sums over the agents that it sees.
//
// It works in 16-bit lanes, with sums in 32 bits. Coordinates wrap, so differences between near agents are
// right anywhere in the world. All sums are of integers, so any vector width gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/math/spatial_grid.h"

namespace tactus::internal {

// In lane units a range is at most 2^kRangeBits. So is a cell, and an offset to an adjacent cell fits a lane.
inline constexpr int kRangeBits = 14;
inline constexpr int kVelocityBits = 15;
// Of the weight with which a neighbour pushes, before its core is added.
inline constexpr int kPushBits = 8;
// Within half the range a push steepens, so that a crowd under pressure does not collapse into pairs. At the
// centre it has kPeakPush times the weight that it would have had.
inline constexpr int kCoreShift = 4;
inline constexpr int kPeakPush = 1 + (1 << kCoreShift) / 4;
// An agent looks at this many others, at most, in the 9 or 27 cells around it.
inline constexpr uint32_t kMaxCandidates = 256;
// The lane arrays have this many readable items past their end.
inline constexpr size_t kLanePadding = 16;
inline constexpr int16_t kAllRound = INT16_MIN;

// Offset times weight is at most 1.25 * range * 2^kPushBits.
static_assert((uint64_t{kMaxCandidates} << (kRangeBits + kPushBits)) * 5 / 4 < (uint64_t{1} << 31));

// How one behaviour sees. Squares have lost their low 16 bits.
struct Sense {
  // Offsets are shifted left by this much, so that a short range keeps its precision.
  int16_t zoom = 0;
  int16_t range_squared = 0;
  // The cosine of half the field of view times its own size, with 15 bits of fraction.
  int16_t cone = kAllRound;
  uint16_t groups = 0xFFFF;

  friend bool operator==(const Sense&, const Sense&) = default;
};

struct Sight {
  Sense separation;
  Sense alignment;
  Sense cohesion;
  // Makes separation's range_squared fit kPushBits.
  int16_t push_shift = 0;
  // There is no zoom, cone or filter, and alignment sees what cohesion does, so one pass serves all three.
  bool simple = false;
};

// Each includes the agent itself, if it passes the filter.
template <int kDimensions>
struct NeighborSums {
  static constexpr int kCountBits = 10;

  // Of neighbour minus agent, for cohesion.
  std::array<int32_t, kDimensions> offset;
  // For alignment.
  std::array<int32_t, kDimensions> velocity;
  // Of offset times weight, and of weight, for separation.
  std::array<int32_t, kDimensions> push;
  int32_t pressure;
  // The three below. In 3 dimensions the second item only makes a whole number of vectors.
  std::array<int32_t, kDimensions - 1> counts;

  int32_t cohesion_count() const { return counts[0] % (1 << kCountBits); }
  int32_t alignment_count() const { return (counts[0] >> kCountBits) % (1 << kCountBits); }
  // How many are too near for separation to tell which way they lie.
  int32_t overlaps() const { return counts[0] >> (2 * kCountBits); }
};

struct OccupiedCell {
  SpatialGrid::Cell cell;
  SpatialGrid::Range agents;
};

// The agents that flock, by rank in the grid. A world of 2 dimensions leaves the z arrays empty.
struct NeighborLanes {
  std::array<std::vector<int16_t>, 3> position;
  std::array<std::vector<int16_t>, 3> velocity;
  std::vector<int16_t> groups;
  std::vector<uint32_t> sight_index;

  std::vector<Sight> sights;
  SpatialGrid grid;
  // In the grid's order.
  std::vector<OccupiedCell> cells;
  // Changes which agents of a crowd are looked at.
  uint32_t phase = 0;
};

// The way that an agent looks, with 15 bits of fraction. It is zero for one at rest, which sees all round.
std::array<int16_t, 3> ForwardOf(const NeighborLanes& lanes, uint32_t rank);

// Each fills `sums`, by rank, for the agents with these ranks.
template <int kDimensions>
void SumNeighborsPlain(const NeighborLanes& lanes, SpatialGrid::Range ranks, NeighborSums<kDimensions>* sums);
// With the best instruction set that the machine has. Built with TACTUS_NO_SIMD, it is the plain one.
void SumNeighborsSimd(const NeighborLanes& lanes, SpatialGrid::Range ranks, NeighborSums<2>* sums);
void SumNeighborsSimd(const NeighborLanes& lanes, SpatialGrid::Range ranks, NeighborSums<3>* sums);

}  // namespace tactus::internal
