#include "sim/ecs/change_queue.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/events.h"
#include "sim/ecs/schema/deadlines.h"
#include "sim/ecs/world_core.h"

namespace tactus::internal {
namespace {

// Handlers that keep answering changes with changes would otherwise never finish.
constexpr size_t kMaxChangesPerEntity = 16;
constexpr size_t kMaxChangesBesides = 65'536;

template <class T>
const T* Find(const Storage& storage, Entity entity) {
  return reinterpret_cast<const T*>(storage.Find(entity, TypeOf<T>()));
}

std::span<const Child> ChildrenOf(const Storage& storage, Entity entity) {
  const auto* handle = reinterpret_cast<const BufferHandle*>(storage.Find(entity, TypeOf<Child>()));
  if (handle == nullptr) return {};
  return {reinterpret_cast<const Child*>(storage.buffers().Read(*handle)), handle->size};
}

}  // namespace

Storage& ChangeQueue::storage() { return core_.storage(); }

void ChangeQueue::Request(const Change& change) {
  const WorldCore::Scope scope(&core_);
  // Slots, not live entities, whose number falls as the queue is applied.
  if (changes_.size() >=
      kMaxChangesBesides + kMaxChangesPerEntity * storage().ids(Domain::kGame).slots().size()) {
    core_.Fail(ErrorCode::kResourceExhausted,
               "too many structural changes are waiting for one query or event to end");
  }
  if (!core_.failed()) changes_.push_back(change);
}

void ChangeQueue::RequestAdd(Entity entity, const RecordType& type, const void* record) {
  if (!core_.CheckRegistered(type)) return;
  const auto first_lane = static_cast<uint32_t>(change_lanes_.size());
  const uint32_t lane_count = record == nullptr ? 0 : type.lane_count;
  change_lanes_.resize(first_lane + lane_count);
  if (record != nullptr) type.pack(record, 1, change_lanes_.data() + first_lane);
  Request({Change::Kind::kAdd, entity, &type, {}, first_lane, lane_count});
}

void ChangeQueue::RequestAdd(Entity entity, const RecordValue& value) {
  const auto first_lane = static_cast<uint32_t>(change_lanes_.size());
  const auto lane_count = static_cast<uint32_t>(value.lanes.size());
  change_lanes_.insert(change_lanes_.end(), value.lanes.begin(), value.lanes.end());
  Request({Change::Kind::kAdd, entity, value.type, {}, first_lane, lane_count, value.enabled});
}

void ChangeQueue::RequestDespawn(Entity entity) {
  if (!core_.state().IsAlive(entity) || core_.failed()) return;
  Slot& slot = storage().ids(entity.domain()).Edit(entity, storage().mark().stamp);
  if (slot.despawning) return;
  slot.despawning = 1;
  Request({Change::Kind::kDespawn, entity});
}

void ChangeQueue::ApplyAll() {
  // By index and by value, because applying one can queue more.
  for (size_t i = 0; i < changes_.size() && !core_.failed(); ++i) {
    const Change change = changes_[i];
    storage().ShowNewRows();
    if (core_.state().IsAlive(change.entity)) Apply(change);
  }
  changes_.clear();
  change_lanes_.clear();
}

void ChangeQueue::Apply(const Change& change) {
  switch (change.kind) {
    case Change::Kind::kAdd:
      return ApplyAdd(change);
    case Change::Kind::kRemove:
      return ApplyRemove(change.entity, *change.type);
    case Change::Kind::kDespawn:
      return ApplyDespawn(change.entity);
    case Change::Kind::kPause:
      return ApplyPause(change.entity, true);
    case Change::Kind::kUnpause:
      return ApplyPause(change.entity, false);
    case Change::Kind::kSetParent:
      return ApplySetParent(change.entity, change.parent);
  }
}

bool ChangeQueue::Toggle(Entity entity, const RecordType& type) {
  const Location from = storage().Locate(entity);
  Table* const to = core_.CheckTableCount(storage().Toggled(*from.table, type));
  if (to == nullptr || !core_.MayAddRow(*to)) return false;
  storage().ShowNewRows();
  storage().Move(entity, from, *to);
  return true;
}

void ChangeQueue::ApplyAdd(const Change& change) {
  const RecordType& type = *change.type;
  if (type.is_client_only() && core_.options().role == WorldOptions::Role::kServer) return;
  const bool is_new = storage().Find(change.entity, type) == nullptr;
  if (is_new && type.is_client_only()) {
    storage().client_components().Add(type, change.entity);
  } else if (is_new && !Toggle(change.entity, type)) {
    return;
  }
  const std::span<Lane> lanes = std::span(change_lanes_).subspan(change.first_lane, change.lane_count);
  if (type.has_deadlines) {
    // A paused entity's clock stopped with the pause.
    const Paused* paused = Find<Paused>(storage(), change.entity);
    ArmDeadlines(type, lanes, paused == nullptr ? core_.state().now() : paused->since);
  }
  core_.WriteValue(change.entity, type, lanes, change.enabled);
  if (is_new && core_.has_init_subscribers_)
    core_.DispatchLifeCycle(TypeIndex<ComponentInitEvent>(), change.entity, &type);
}

void ChangeQueue::ApplyRemove(Entity entity, const RecordType& type) {
  if (storage().Find(entity, type) == nullptr) return;
  if (std::ranges::count(core_.shutdown_components_, &type) > 0)
    core_.DispatchLifeCycle(TypeIndex<ComponentShutdownEvent>(), entity, &type);
  if (type.is_client_only()) {
    storage().client_components().Remove(type, entity);
  } else {
    Toggle(entity, type);
  }
}

void ChangeQueue::ApplyDespawn(Entity entity) {
  if (core_.despawn_observer_ != nullptr) core_.despawn_observer_->BeforeDespawn(core_.state(), entity);
  if (core_.MayHearShutdown(storage().Locate(entity).table->archetype()))
    core_.DispatchLifeCycle(TypeIndex<ComponentShutdownEvent>(), entity, nullptr);
  for (const Child& child : ChildrenOf(storage(), entity)) RequestDespawn(child.entity);
  DetachFromParent(entity);
  storage().ShowNewRows();
  storage().Destroy(entity, storage().Locate(entity));
}

void ChangeQueue::ApplyPause(Entity entity, bool paused) {
  for (const Child& child : ChildrenOf(storage(), entity)) {
    Request({paused ? Change::Kind::kPause : Change::Kind::kUnpause, child.entity});
  }
  const Paused* current = Find<Paused>(storage(), entity);
  if (paused == (current != nullptr)) return;
  if (!paused)
    core_.EditDeadlines(entity, WorldCore::DeadlineEdit::kShift, core_.state().now() - current->since);
  if (Toggle(entity, TypeOf<Paused>()) && paused)
    new (storage().FindToWrite(entity, TypeOf<Paused>())) Paused{core_.state().now()};
}

void ChangeQueue::ApplySetParent(Entity child, Entity parent) {
  if (parent == Entity()) {
    DetachFromParent(child);
    return ApplyRemove(child, TypeOf<Parent>());
  }
  // The parent would have taken the child with it, had the two changes come the other way round.
  if (!core_.state().IsAlive(parent)) return RequestDespawn(child);
  const Parent first{parent};
  for (const Parent* above = &first; above != nullptr; above = Find<Parent>(storage(), above->entity)) {
    if (above->entity == child || above->entity.domain() != child.domain()) {
      return core_.Fail(
          ErrorCode::kFailedPrecondition,
          Concat(core_.state().Describe(parent), " cannot be the parent of ", core_.state().Describe(child),
                 ": it is that entity, its descendant, or of another domain"));
    }
  }
  DetachFromParent(child);
  if (Find<Parent>(storage(), child) == nullptr && !Toggle(child, TypeOf<Parent>())) return;
  new (storage().FindToWrite(child, TypeOf<Parent>())) Parent{parent};
  if (storage().Find(parent, TypeOf<Child>()) != nullptr || Toggle(parent, TypeOf<Child>()))
    core_.AppendChild(parent, child);
}

void ChangeQueue::DetachFromParent(Entity child) {
  const Parent* parent = Find<Parent>(storage(), child);
  if (parent == nullptr) return;
  auto* handle = reinterpret_cast<BufferHandle*>(storage().FindToWrite(parent->entity, TypeOf<Child>()));
  if (handle == nullptr) return;
  const std::span children(
      reinterpret_cast<Child*>(storage().buffers().Write(*handle, storage().mark().stamp)), handle->size);
  handle->size -= static_cast<uint32_t>(std::ranges::remove(children, child, &Child::entity).size());
}

}  // namespace tactus::internal
