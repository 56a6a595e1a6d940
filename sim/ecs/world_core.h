#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/change_queue.h"
#include "sim/ecs/content.h"
#include "sim/ecs/event_bus.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/world_options.h"
#include "sim/ecs/world_state.h"

namespace tactus::internal {

// Each gives a hidden entity, or the default entity if there is none.
Entity FindSingleton(const Storage& storage, const RecordType& type);
Entity FindSeat(const Storage& storage, PlayerId player);

// The untyped engine behind World, WorldEditor and the commands.
class WorldCore {
 public:
  static constexpr int kMaxEventDepth = 32;
  static constexpr size_t kMaxArchetypes = 16'384;

  // While one exists, changes are queued and new rows are hidden from queries.
  class Scope {
   public:
    // Does nothing for null.
    explicit Scope(WorldCore* core) : core_(core) {
      if (core_ != nullptr) ++core_->depth_;
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (core_ != nullptr) core_->EndScope();
    }

   private:
    WorldCore* core_;
  };

  WorldCore(std::shared_ptr<const Content> content, const WorldOptions& options);

  const WorldState& state() const { return state_; }
  StateData& data() { return state_.data_; }
  Storage& storage() { return data().storage; }
  const Content& content() const { return state_.content(); }
  const WorldOptions& options() const { return options_; }
  FrameReport& report() { return report_; }
  void set_despawn_observer(std::shared_ptr<DespawnObserver> observer) {
    despawn_observer_ = std::move(observer);
  }
  void set_supervisor(std::shared_ptr<Supervisor> supervisor) { options_.supervisor = std::move(supervisor); }
  EventBus& bus() { return bus_; }

  // Systems

  // A server takes many small worlds in turn, so a step finds the caches cold. This lets its misses overlap.
  void PrefetchForStep();
  void RunSystems(bool advancing);
  // Whether the running frame advances time.
  bool advancing() const { return advancing_; }
  // Names what runs next, for failures, and gives it a new activity_serial.
  void BeginActivity(std::string_view name);
  uint64_t activity_serial() const { return activity_serial_; }
  // Null unless that system runs in this world.
  SystemBase* FindSystem(uint32_t index) const {
    return index < system_by_index_.size() ? system_by_index_[index] : nullptr;
  }
  // Fails the world, and returns a system that never runs, whose methods can be called harmlessly.
  SystemBase& FailMissingSystem(std::string_view name, std::unique_ptr<SystemBase> stand_in);
  void Restore(const WorldState& state);

  // The first failure stands. After it, nothing is spawned, moved or dispatched.
  void Fail(ErrorCode code, std::string_view message);
  // Fails the world, and returns a default value that can be written harmlessly.
  void* FailMissing(const RecordType& type, std::string_view message);
  // An empty buffer for a failed world, in which it cannot grow.
  BufferHandle& stand_in_buffer() { return stand_in_buffer_; }
  bool failed() const { return !failure_.ok(); }
  const Status& failure() const { return failure_; }
  // Fails the world unless the type was added to the game.
  bool CheckRegistered(const RecordType& type);
  // Makes it if need be. Fails the world unless the type was added to the game.
  ModuleState& EditState(const ModuleStateType& type);

  Vec3 RandomDirection() {
    return content().settings().dimensions == 2 ? ToVec3(data().random.Direction2())
                                                : data().random.Direction3();
  }

  std::string& log_scratch() { return log_scratch_; }

  // Events

  // Without a target, goes to the broadcast subscribers. Stops once `*cancelled`, if given, is true.
  void Dispatch(uint32_t event_index, const Entity* target, void* event, const bool* cancelled = nullptr);
  // To one component's subscribers, or to all if `only` is null.
  void DispatchLifeCycle(uint32_t event_index, Entity target, const RecordType* only);

  // Spawning

  bool HasRoom(Domain domain, uint64_t count) const {
    return state_.entity_count(domain) + count <= content().max_entities(domain);
  }
  // These give null once the world has failed. `values` is the content's prototype, or a changed copy.
  Table* TableFor(Domain domain, const EntityPrototype* values);
  Table* TableFor(Domain domain, const EntityPrototype& prototype);
  Table* TableWith(Table* table, const RecordType& type);

  // A new row, whose components the caller must fill before FinishSpawn. On failure the entity is not alive.
  Entity BeginSpawn(Table* table) {
    if (table == nullptr || failed() || !HasRoom(table->archetype().key().domain, 1)) [[unlikely]]
      return FailFull(table);
    if (!MayAddRow(*table)) [[unlikely]]
      return {};
    const Entity entity = storage().Create(*table);
    if (depth_ > 0) storage().HideLastRow(*table);
    return entity;
  }
  void WritePrototype(Entity entity, const EntityPrototype& values);
  // The entity must have the component.
  void WriteValue(Entity entity, const RecordType& type, std::span<const Lane> lanes, bool enabled);
  // Arms deadlines, spawns the children and raises the life-cycle events.
  void FinishSpawn(Entity entity, const Table& table, const EntityPrototype* values) {
    const bool plain = !has_init_subscribers_ && table.archetype().deadline_columns().empty() &&
                       (values == nullptr || values->children.empty()) &&
                       storage().client_components().empty();
    if (!plain) InitializeEntity(entity, values);
    if (depth_ == 0) storage().ShowNewRows();
  }
  // A new entity with this one component.
  Entity SpawnHidden(const RecordType& type, std::span<const Lane> lanes);

  // Changes

  ChangeQueue& changes() { return changes_; }
  // As ChangeQueue::RequestDespawn, but it skips the queue when nothing can tell the difference.
  void Despawn(Entity entity);
  bool IsOutermostScope() const { return depth_ == 1; }
  // Fails the world past a limit.
  bool ResizeBuffer(BufferHandle& handle, const RecordType& type, size_t size);

 private:
  friend class ChangeQueue;

  void EndScope() {
    if (depth_ == 1 && !changes_.empty()) changes_.ApplyAll();
    if (--depth_ == 0) storage().ShowNewRows();
  }
  // False only if nothing subscribes to the ComponentShutdownEvent of such an entity's components.
  bool MayHearShutdown(const Archetype& archetype) const;
  void Deliver(const Subscription& subscription, Entity target, void* event);

  // These fail the world if its supervisor refuses the memory.
  bool MayAddRow(Table& table) { return table.size() < table.granted_rows() || AskForRows(table); }
  bool MayGrow(size_t bytes, size_t entities);
  bool AskForRows(Table& table);

  Entity FailFull(const Table* table);
  Table* CheckTableCount(Table& table);
  void InitializeEntity(Entity entity, const EntityPrototype* values);
  void SpawnChildren(Entity parent, const EntityPrototype& values);
  void AddClientComponents(Entity entity, const EntityPrototype& values);
  // The parent must have the Child buffer.
  void AppendChild(Entity parent, Entity child);
  enum class DeadlineEdit : uint8_t { kArm, kShift };
  void EditDeadlines(Entity entity, DeadlineEdit edit, TimeSpan time);

  WorldState state_;
  WorldOptions options_;
  std::vector<std::unique_ptr<SystemBase>> systems_;
  std::vector<SystemBase*> system_by_index_;
  EventBus bus_;
  bool has_init_subscribers_ = false;
  // Those whose ComponentShutdownEvent has a subscriber.
  std::vector<const RecordType*> shutdown_components_;
  FrameReport report_;
  std::shared_ptr<DespawnObserver> despawn_observer_;
  Status failure_;
  // A fault of the game itself, which no restore mends.
  Status start_up_failure_;
  bool advancing_ = false;
  std::string_view activity_;
  uint64_t activity_serial_ = 0;

  int depth_ = 0;
  int event_depth_ = 0;
  ChangeQueue changes_{*this};

  // Reused, so that a steady tick does not allocate.
  std::vector<Lane> lane_scratch_;
  std::string log_scratch_;
  // By RecordType::index.
  std::vector<std::vector<std::byte>> stand_ins_;
  BufferHandle stand_in_buffer_;
  std::vector<std::unique_ptr<SystemBase>> stand_in_systems_;
};

}  // namespace tactus::internal
