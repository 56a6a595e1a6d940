// Steering behaviours. An agent is an entity with Position, Velocity and at least one of them. Each
// adds an acceleration in proportion to its weight, and MaxSpeed limits the result.
#pragma once

#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus {

inline constexpr Fixed kMaxSteeringRange = 1'000'000;
inline constexpr Fixed kMaxSteeringWeight = 100;

// How far an agent sees the others that have this component, Separation, Alignment or Cohesion.
struct Neighbors {
  Fixed range = 4;

  static constexpr auto Spec() {
    return ComponentSpec("Neighbors", Field("range", &Neighbors::range).Positive().AtMost(kMaxSteeringRange));
  }
};

// Pushes away from neighbours within `range`. An agent sees at least this far.
struct Separation {
  Fixed range = 2;
  Fixed weight = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Separation",
                         Field("range", &Separation::range).Positive().AtMost(kMaxSteeringRange),
                         Field("weight", &Separation::weight).Between(0, kMaxSteeringWeight));
  }
};

// Turns towards the neighbours' mean velocity, and speeds up towards MaxSpeed.
struct Alignment {
  Fixed weight = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Alignment", Field("weight", &Alignment::weight).Between(0, kMaxSteeringWeight));
  }
};

// Pulls towards the neighbours' centre.
struct Cohesion {
  Fixed weight = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Cohesion", Field("weight", &Cohesion::weight).Between(0, kMaxSteeringWeight));
  }
};

// Heads for a point at MaxSpeed.
struct Seek {
  Vec3 target;
  Fixed weight = 1;

  static constexpr auto Spec() {
    return ComponentSpec("Seek", Field("target", &Seek::target),
                         Field("weight", &Seek::weight).Between(0, kMaxSteeringWeight));
  }
};

}  // namespace tactus
