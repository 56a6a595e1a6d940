#pragma once

#include <cstdint>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

class Storage;
class WorldCore;

// A change that moves rows, and so must wait for running queries and events to end.
struct Change {
  enum class Kind : uint8_t { kAdd, kRemove, kDespawn, kPause, kUnpause, kSetParent };

  Kind kind;
  Entity entity;
  // For kAdd and kRemove.
  const RecordType* type = nullptr;
  // For kSetParent; the default entity clears it.
  Entity parent;
  // For kAdd: the value, as a range of the queue's own lanes.
  uint32_t first_lane = 0;
  uint32_t lane_count = 0;
  bool enabled = true;
};

// A world's structural changes. Each applies at once outside a WorldCore::Scope, and otherwise in order when
// the last one ends. One aimed at a dead entity does nothing.
class ChangeQueue {
 public:
  explicit ChangeQueue(WorldCore& core) : core_(core) {}

  void Request(const Change& change);
  // `record` is the C++ struct; null for an empty buffer.
  void RequestAdd(Entity entity, const RecordType& type, const void* record);
  void RequestAdd(Entity entity, const RecordValue& value);
  void RequestDespawn(Entity entity);

  bool empty() const { return changes_.empty(); }
  // For the end of the outermost scope.
  void ApplyAll();

 private:
  Storage& storage();
  void Apply(const Change& change);
  void ApplyAdd(const Change& change);
  void ApplyRemove(Entity entity, const RecordType& type);
  void ApplyDespawn(Entity entity);
  void ApplyPause(Entity entity, bool paused);
  void ApplySetParent(Entity child, Entity parent);
  // Moves the entity to the table with the component if it lacks it, and the other way round.
  bool Toggle(Entity entity, const RecordType& type);
  void DetachFromParent(Entity child);

  WorldCore& core_;
  std::vector<Change> changes_;
  std::vector<Lane> change_lanes_;
};

}  // namespace tactus::internal
