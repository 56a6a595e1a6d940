#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/collision/mass.h"
#include "sim/systems/physics/solver_formats.h"

namespace tactus::internal {

// How a body's spin becomes a speed, and back.
struct Gyration {
  Gyration() = default;
  explicit Gyration(const collision::Mass& mass) {
    using collision::Precise;
    if (mass.total == 0) return;
    // Lever arms are in units of it, and must stay in range. Only a very uneven compound is held to this.
    const Precise least = std::max(Precise(mass.reach) / 8, Precise::Ratio(1, 500));
    inverse = Narrowed<kInverseRadiusBits>(Precise(1) / std::max(mass.gyration, least), 500);
    radius = Precise(1) / Precise::FromBits<kInverseRadiusBits>(inverse);
  }

  // With kInverseRadiusBits. 0 if the body cannot turn.
  int32_t inverse = 0;
  collision::Precise radius;
};

}  // namespace tactus::internal
