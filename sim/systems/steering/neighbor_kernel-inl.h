// The vector form of neighbor_pass.cc. Highway includes it once for each instruction set.
#include "hwy/highway.h"
#include "sim/systems/steering/neighbor_pass.h"

HWY_BEFORE_NAMESPACE();
namespace tactus::internal::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// A row of cells has about 14 candidates, so wider vectors would be mostly empty.
using Tag = hn::CappedTag<int32_t, 8>;
using Lanes = hn::Vec<Tag>;

// Stores the sum of each vector's lanes.
template <class D>
HWY_INLINE void StoreSums(D tag, Lanes a, Lanes b, Lanes c, Lanes d, int32_t* sums) {
#if !HWY_HAVE_SCALABLE && HWY_MAX_BYTES >= 32 && HWY_ARCH_X86
  const hn::Repartition<int64_t, D> wide;
  const auto ab = hn::BitCast(wide, hn::Add(hn::InterleaveLower(tag, a, b), hn::InterleaveUpper(tag, a, b)));
  const auto cd = hn::BitCast(wide, hn::Add(hn::InterleaveLower(tag, c, d), hn::InterleaveUpper(tag, c, d)));
  const Lanes halves = hn::Add(hn::BitCast(tag, hn::InterleaveLower(wide, ab, cd)),
                               hn::BitCast(tag, hn::InterleaveUpper(wide, ab, cd)));
  const hn::Half<D> half;
  hn::StoreU(hn::Add(hn::LowerHalf(half, halves), hn::UpperHalf(half, halves)), half, sums);
#else
  sums[0] = hn::ReduceSum(tag, a);
  sums[1] = hn::ReduceSum(tag, b);
  sums[2] = hn::ReduceSum(tag, c);
  sums[3] = hn::ReduceSum(tag, d);
#endif
}

// Scalable vectors cannot be array items or members, so each axis has its own variables.
template <int kDimensions>
HWY_INLINE void SumAgent(const NeighborLanes& lanes, const CellJob& job, uint32_t agent,
                         NeighborSums<kDimensions>& out) {
  constexpr bool k3d = kDimensions == 3;
  const Tag tag;
  const int32_t* const xs = lanes.position[0].data();
  const int32_t* const ys = lanes.position[1].data();
  const int32_t* const zs = lanes.position[2].data();
  const int32_t* const vxs = lanes.velocity[0].data();
  const int32_t* const vys = lanes.velocity[1].data();
  const int32_t* const vzs = lanes.velocity[2].data();
  const Lanes zero = hn::Zero(tag);
  const Lanes own_x = hn::Set(tag, xs[agent]);
  const Lanes own_y = hn::Set(tag, ys[agent]);
  const Lanes own_z = k3d ? hn::Set(tag, zs[agent]) : zero;
  const Lanes range_squared = hn::Set(tag, lanes.reach[agent].range_squared);
  const Lanes push_range_squared = hn::Set(tag, lanes.reach[agent].push_range_squared);
  const int push_shift = PushShift(lanes.reach[agent].push_range_squared);

  Lanes dx = zero, dy = zero, dz = zero, vx = zero, vy = zero, vz = zero;
  Lanes push_x = zero, push_y = zero, push_z = zero, count = zero;
  for (uint32_t row = job.first_row; row < job.end_row; ++row) {
    const auto [begin, end] = Candidates(lanes.rows[row], agent);
    Lanes remaining = hn::Sub(hn::Set(tag, static_cast<int32_t>(end - begin)), hn::Iota(tag, 0));
    for (size_t at = begin; at < end; at += hn::Lanes(tag)) {
      Lanes x = hn::Sub(hn::LoadU(tag, xs + at), own_x);
      Lanes y = hn::Sub(hn::LoadU(tag, ys + at), own_y);
      Lanes z = k3d ? hn::Sub(hn::LoadU(tag, zs + at), own_z) : zero;
      Lanes squared = hn::Add(hn::Mul(x, x), hn::Mul(y, y));
      if constexpr (k3d) squared = hn::Add(squared, hn::Mul(z, z));
      const auto near = hn::And(hn::Lt(squared, range_squared), hn::Gt(remaining, zero));
      remaining = hn::Sub(remaining, hn::Set(tag, static_cast<int32_t>(hn::Lanes(tag))));
      const Lanes weight =
          hn::ShiftRightSame(hn::Max(hn::Sub(push_range_squared, squared), zero), push_shift);
      x = hn::IfThenElseZero(near, x);
      y = hn::IfThenElseZero(near, y);
      dx = hn::Add(dx, x);
      dy = hn::Add(dy, y);
      push_x = hn::Add(push_x, hn::Mul(x, weight));
      push_y = hn::Add(push_y, hn::Mul(y, weight));
      vx = hn::Add(vx, hn::IfThenElseZero(near, hn::LoadU(tag, vxs + at)));
      vy = hn::Add(vy, hn::IfThenElseZero(near, hn::LoadU(tag, vys + at)));
      count = hn::Sub(count, hn::VecFromMask(tag, near));
      if constexpr (k3d) {
        z = hn::IfThenElseZero(near, z);
        dz = hn::Add(dz, z);
        push_z = hn::Add(push_z, hn::Mul(z, weight));
        vz = hn::Add(vz, hn::IfThenElseZero(near, hn::LoadU(tag, vzs + at)));
      }
    }
  }

  std::array<int32_t, 4 * kDimensions> sums;
  if constexpr (k3d) {
    StoreSums(tag, dx, dy, dz, vx, &sums[0]);
    StoreSums(tag, vy, vz, push_x, push_y, &sums[4]);
    StoreSums(tag, push_z, count, zero, zero, &sums[8]);
  } else {
    StoreSums(tag, dx, dy, vx, vy, &sums[0]);
    StoreSums(tag, push_x, push_y, count, zero, &sums[4]);
  }
  out = std::bit_cast<NeighborSums<kDimensions>>(sums);
}

template <int kDimensions>
HWY_INLINE void SumJobs(const NeighborLanes& lanes, std::span<const CellJob> jobs,
                        NeighborSums<kDimensions>* sums) {
  for (const CellJob& job : jobs) {
    for (uint32_t agent = job.agents.begin; agent < job.agents.end; ++agent)
      SumAgent(lanes, job, agent, sums[agent]);
  }
}

inline void SumNeighbors2(const NeighborLanes& lanes, std::span<const CellJob> jobs, NeighborSums<2>* sums) {
  SumJobs(lanes, jobs, sums);
}
inline void SumNeighbors3(const NeighborLanes& lanes, std::span<const CellJob> jobs, NeighborSums<3>* sums) {
  SumJobs(lanes, jobs, sums);
}

}  // namespace tactus::internal::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
