// An agent's flocking components, turned into lane units.
#pragma once

#include <cstdint>

#include "sim/ecs/entity_chunk.h"
#include "sim/systems/steering.h"
#include "sim/systems/steering/neighbor_pass.h"

namespace tactus::internal {

// What turns one agent's NeighborSums into desires. A behaviour that it lacks has a gain of 0.
struct FlockGains {
  static constexpr int kSeparationBits = 24;
  static constexpr int kCohesionBits = 16;

  // For the length of the push, and of the mean offset.
  int64_t separation = 0;
  int64_t cohesion = 0;
  int32_t alignment_desire = 0;
  int32_t separation_priority = 0;
  int32_t alignment_priority = 0;
  int32_t cohesion_priority = 0;
  // The pressure of one neighbour at weight 1, and the push that makes a desire of 1.
  int32_t unit_pressure = 0;
  int32_t unit_push = 0;
  // 1 if the agent passes its own Separation's filter, and so overlaps itself.
  int32_t sees_itself = 0;
};

// A chunk's columns. One is null where the agents lack it.
class FlockColumns {
 public:
  explicit FlockColumns(const EntityChunk& chunk);

  // Whether every agent has the same values.
  bool Uniform() const;
  Fixed LongestRange(uint32_t row) const;
  uint16_t GroupsOf(uint32_t row) const { return groups_ ? std::max<uint16_t>(groups_[row].bits, 1) : 1; }
  // A lane unit is 2^position_shift raw units.
  void Convert(uint32_t row, int position_shift, Sight& sight, FlockGains& gains) const;

 private:
  struct View {
    Fixed range;
    int field_of_view = 360;
    uint16_t groups = kAllGroups;
  };
  struct Views {
    View separation, alignment, cohesion;
  };

  Views ViewsOf(uint32_t row) const;

  uint32_t size_;
  const Neighbors* neighbors_;
  const Separation* separations_;
  const Alignment* alignments_;
  const Cohesion* cohesions_;
  const SteeringGroups* groups_;
};

}  // namespace tactus::internal
