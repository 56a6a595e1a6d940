// The ECS's rules for edits, written the plain way, to test the real thing against.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/ecs/testing/test_world.h"

namespace tactus::test {

struct ModelPulse {
  TimeSpan interval;
  TimeSpan next_update;
  int64_t fired = 0;

  friend bool operator==(const ModelPulse&, const ModelPulse&) = default;
};

struct ModelEntity {
  std::optional<int64_t> health;
  std::optional<bool> shield_enabled;
  std::optional<std::vector<int64_t>> path;
  std::optional<ModelPulse> pulse;
  std::optional<TimeSpan> paused_since;
  std::optional<Entity> parent;

  friend bool operator==(const ModelEntity&, const ModelEntity&) = default;
};

struct Model {
  std::map<Entity, ModelEntity> entities;
  TimeSpan now;

  static Model Of(const WorldState& state);
  // Makes the one edit that `seed` chooses, both here and in a world that is equal to this.
  void EditWith(World& world, uint64_t seed);

  friend bool operator==(const Model&, const Model&) = default;
};

}  // namespace tactus::test
