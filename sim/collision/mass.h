#pragma once

#include "sim/collision/precise.h"
#include "sim/math/vector.h"

namespace tactus::collision {

class Shape;

// A shape that reaches farther than this from its origin has no mass.
inline constexpr Fixed kMaxMassReach = 1'000;
// A heavier shape counts as this heavy.
inline constexpr Precise kMaxMass = 1'000'000'000;

// How a flat shape's mass is spread. Sensors have none.
struct Mass {
  Precise total;
  Vec2 center;
  // The radius of gyration: the inertia about the centre is the total times its square.
  Precise gyration;
  // How far the solid parts reach from the centre.
  Fixed reach;
  // Half the width of the thinnest solid part.
  Fixed thinnest;
};

bool IsWithinMassReach(const Shape& shape);
Mass MassOf(const Shape& shape);

}  // namespace tactus::collision
