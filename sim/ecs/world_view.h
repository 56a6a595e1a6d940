#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>

#include "sim/ecs/access.h"
#include "sim/ecs/components.h"
#include "sim/ecs/entity_chunk.h"
#include "sim/ecs/query.h"
#include "sim/ecs/world_core.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// Reads a world by C++ type, as `Who`. It is two pointers: pass it by value.
//
// A reference, pointer or span into the world lasts until the enclosing query or event ends. Outside
// one, it lasts until the next query, event or structural change.
template <class Who>
class WorldReader {
 public:
  explicit WorldReader(const WorldState& state) : state_(&state) {}

  const WorldState& state() const { return *state_; }
  const Content& content() const { return state_->content(); }
  const WorldSettings& settings() const { return content().settings(); }
  // A module's section of the settings.
  template <class T>
  const T& settings() const {
    return content().template settings<T>();
  }
  uint32_t rules_version() const { return state_->rules_version(); }
  int64_t tick() const { return state_->tick(); }
  TimeSpan now() const { return state_->now(); }
  TimeSpan tick_length() const { return content().tick_length(); }

  // Entities

  bool IsAlive(Entity entity) const { return state_->IsAlive(entity); }
  // True from Despawn until the query or event that called it ends.
  bool IsDespawning(Entity entity) const {
    const internal::Slot* slot = storage().ids(entity.domain()).Find(entity);
    return slot != nullptr && slot->despawning;
  }
  bool IsPaused(Entity entity) const { return Has<Paused>(entity); }
  std::string_view Name(Entity entity) const { return state_->Name(entity); }
  std::string Describe(Entity entity) const { return state_->Describe(entity); }
  // The origin for an entity that has none.
  Vec3 Position(Entity entity) const {
    const auto* position = Find<tactus::Position>(entity);
    return position == nullptr ? Vec3() : position->value;
  }
  std::optional<Entity> ParentOf(Entity entity) const {
    const Parent* parent = Find<Parent>(entity);
    return parent == nullptr ? std::nullopt : std::optional(parent->entity);
  }
  std::span<const Child> ChildrenOf(Entity entity) const { return Items<Child>(entity); }

  // Components. These see disabled ones too, and a dead entity has none.

  template <class T>
  bool Has(Entity entity) const {
    return FindCell<T>(entity) != nullptr;
  }
  template <class T>
  bool IsEnabled(Entity entity) const {
    internal::CheckRead<Who, T>();
    return storage().IsEnabled(entity, TypeOf<T>());
  }
  template <class T>
  const T* Find(Entity entity) const {
    internal::CheckNotBuffer<T>();
    return reinterpret_cast<const T*>(FindCell<T>(entity));
  }
  // A buffer's items; none if the entity lacks the buffer.
  template <class T>
  std::span<const T> Items(Entity entity) const {
    static_assert(internal::kOptions<T>.role == RecordRole::kBuffer,
                  "Items needs a record with a BufferSpec");
    const auto* handle = reinterpret_cast<const internal::BufferHandle*>(FindCell<T>(entity));
    if (handle == nullptr) return {};
    return {reinterpret_cast<const T*>(storage().buffers().Read(*handle)), handle->size};
  }
  // The default value, until a scene or a system sets it.
  template <class T>
  const T& Singleton() const {
    static_assert(internal::kOptions<T>.role == RecordRole::kSingleton,
                  "Singleton needs a record with a SingletonSpec");
    return OrDefault(Find<T>(internal::FindSingleton(storage(), TypeOf<T>())));
  }
  // A ModuleState, which is empty until a system edits it.
  template <class T>
  const T& State() const {
    return state_->State<T>();
  }

  // Players

  bool HasSeat(PlayerId player) const { return IsAlive(internal::FindSeat(storage(), player)); }
  // A default one for a player with none.
  const Seat& SeatOf(PlayerId player) const {
    return OrDefault(Find<Seat>(internal::FindSeat(storage(), player)));
  }
  std::optional<TeamId> TeamOf(PlayerId player) const { return SeatOf(player).team; }
  // How many ticks behind was the world that the player saw as it gave its latest input.
  Fixed ViewLag(PlayerId player) const { return SeatOf(player).view_lag; }
  // The tick that the player meant this tick's input for, which is earlier if it came late.
  int64_t InputTick(PlayerId player) const {
    const Seat& seat = SeatOf(player);
    return seat.late_at == tick() ? tick() - seat.late_by : tick();
  }
  // The player's latest input; the default one before the first, and without a seat.
  template <class T>
  const T& Input(PlayerId player) const {
    static_assert(internal::kOptions<T>.role == RecordRole::kInput, "Input needs a record with an InputSpec");
    return OrDefault(Find<T>(internal::FindSeat(storage(), player)));
  }

  // Queries, as described in query.h. Structural changes wait until the outermost one ends, and it
  // does not visit entities that are spawned meanwhile.

  template <class... Filters, class Fn>
  void Each(Fn fn) const {
    const internal::WorldCore::Scope scope(core_);
    internal::Query<Who, Filters...>::Each(storage(), fn);
  }
  // Where the spans begin and end is not part of the state, so results must not depend on it.
  template <class... Filters, class Fn>
  void EachChunk(Fn fn) const {
    const internal::WorldCore::Scope scope(core_);
    internal::Query<Who, Filters...>::EachChunk(storage(), fn);
  }
  // Calls fn(const EntityChunk&), for a system that shares work among threads or picks components as it goes.
  template <class... Filters, class Fn>
  void EachWholeChunk(Fn fn) const {
    const internal::WorldCore::Scope scope(core_);
    const auto visit = [&]<class Accepts>(internal::Table& table, uint32_t index, uint32_t rows, Accepts) {
      static_assert(!Accepts::kSkips, "this filter can split a chunk: add IncludeDisabled, or use Each");
      fn(EntityChunk(table, index, rows));
    };
    internal::Query<Who, Filters...>::Run(storage(), std::tuple<>(), visit);
  }
  template <class... Filters>
  size_t Count() const {
    return internal::Query<Who, Filters...>::Count(storage());
  }

  // Changes. Every mutable access is noted, by chunk, so these never miss a write at or after
  // `since_tick`, nor a rewind, but can include an entity whose neighbour was written.

  template <class T>
  bool ChangedSince(Entity entity, int64_t since_tick) const {
    const auto [table, row] = storage().Locate(entity);
    return table != nullptr && ChunkChanged<T>(*table, table->ChunkOf(row), since_tick);
  }
  // EachChunk, over the entities whose T changed.
  template <class T, class... Filters, class Fn>
  void EachChunkChangedSince(int64_t since_tick, Fn fn) const {
    const internal::WorldCore::Scope scope(core_);
    internal::Query<Who, With<T>, Filters...>::EachChunk(storage(), fn,
                                                         [&](const internal::Table& table, uint32_t chunk) {
                                                           return ChunkChanged<T>(table, chunk, since_tick);
                                                         });
  }

  // For a cache that is kept from tick to tick. It covers the chunk's entities, and those of the listed
  // components and buffers that they have. Versions can differ where the values do not, so no result may
  // depend on them. A chunk that was written since this tick's systems began has none until SealWrites.
  template <class... Types>
  ChunkVersion VersionOf(const EntityChunk& chunk) const {
    const internal::Table& table = *chunk.table_;
    const uint64_t stamp = std::max({table.LastWrite(chunk.index_, 0).stamp,
                                     table.LastWrite(chunk.index_, chunk.ColumnOf<Types>()).stamp...});
    return {table.index(), chunk.index_, chunk.size_, stamp == storage().mark().stamp ? 0 : stamp};
  }

 protected:
  explicit WorldReader(internal::WorldCore& core) : state_(&core.state()), core_(&core) {}

  internal::WorldCore& core() const { return *core_; }
  // Mutable for the sake of editors. CheckWrite keeps every other reader from writing.
  internal::Storage& storage() const { return const_cast<internal::Storage&>(state_->data_.storage); }

 private:
  template <class T>
  const std::byte* FindCell(Entity entity) const {
    internal::CheckRead<Who, T>();
    if constexpr (internal::kOptions<T>.side == Side::kClientOnly) return storage().Find(entity, TypeOf<T>());
    const auto [table, row] = storage().Locate(entity);
    const uint32_t column = table == nullptr ? 0 : table->ColumnOf(internal::TypeIndex<T>());
    return column == 0 ? nullptr : table->Cell(row, column);
  }

  template <class T>
  static const T& OrDefault(const T* value) {
    static const T kDefault{};
    return value == nullptr ? kDefault : *value;
  }

  template <class T>
  static bool ChunkChanged(const internal::Table& table, uint32_t chunk, int64_t since_tick) {
    static_assert(!internal::kIsSystem<Who> || internal::kIsClientOnly<Who>,
                  "change versions depend on chunks and on history, so only observers and client-only "
                  "systems may use them");
    static_assert(internal::kOptions<T>.side != Side::kClientOnly,
                  "client-only components have no change versions");
    return table.LastWrite(chunk, table.ColumnOf(internal::TypeIndex<T>())).tick >= since_tick;
  }

  const WorldState* state_;
  // Null for an observer.
  internal::WorldCore* core_ = nullptr;
};

using WorldView = WorldReader<Observer>;

}  // namespace tactus
