// Colliders that report what overlaps them. docs/collision.md explains them.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/ecs/events.h"
#include "sim/ecs/system.h"
#include "sim/systems/collider.h"
#include "sim/systems/contact_events.h"

namespace tactus::internal {
class ColliderIndex;
}  // namespace tactus::internal

namespace tactus::builtin {

class SensorSystem;

// What overlapped a sensor at the end of the last tick's physics, in order of id.
struct SensorVisitor {
  Entity entity;

  using Writers = WrittenBy<SensorSystem>;
  static constexpr auto Spec() {
    return BufferSpec("tactus.SensorVisitors", Field("entity", &SensorVisitor::entity))
        .SendTo(Audience::kOwner)  // It would tell others where a hidden entity is.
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
  void Initialize() override;
  void Update() override;

 private:
  // Its handler raises the tick's events, so that the despawns which they ask for wait until the last.
  struct ReportEvent {};

  // Fills suspects_ with the sensors whose visitors may have changed, in order of id.
  void FindSuspects(internal::ColliderIndex& index);
  // Fills visitors_, and returns the steps of work that it took.
  int64_t FindVisitors(const internal::ColliderIndex& index, uint32_t sensor);
  // Returns whether they have changed.
  bool StoreVisitors(Entity sensor);
  // Fills crossings_ with the fast bodies that went right through a sensor, and returns the steps that were
  // not free.
  int64_t FindCrossings(const internal::ColliderIndex& index);

  void OnReportEvent(const ReportEvent& event);
  void OnComponentShutdownEvent(Entity entity, const Collider& collider, const ComponentShutdownEvent& event);

  // By proxy: the steps beyond its free ones that its last check took. Their sum is what checking all sensors
  // would take, so the limit does not depend on which were checked.
  std::vector<int64_t> costs_;
  int64_t total_cost_ = 0;
  // Scratch.
  std::vector<uint32_t> suspects_;
  std::vector<uint8_t> is_suspect_;
  std::vector<Entity> visitors_;
  std::vector<SensorExitEvent> exits_;
  std::vector<SensorEnterEvent> entries_;
  // A sensor and a visitor.
  std::vector<std::pair<Entity, Entity>> crossings_;
};

}  // namespace tactus::builtin
