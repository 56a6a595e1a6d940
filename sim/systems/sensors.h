// Colliders that report what overlaps them. docs/collision.md explains them.
#pragma once

#include <vector>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"
#include "sim/systems/collider.h"

namespace tactus::builtin {

class SensorSystem;

// What overlapped a sensor at the end of the last tick's physics, in order of id.
struct SensorVisitor {
  Entity entity;

  using Writers = WrittenBy<SensorSystem>;
  static constexpr auto Spec() {
    return BufferSpec("tactus.SensorVisitors", Field("entity", &SensorVisitor::entity))
        .OnlyFor(SendFor::kPredicted)
        .Managed();
  }
};

// Raises SensorEnterEvent and SensorExitEvent. A sensor costs nothing while nothing moves near it.
class SensorSystem : public System<SensorSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Sensors").InGroup(kPhysicsGroup).After("Attachment");
  }
};

}  // namespace tactus::builtin
