#include "sim/systems/steering/neighborhoods.h"

#include <bit>

namespace tactus::internal {
namespace {

template <int kDimensions>
Vec3 Flattened(Vec3 v) {
  return kDimensions == 2 ? ToVec3(v.xy()) : v;
}

// As many bits wide as the value's size.
uint64_t SizeBits(Fixed value) { return static_cast<uint64_t>(value.raw() ^ (value.raw() >> 63)); }

int ShiftToFit(uint64_t value, int bits) {
  return std::max(static_cast<int>(std::bit_width(value)) - bits, 0);
}

}  // namespace

template <int kDimensions>
void Neighborhoods<kDimensions>::Compute(std::span<const AgentRun> runs, uint32_t count,
                                         const WorldOptions& options) {
  SortIntoCells(runs, count);
  for (int axis = 0; axis < kDimensions; ++axis) {
    lanes_.position[axis].resize(count + kLanePadding);
    lanes_.velocity[axis].resize(count + kLanePadding);
  }
  lanes_.reach.resize(count);
  sums_.resize(count);
  for (const AgentRun& run : runs) {
    if (run.flocks()) FillLanes(run);
  }
  ListJobs();
  SplitWork(options.executor, jobs_.size(), count, [&](size_t begin, size_t end) {
    const auto jobs = std::span<const CellJob>(jobs_).subspan(begin, end - begin);
    options.simd ? SumNeighborsSimd(lanes_, jobs, sums_.data())
                 : SumNeighborsPlain(lanes_, jobs, sums_.data());
  });
}

template <int kDimensions>
void Neighborhoods<kDimensions>::SortIntoCells(std::span<const AgentRun> runs, uint32_t count) {
  BoundingBox bounds;
  Fixed range;
  uint64_t speed_bits = 0;
  for (const AgentRun& run : runs) {
    for (uint32_t i = 0; run.flocks() && i < run.size; ++i) {
      bounds.Include(Flattened<kDimensions>(run.positions[i].value));
      range = std::max(range, run.Range(i));
      const Vec3 velocity = Flattened<kDimensions>(run.velocities[i].value);
      speed_bits |= SizeBits(velocity.x) | SizeBits(velocity.y) | SizeBits(velocity.z);
    }
  }
  position_shift_ = ShiftToFit(static_cast<uint64_t>(range.raw()), kRangeBits);
  velocity_shift_ = ShiftToFit(speed_bits, kVelocityBits);
  grid_.Reset(bounds.box, range, count);
  for (const AgentRun& run : runs) {
    for (uint32_t i = 0; run.flocks() && i < run.size; ++i)
      grid_.Insert(Flattened<kDimensions>(run.positions[i].value));
  }
  grid_.Sort();
}

template <int kDimensions>
void Neighborhoods<kDimensions>::FillLanes(const AgentRun& shared_run) {
  // Copies, which the stores below cannot alias.
  const AgentRun run = shared_run;
  const int position_shift = position_shift_;
  const int velocity_shift = velocity_shift_;
  const uint32_t* const ranks = &grid_.ranks()[run.first_index];
  for (uint32_t i = 0; i < run.size; ++i) {
    const uint32_t rank = ranks[i];
    const auto fill = [&](int axis, Fixed Vec3::* member) {
      lanes_.position[axis][rank] =
          static_cast<int32_t>((run.positions[i].value.*member).raw() >> position_shift);
      lanes_.velocity[axis][rank] =
          static_cast<int32_t>((run.velocities[i].value.*member).raw() >> velocity_shift);
    };
    fill(0, &Vec3::x);
    fill(1, &Vec3::y);
    if constexpr (kDimensions == 3) fill(2, &Vec3::z);
    lanes_.reach[rank] = ReachOf(run, i);
  }
}

template <int kDimensions>
void Neighborhoods<kDimensions>::ListJobs() {
  constexpr size_t kRowsPerJob = kDimensions == 2 ? 3 : 9;
  jobs_.clear();
  lanes_.rows.clear();
  // For the most that there can be, so that a spreading crowd does not allocate.
  jobs_.reserve(sums_.capacity());
  lanes_.rows.reserve(sums_.capacity() * kRowsPerJob);
  grid_.ForEachCell([&](const SpatialGrid::Cell& cell, SpatialGrid::Range agents) {
    const auto first_row = static_cast<uint32_t>(lanes_.rows.size());
    grid_.ForEachRowAround(cell, [&](SpatialGrid::Range row) { lanes_.rows.push_back(row); });
    jobs_.push_back({agents, first_row, static_cast<uint32_t>(lanes_.rows.size())});
  });
}

template class Neighborhoods<2>;
template class Neighborhoods<3>;

}  // namespace tactus::internal
