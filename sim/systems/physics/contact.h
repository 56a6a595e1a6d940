#pragma once

#include <cstdint>

#include "sim/collision/manifold.h"
#include "sim/systems/collision/collider_index.h"

namespace tactus::internal {

// A manifold on its way through one tick. Its first part belongs to an awake body, its owner. Kernels read
// the fields in fours.
struct alignas(16) SolverContact {
  static constexpr uint32_t kAtRest = UINT32_MAX;

  collision::Manifold manifold;

  int32_t first_impulse = 0;
  int32_t second_impulse = 0;
  int32_t friction_impulse = 0;
  // From the solver: -1 if it never pushed, or else the speed at which the two were closing.
  int32_t closing_speed = -1;

  // The owner's share of an impulse, as a fraction.
  int32_t share = 0;
  // Raw Fixed.
  int32_t friction = 0;
  int32_t restitution = 0;
  ProxyId other = 0;

  // In SolverBodies. The other's is kAtRest if it cannot move.
  uint32_t slot = 0;
  uint32_t other_slot = kAtRest;
  // As in BodyContact.
  uint16_t parts = 0;
  bool was_touching = false;
  Mobility other_mobility = Mobility::kStatic;
  uint8_t color = 0;
};

}  // namespace tactus::internal
