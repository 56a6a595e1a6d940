// The first stage of steering: which entities are agents, and their arrays.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/systems/movement.h"
#include "sim/systems/movement/split_work.h"
#include "sim/systems/steering.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::internal {

inline constexpr Fixed kMaxAgentSpeed = 1'000'000;

// Systems can write any value, so steering clamps what it reads.
inline Fixed MaxSpeedAt(const MaxSpeed* column, uint32_t row) {
  return column ? std::clamp(column[row].value, Fixed(), kMaxAgentSpeed) : MaxSpeed().value;
}
inline Fixed ClampedWeight(Fixed weight) { return std::clamp(weight, Fixed(), kMaxSteeringWeight); }
inline Fixed ClampedRange(Fixed range) { return std::clamp(range, Fixed(), kMaxSteeringRange); }

inline Random RandomFor(uint64_t seed, Entity entity, uint64_t key) {
  return Random(seed + (key + 1) * 0x9e37'79b9'7f4a'7c15, entity.id());
}

// A chunk of agents.
struct AgentRun {
  EntityChunk chunk;
  // Of its first agent in the query.
  uint32_t base;
  bool flocks;
  // A bit for each behaviour of the game that it has, apart from the fused ones.
  uint64_t behaviors;
};

class Agents {
 public:
  void Gather(WorldView world, std::span<const BehaviorType> behaviors);

  std::span<const AgentRun> runs() const { return runs_; }
  uint32_t count() const { return count_; }
  // As in AgentRun, over all runs.
  uint64_t behaviors() const { return behaviors_; }

  // Fills the arrays that the behaviours in use ask for. They last until the next call.
  BehaviorParams MakeParams(const WorldState& state, Executor* executor);

 private:
  void Fill(uint32_t chunk_index);

  std::vector<AgentRun> runs_;
  uint32_t count_ = 0;
  uint64_t behaviors_ = 0;
  uint32_t arrays_ = 0;

  std::vector<AgentTransform> transforms_;
  std::vector<Vec3> velocities_;
  std::vector<Fixed> speeds_;
  std::vector<Fixed> max_speeds_;
  std::vector<Fixed> radii_;
  std::vector<AgentIndex> indexes_;
  std::vector<AgentChunk> chunks_;
  std::vector<uint32_t> base_indexes_;
};

}  // namespace tactus::internal
