#include "sim/systems/steering/flocking.h"

#include <algorithm>
#include <bit>

#include "sim/base/inlining.h"
#include "sim/base/prefetch.h"
#include "sim/systems/steering/cell_walk.h"

namespace tactus::internal {
namespace {

constexpr Fixed Vec3::* kAxes[] = {&Vec3::x, &Vec3::y, &Vec3::z};

template <int kDimensions>
Vec3 Flattened(Vec3 v) {
  return kDimensions == 2 ? ToVec3(v.xy()) : v;
}

int ShiftToFit(int64_t value, int bits) {
  return std::max(static_cast<int>(std::bit_width(static_cast<uint64_t>(value))) - bits, 0);
}

}  // namespace

void Flocking::Compute(std::span<const AgentRun> runs, const WorldState& state, const WorldOptions& options) {
  runs_ = runs;
  flat_ = state.content().settings().dimensions == 2;
  lanes_.phase = static_cast<uint32_t>(state.tick());
  flat_ ? ComputeIn<2>(options) : ComputeIn<3>(options);
}

template <int kDimensions>
void Flocking::ComputeIn(const WorldOptions& options) {
  uint32_t count = 0;
  for (const AgentRun& run : runs_) count += run.flocks ? run.chunk.size() : 0;
  if (count == 0) return;

  surveys_.assign(runs_.size(), {});
  ParallelFor(options.executor, runs_.size(), count, [&](size_t run) { SurveyRun<kDimensions>(run); });
  Survey all;
  for (size_t run = 0; run < runs_.size(); ++run) {
    if (!runs_[run].flocks) continue;
    Survey& survey = surveys_[run];
    survey.base = all.base;
    survey.first_sight = all.first_sight;
    all.base += runs_[run].chunk.size();
    all.first_sight += survey.uniform ? 1 : runs_[run].chunk.size();
    all.bounds.Include(survey.bounds.box.min);
    all.bounds.Include(survey.bounds.box.max);
    all.range = std::max(all.range, survey.range);
    all.speed = std::max(all.speed, survey.speed);
  }
  position_shift_ = ShiftToFit(std::max<int64_t>(all.range.raw() - 1, 0), kRangeBits);
  velocity_shift_ = ShiftToFit(all.speed.raw(), kVelocityBits);

  gains_.resize(all.first_sight);
  lanes_.sights.resize(all.first_sight);
  std::get<kDimensions - 2>(packed_).resize(count);
  // The sort is the one serial step, so it starts first and the other threads pack meanwhile.
  ParallelFor(options.executor, runs_.size() + 1, count,
              [&](size_t i) { i == 0 ? SortIntoCells<kDimensions>(all, count) : Pack<kDimensions>(i - 1); });

  for (int axis = 0; axis < kDimensions; ++axis) {
    lanes_.position[axis].resize(count + kLanePadding);
    lanes_.velocity[axis].resize(count + kLanePadding);
  }
  if (kDimensions == 2) lanes_.velocity[2].clear();
  lanes_.groups.resize(count + kLanePadding);
  lanes_.sight_index.resize(count);
  SplitWork(options.executor, count, count,
            [&](size_t begin, size_t end) { Unpack<kDimensions>(begin, end); });

  auto& sums = std::get<kDimensions - 2>(sums_);
  sums.resize(count);
  SplitWork(options.executor, count, count, [&](size_t begin, size_t end) {
    const SpatialGrid::Range ranks{static_cast<uint32_t>(begin), static_cast<uint32_t>(end)};
    options.simd ? SumNeighborsSimd(lanes_, ranks, sums.data())
                 : SumNeighborsPlain(lanes_, ranks, sums.data());
  });
}

template <int kDimensions>
void Flocking::SurveyRun(size_t run) {
  if (!runs_[run].flocks) return;
  const EntityChunk chunk = runs_[run].chunk;
  const FlockColumns columns(chunk);
  const Position* const positions = chunk.Find<Position>();
  const MaxSpeed* const max_speeds = chunk.Find<MaxSpeed>();
  BoundingBox bounds;
  Fixed speed = max_speeds ? Fixed() : MaxSpeed().value;
  for (uint32_t i = 0; i < chunk.size(); ++i) bounds.Include(Flattened<kDimensions>(positions[i].value));
  for (uint32_t i = 0; max_speeds && i < chunk.size(); ++i) speed = std::max(speed, max_speeds[i].value);
  Survey& survey = surveys_[run];
  survey = {.bounds = bounds, .speed = std::min(speed, kMaxAgentSpeed), .uniform = columns.Uniform()};
  for (uint32_t i = 0; i < (survey.uniform ? 1 : chunk.size()); ++i)
    survey.range = std::max(survey.range, columns.LongestRange(i));
}

template <int kDimensions>
TACTUS_FLATTEN void Flocking::SortIntoCells(const Survey& all, uint32_t count) {
  SpatialGrid& grid = lanes_.grid;
  grid.Reset(all.bounds.box, all.range, count);
  for (const AgentRun& run : runs_) {
    if (!run.flocks) continue;
    for (const Position& position : std::span(run.chunk.Find<Position>(), run.chunk.size()))
      grid.Insert(Flattened<kDimensions>(position.value));
  }
  grid.Sort();
  by_rank_.resize(count);
  const std::span<const uint32_t> ranks = grid.ranks();
  for (uint32_t i = 0; i < count; ++i) by_rank_[ranks[i]] = i;
  lanes_.cells.clear();
  // For the most that there can be, so that a spreading crowd does not allocate.
  lanes_.cells.reserve(by_rank_.capacity());
  grid.ForEachCell([&](const SpatialGrid::Cell& cell, SpatialGrid::Range agents) {
    lanes_.cells.push_back({cell, agents});
  });
}

template <int kDimensions>
void Flocking::Pack(size_t run) {
  if (!runs_[run].flocks) return;
  const EntityChunk chunk = runs_[run].chunk;
  const FlockColumns columns(chunk);
  const Survey& survey = surveys_[run];
  for (uint32_t i = 0; i < (survey.uniform ? 1 : chunk.size()); ++i)
    columns.Convert(i, position_shift_, lanes_.sights[survey.first_sight + i],
                    gains_[survey.first_sight + i]);

  // Copies, which the stores below cannot alias.
  const int position_shift = position_shift_;
  const int velocity_shift = velocity_shift_;
  const uint32_t first_sight = survey.first_sight;
  const uint32_t sight_stride = survey.uniform ? 0 : 1;
  const int64_t half = (int64_t{1} << velocity_shift) / 2;
  const Position* const positions = chunk.Find<Position>();
  const Velocity* const velocities = chunk.Find<Velocity>();
  Packed<kDimensions>* const packed = &std::get<kDimensions - 2>(packed_)[survey.base];
  for (uint32_t i = 0; i < chunk.size(); ++i) {
    for (int axis = 0; axis < kDimensions; ++axis) {
      const int64_t velocity = WrappingAdd((velocities[i].value.*kAxes[axis]).raw(), half) >> velocity_shift;
      packed[i].position[axis] =
          static_cast<int16_t>((positions[i].value.*kAxes[axis]).raw() >> position_shift);
      packed[i].velocity[axis] = static_cast<int16_t>(std::clamp<int64_t>(velocity, -INT16_MAX, INT16_MAX));
    }
    packed[i].sight_index = first_sight + i * sight_stride;
    packed[i].groups = columns.GroupsOf(i);
  }
}

template <int kDimensions>
void Flocking::Unpack(size_t begin, size_t end) {
  const Packed<kDimensions>* const packed = std::get<kDimensions - 2>(packed_).data();
  constexpr size_t kAhead = 48;
  for (size_t rank = begin; rank < end; ++rank) {
    if (rank + kAhead < end) Prefetch(&packed[by_rank_[rank + kAhead]]);
    const Packed<kDimensions>& agent = packed[by_rank_[rank]];
    for (int axis = 0; axis < kDimensions; ++axis) {
      lanes_.position[axis][rank] = agent.position[axis];
      lanes_.velocity[axis][rank] = agent.velocity[axis];
    }
    lanes_.groups[rank] = static_cast<int16_t>(agent.groups);
    lanes_.sight_index[rank] = agent.sight_index;
  }
}

Neighborhood Flocking::NeighborsOf(size_t run, uint32_t row) const {
  if (!runs_[run].flocks) return {};
  return flat_ ? NeighborsIn<2>(run, row) : NeighborsIn<3>(run, row);
}

Fixed Flocking::CrowdingOf(size_t run, uint32_t row) const {
  if (!runs_[run].flocks) return 0;
  const uint32_t rank = RanksOf(run)[row];
  const int32_t pressure = flat_ ? sums<2>()[rank].pressure : sums<3>()[rank].pressure;
  const FlockGains& gains = GainsOf(run)[IsUniform(run) ? 0 : row];
  const int32_t others = pressure - gains.sees_itself * kPeakPush * gains.unit_pressure;
  return others > 0 ? Fixed::Ratio(others, gains.unit_pressure) : Fixed();
}

void Flocking::ForEachCandidate(size_t run, uint32_t row, FunctionRef<void(uint32_t)> fn) const {
  const uint32_t rank = RanksOf(run)[row];
  const auto visit = [&](auto walk) {
    if (walk.Next()) walk.ForEachCandidate([&](uint32_t other) { fn(by_rank_[other]); });
  };
  flat_ ? visit(CellWalk<2>(lanes_, {rank, rank + 1})) : visit(CellWalk<3>(lanes_, {rank, rank + 1}));
}

template <int kDimensions>
Neighborhood Flocking::NeighborsIn(size_t run, uint32_t row) const {
  const NeighborSums<kDimensions>& sums = this->sums<kDimensions>()[RanksOf(run)[row]];
  const uint32_t sight = surveys_[run].first_sight + (IsUniform(run) ? 0 : row);
  Neighborhood around{.count = sums.cohesion_count(), .crowding = CrowdingOf(run, row)};
  for (int axis = 0; axis < kDimensions; ++axis) {
    around.to_center.*kAxes[axis] = Fixed::FromRaw(int64_t{sums.offset[axis]} << position_shift_) /
                                    (int64_t{around.count} << lanes_.sights[sight].cohesion.zoom);
    around.mean_velocity.*kAxes[axis] =
        Fixed::FromRaw(int64_t{sums.velocity[axis]} << velocity_shift_) / sums.alignment_count();
  }
  return around;
}

}  // namespace tactus::internal
