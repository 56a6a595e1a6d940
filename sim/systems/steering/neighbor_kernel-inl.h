// The vector form of neighbor_pass.cc. Highway includes it once for each instruction set.
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "hwy/highway.h"
#include "sim/systems/steering/cell_walk.h"
#include "sim/systems/steering/neighbor_pass.h"

HWY_BEFORE_NAMESPACE();
namespace tactus::internal::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <int kDimensions>
HWY_INLINE void SumCells(const NeighborLanes& lanes, SpatialGrid::Range ranks,
                         NeighborSums<kDimensions>* sums) {
  SumNeighborsPlain(lanes, ranks, sums);
}

#else

namespace hn = hwy::HWY_NAMESPACE;

// An agent has about 43 candidates, so wider vectors would be mostly empty.
using Tag = hn::CappedTag<int16_t, 16>;
using SumTag = hn::RepartitionToWide<Tag>;
using Lanes = hn::Vec<Tag>;
using SumLanes = hn::Vec<SumTag>;
constexpr uint32_t kWidth = hn::MaxLanes(Tag());
// Each of 9 rows can end in a short one.
constexpr uint32_t kMaxSegments = kMaxCandidates / kWidth + 9;

#define TACTUS_EACH_AXIS HWY_UNROLL(3) for (int axis = 0; axis < kDimensions; ++axis)

// Lanes to load together. Those past `count` belong to other rows.
struct Segment {
  uint32_t first;
  uint32_t count;
};

// A cell's candidates as one list of segments, so that its agents share one loop of a predictable length.
template <int kDimensions>
class Candidates {
 public:
  HWY_INLINE void Collect(const NeighborLanes& lanes, const CellWalk<kDimensions>& walk) {
    size_ = 0;
    if (HWY_UNLIKELY(walk.total() > kMaxCandidates)) return Sample(lanes, walk);
    TACTUS_EACH_AXIS position[axis] = lanes.position[axis].data(),
                     velocity[axis] = lanes.velocity[axis].data();
    groups = lanes.groups.data();
    for (const SpatialGrid::Range row : walk.rows()) Add(row);
  }

  std::span<const Segment> segments() const { return {segments_, size_}; }

  const int16_t* position[kDimensions];
  const int16_t* velocity[kDimensions];
  const int16_t* groups;

 private:
  HWY_INLINE void Add(SpatialGrid::Range row) {
    const uint32_t size = row.end - row.begin;
    Segment* next = &segments_[size_];
    // Two at a time, since one too many costs less than a mispredicted branch.
    for (uint32_t done = 0; done < size; done += 2 * kWidth) {
      *next++ = {row.begin + done, std::min(size - done, kWidth)};
      *next++ = {row.begin + done + kWidth, std::min(size - done - kWidth, kWidth)};
    }
    size_ += (size + kWidth - 1) / kWidth;
  }

  HWY_INLINE void Sample(const NeighborLanes& lanes, const CellWalk<kDimensions>& walk) {
    uint32_t size = 0;
    walk.ForEachCandidate([&](uint32_t rank) {
      TACTUS_EACH_AXIS {
        sample_[axis][size] = lanes.position[axis][rank];
        sample_[kDimensions + axis][size] = lanes.velocity[axis][rank];
      }
      sample_[2 * kDimensions][size++] = lanes.groups[rank];
    });
    TACTUS_EACH_AXIS position[axis] = sample_[axis], velocity[axis] = sample_[kDimensions + axis];
    groups = sample_[2 * kDimensions];
    Add({0, size});
  }

  Segment segments_[kMaxSegments + 1];
  size_t size_;
  alignas(32) int16_t sample_[2 * kDimensions + 1][kMaxCandidates];
};

// As a squared distance, it is out of every range in the lanes past a segment's end, and 0 in the others.
HWY_INLINE Lanes PastTheEnd(Segment segment) {
  alignas(64) static constexpr auto kRamp = [] {
    std::array<int16_t, 2 * kWidth> ramp{};
    std::fill(ramp.begin() + kWidth, ramp.end(), INT16_MAX);
    return ramp;
  }();
  return hn::LoadU(Tag(), kRamp.data() + kWidth - segment.count);
}

// Adds a * b, with each pair of lanes in one wide lane.
HWY_INLINE void Accumulate(SumLanes& sum, Lanes a, Lanes b) {
  sum = hn::Add(sum, hn::WidenMulPairwiseAdd(SumTag(), a, b));
}

// Adds the lanes of `a` where `mask` is -1.
HWY_INLINE void AccumulateWhere(SumLanes& sum, Lanes a, Lanes mask) {
  sum = hn::Sub(sum, hn::WidenMulPairwiseAdd(SumTag(), a, mask));
}

HWY_INLINE SumLanes Widened(Lanes a, int16_t factor) {
  return hn::WidenMulPairwiseAdd(SumTag(), a, hn::Set(Tag(), factor));
}

// a - b, or 0 if that is less. Neither is negative.
HWY_INLINE Lanes Excess(Lanes a, Lanes b) {
  const hn::RebindToUnsigned<Tag> tag;
  return hn::BitCast(Tag(), hn::SaturatedSub(hn::BitCast(tag, a), hn::BitCast(tag, b)));
}

// Stores the sum of each of four vectors' lanes.
template <class D>
HWY_INLINE void StoreSums(D tag, SumLanes a, SumLanes b, SumLanes c, SumLanes d, int32_t* sums) {
  const hn::Repartition<int64_t, D> wide;
  const auto ab = hn::BitCast(wide, hn::Add(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)));
  const auto cd = hn::BitCast(wide, hn::Add(hn::InterleaveLower(tag, c, d), hn::InterleaveUpper(tag, c, d)));
  const auto blocks = hn::Add(hn::BitCast(tag, hn::InterleaveLower(wide, ab, cd)),
                              hn::BitCast(tag, hn::InterleaveUpper(wide, ab, cd)));
  if constexpr (hn::MaxLanes(D()) == 4) {
    hn::StoreU(blocks, tag, sums);
  } else {
    const hn::Half<D> half;
    hn::StoreU(hn::Add(hn::LowerHalf(half, blocks), hn::UpperHalf(half, blocks)), half, sums);
  }
}

// One agent's sums, still spread over lanes. Masks are -1 where true, so the counts run downwards.
template <int kDimensions>
class Viewer {
 public:
  HWY_INLINE Viewer(const NeighborLanes& lanes, uint32_t rank, const Candidates<kDimensions>& candidates)
      : candidates_(candidates) {
    TACTUS_EACH_AXIS {
      own_[axis] = hn::Set(Tag(), lanes.position[axis][rank]);
      offset_sum_[axis] = velocity_sum_[axis] = push_sum_[axis] = hn::Zero(SumTag());
    }
    cohesion_count_ = alignment_count_ = overlaps_ = pressure_ = hn::Zero(Tag());
  }

  HWY_INLINE void LookOnce(const Sight& sight) {
    const Lanes range_squared = hn::Set(Tag(), sight.cohesion.range_squared);
    for (const Segment at : candidates_.segments()) {
      Lanes offset[kDimensions];
      TACTUS_EACH_AXIS offset[axis] = OffsetAt(axis, at);
      const Lanes squared = Squared(offset, at);
      const Lanes seen = hn::VecFromMask(Tag(), hn::Lt(squared, range_squared));
      AddOffsets(offset, seen);
      AddVelocities(at, seen);
      AddPushes(sight, offset, squared);
    }
    alignment_count_ = cohesion_count_;
  }

  HWY_INLINE void LookForEach(const Sight& sight, const std::array<int16_t, 3>& forward) {
    Lanes offset[kDimensions];
    Lanes squared;
    const bool shared = sight.alignment == sight.cohesion;
    for (const Segment at : candidates_.segments()) {
      const Lanes seen = See(sight.cohesion, forward, at, offset, squared);
      AddOffsets(offset, seen);
      const Lanes aligned = shared ? seen : See(sight.alignment, forward, at, offset, squared);
      AddVelocities(at, aligned);
      alignment_count_ = hn::Add(alignment_count_, aligned);
    }
    for (const Segment at : candidates_.segments()) {
      const Lanes seen = See(sight.separation, forward, at, offset, squared);
      AddPushes(sight, offset, hn::Or(squared, hn::AndNot(seen, hn::Set(Tag(), INT16_MAX))));
    }
  }

  HWY_INLINE void Store(bool separates, NeighborSums<kDimensions>& out) const {
    constexpr int kBits = NeighborSums<kDimensions>::kCountBits;
    const SumTag tag;
    const SumLanes counts =
        hn::Add(hn::Add(Widened(cohesion_count_, -1), Widened(alignment_count_, -(1 << kBits))),
                hn::ShiftLeft<kBits>(Widened(overlaps_, separates ? -(1 << kBits) : 0)));
    const SumLanes pressure =
        hn::BitCast(tag, hn::SumsOf2(hn::BitCast(hn::RebindToUnsigned<Tag>(), pressure_)));
    const auto& o = offset_sum_;
    const auto& v = velocity_sum_;
    const auto& p = push_sum_;
    std::array<int32_t, 4 * kDimensions> sums;
    if constexpr (kDimensions == 2) {
      StoreSums(tag, o[0], o[1], v[0], v[1], &sums[0]);
      StoreSums(tag, p[0], p[1], pressure, counts, &sums[4]);
    } else {
      StoreSums(tag, o[0], o[1], o[2], v[0], &sums[0]);
      StoreSums(tag, v[1], v[2], p[0], p[1], &sums[4]);
      StoreSums(tag, p[2], pressure, counts, hn::Zero(tag), &sums[8]);
    }
    out = std::bit_cast<NeighborSums<kDimensions> >(sums);
  }

 private:
  HWY_INLINE Lanes OffsetAt(int axis, Segment at) const {
    return hn::Sub(hn::LoadU(Tag(), &candidates_.position[axis][at.first]), own_[axis]);
  }

  static HWY_INLINE Lanes Squared(const Lanes (&offset)[kDimensions], Segment at) {
    Lanes squared = hn::MulHigh(offset[0], offset[0]);
    TACTUS_EACH_AXIS {
      if (axis > 0) squared = hn::SaturatedAdd(squared, hn::MulHigh(offset[axis], offset[axis]));
    }
    return hn::Or(squared, PastTheEnd(at));
  }

  HWY_INLINE Lanes See(const Sense& sense, const std::array<int16_t, 3>& forward, Segment at,
                       Lanes (&offset)[kDimensions], Lanes& squared) const {
    const Tag tag;
    const Lanes limit = hn::Set(tag, static_cast<int16_t>(INT16_MAX >> sense.zoom));
    TACTUS_EACH_AXIS {
      offset[axis] = hn::ShiftLeftSame(hn::Clamp(OffsetAt(axis, at), hn::Neg(limit), limit), sense.zoom);
    }
    squared = Squared(offset, at);
    const Lanes groups = hn::And(hn::LoadU(tag, &candidates_.groups[at.first]),
                                 hn::Set(tag, static_cast<int16_t>(sense.groups)));
    auto seen = hn::AndNot(hn::Eq(groups, hn::Zero(tag)), hn::Lt(squared, hn::Set(tag, sense.range_squared)));
    if (sense.cone != kAllRound && (forward[0] | forward[1] | forward[2]) != 0) {
      Lanes ahead = hn::Zero(tag);
      TACTUS_EACH_AXIS ahead = hn::Add(ahead, hn::MulHigh(offset[axis], hn::Set(tag, forward[axis])));
      ahead = hn::Add(ahead, ahead);
      const auto outside = hn::Lt(hn::MulHigh(ahead, hn::Abs(ahead)),
                                  hn::MulHigh(hn::Add(squared, squared), hn::Set(tag, sense.cone)));
      seen = hn::AndNot(hn::AndNot(hn::Eq(squared, hn::Zero(tag)), outside), seen);
    }
    return hn::VecFromMask(tag, seen);
  }

  HWY_INLINE void AddOffsets(const Lanes (&offset)[kDimensions], Lanes seen) {
    TACTUS_EACH_AXIS AccumulateWhere(offset_sum_[axis], offset[axis], seen);
    cohesion_count_ = hn::Add(cohesion_count_, seen);
  }

  HWY_INLINE void AddVelocities(Segment at, Lanes seen) {
    TACTUS_EACH_AXIS AccumulateWhere(velocity_sum_[axis],
                                     hn::LoadU(Tag(), &candidates_.velocity[axis][at.first]), seen);
  }

  HWY_INLINE void AddPushes(const Sight& sight, const Lanes (&offset)[kDimensions], Lanes squared) {
    const Tag tag;
    const int16_t range_squared = sight.separation.range_squared;
    const Lanes core = hn::ShiftLeft<kCoreShift>(Excess(hn::Set(tag, range_squared >> 2), squared));
    const Lanes weight =
        hn::ShiftRightSame(hn::Add(Excess(hn::Set(tag, range_squared), squared), core), sight.push_shift);
    TACTUS_EACH_AXIS Accumulate(push_sum_[axis], offset[axis], weight);
    pressure_ = hn::Add(pressure_, weight);
    overlaps_ = hn::Add(overlaps_, hn::VecFromMask(tag, hn::Eq(squared, hn::Zero(tag))));
  }

  const Candidates<kDimensions>& candidates_;
  Lanes own_[kDimensions];
  SumLanes offset_sum_[kDimensions];
  SumLanes velocity_sum_[kDimensions];
  SumLanes push_sum_[kDimensions];
  Lanes cohesion_count_;
  Lanes alignment_count_;
  Lanes overlaps_;
  // Unsigned.
  Lanes pressure_;
  static_assert(kMaxSegments * (kPeakPush << kPushBits) <= UINT16_MAX);
};

#undef TACTUS_EACH_AXIS

template <int kDimensions>
HWY_INLINE void SumCells(const NeighborLanes& lanes, SpatialGrid::Range ranks,
                         NeighborSums<kDimensions>* sums) {
  Candidates<kDimensions> candidates{};
  for (CellWalk<kDimensions> walk(lanes, ranks); walk.Next();) {
    candidates.Collect(lanes, walk);
    for (uint32_t rank = walk.agents().begin; rank < walk.agents().end; ++rank) {
      const Sight& sight = lanes.sights[lanes.sight_index[rank]];
      Viewer<kDimensions> viewer(lanes, rank, candidates);
      if (HWY_LIKELY(sight.simple)) {
        viewer.LookOnce(sight);
      } else {
        viewer.LookForEach(sight, ForwardOf(lanes, rank));
      }
      viewer.Store(sight.separation.range_squared != 0, sums[rank]);
    }
  }
}

#endif  // HWY_TARGET == HWY_SCALAR

HWY_FLATTEN inline void SumNeighbors2(const NeighborLanes& lanes, SpatialGrid::Range ranks,
                                      NeighborSums<2>* sums) {
  SumCells(lanes, ranks, sums);
}
HWY_FLATTEN inline void SumNeighbors3(const NeighborLanes& lanes, SpatialGrid::Range ranks,
                                      NeighborSums<3>* sums) {
  SumCells(lanes, ranks, sums);
}

}  // namespace tactus::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
