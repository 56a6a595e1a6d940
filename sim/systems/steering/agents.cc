#include "sim/systems/steering/agents.h"

namespace tactus::internal {

void Agents::Gather(WorldView world, std::span<const BehaviorType> behaviors) {
  runs_.clear();
  count_ = arrays_ = 0;
  behaviors_ = 0;
  world.EachWholeChunk<With<Velocity>, With<Position>>([&](const EntityChunk& chunk) {
    bool flocks = chunk.Has<Neighbors>();
    uint64_t own = 0;
    for (size_t i = 0; i < behaviors.size(); ++i) {
      if (!chunk.Has(*behaviors[i].component)) continue;
      flocks = flocks || behaviors[i].steer == nullptr;
      if (behaviors[i].steer != nullptr) own |= uint64_t{1} << i;
      arrays_ |= behaviors[i].arrays;
    }
    if (!flocks && own == 0) return;
    behaviors_ |= own;
    runs_.push_back({chunk, count_, flocks, own});
    count_ += chunk.size();
  });
}

BehaviorParams Agents::MakeParams(const WorldState& state, Executor* executor) {
  chunks_.clear();
  base_indexes_.clear();
  for (const AgentRun& run : runs_) {
    chunks_.push_back(run.chunk);
    base_indexes_.push_back(run.base);
  }
  const auto size_of = [&](BehaviorArrays array) { return (arrays_ & array) != 0 ? count_ : 0; };
  transforms_.resize(size_of(kTransformArray));
  velocities_.resize(size_of(kVelocityArray));
  speeds_.resize(size_of(kSpeedArray));
  max_speeds_.resize(size_of(kMaxSpeedArray));
  radii_.resize(size_of(kRadiusArray));
  indexes_.resize(count_);
  ParallelFor(executor, runs_.size(), count_, [&](uint32_t chunk) { Fill(chunk); });
  return {.world = BehaviorWorld(state),
          .count = count_,
          .tick_length = state.content().tick_length(),
          .transforms = transforms_,
          .velocities = velocities_,
          .speeds = speeds_,
          .max_speeds = max_speeds_,
          .radii = radii_,
          .indexes = indexes_,
          .chunks = chunks_,
          .base_indexes = base_indexes_};
}

void Agents::Fill(uint32_t chunk_index) {
  const EntityChunk chunk = runs_[chunk_index].chunk;
  const uint32_t base = runs_[chunk_index].base;
  const auto fill = [&](auto& array, auto value_of) {
    if (array.empty()) return;
    auto* const items = &array[base];
    for (uint32_t i = 0; i < chunk.size(); ++i) items[i] = value_of(i);
  };
  const Position* const positions = chunk.Find<Position>();
  const Velocity* const velocities = chunk.Find<Velocity>();
  const Facing* const facings = chunk.Find<Facing>();
  const Pitch* const pitches = chunk.Find<Pitch>();
  const tactus::Scale* const scales = chunk.Find<tactus::Scale>();
  const MaxSpeed* const max_speeds = chunk.Find<MaxSpeed>();
  const Radius* const radii = chunk.Find<Radius>();
  fill(transforms_, [&](uint32_t i) {
    const Vec3 v = velocities[i].value;
    const Angle pitch = pitches ? pitches[i].value : v.z == 0 ? Angle() : Atan2(v.z, Length(v.xy()));
    return AgentTransform{positions[i].value, facings ? facings[i].value : Heading(v.xy()), pitch,
                          scales ? scales[i].value : Fixed(1)};
  });
  fill(velocities_, [&](uint32_t i) { return velocities[i].value; });
  fill(speeds_, [&](uint32_t i) { return Length(velocities[i].value); });
  fill(max_speeds_, [&](uint32_t i) { return MaxSpeedAt(max_speeds, i); });
  fill(radii_, [&](uint32_t i) { return radii ? ClampedRange(radii[i].value) : Fixed(); });
  fill(indexes_, [&](uint32_t i) { return AgentIndex{chunk_index, i, base + i}; });
}

}  // namespace tactus::internal
