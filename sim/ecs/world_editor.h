#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "sim/base/text.h"
#include "sim/ecs/buffer.h"
#include "sim/ecs/events.h"
#include "sim/ecs/timers.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_view.h"
#include "sim/math/random.h"
#include "sim/math/text.h"

namespace tactus {

// For Spawn: one field of a component, whose other fields stay as the prototype has them.
//   world().Spawn(kGoblin, Position{at}, Override(&Health::current, 20));
template <class Component, class Member>
struct Override {
  constexpr Override(Member Component::* field, const std::type_identity_t<Member>& new_value)
      : member(field), value(new_value) {}

  Member Component::* member;
  Member value;
};

namespace internal {

// What a spawn takes: a whole component, or an Override.
template <class Part>
struct SpawnPart {
  using Component = Part;
};
template <class T, class Member>
struct SpawnPart<Override<T, Member>> {
  using Component = T;
};
template <class Part>
using ComponentOf = typename SpawnPart<Part>::Component;
template <class Part>
concept Spawnable = Record<ComponentOf<Part>>;

}  // namespace internal

// Reads and changes a world, as the system `Who`.
//
// A misuse, such as Get of a component that is not there, stops this one world with a message. The
// call still returns something harmless, so the system can run to its end.
template <class Who = Unrestricted>
class WorldEditor : public WorldReader<Who> {
 public:
  explicit WorldEditor(internal::WorldCore& core) : WorldReader<Who>(core) {}
  // For tests and tools. Changes made outside a step are in no frame, so peers and replays miss them.
  explicit WorldEditor(World& world)
    requires std::is_same_v<Who, Unrestricted>
      : WorldReader<Who>(*world.core_) {}

  // False in a frame of a paused world.
  bool advancing() const { return core().advancing(); }
  const WorldOptions& options() const { return core().options(); }
  // Draw into named variables: the order in which a call's arguments are evaluated differs between compilers.
  Random& random() const { return internal::CheckChangesSharedState<Who>(), core().data().random; }
  // A unit vector, which in a world of 2 dimensions has no z.
  Vec3 RandomDirection() const { return internal::CheckChangesSharedState<Who>(), core().RandomDirection(); }

  // Another system of this world, to call its methods. It is const to a client-only caller, unless it is
  // client-only too.
  template <class S>
  auto& System() const {
    constexpr Side kSide = internal::SideOf<S>();
    static_assert(!internal::kIsSystem<Who> || kSide == Side::kShared || kSide == internal::SideOf<Who>(),
                  "a client-only or server-only system can be called only by a system of that side");
    using Callee = std::conditional_t<internal::kIsClientOnly<Who> && kSide == Side::kShared, const S, S>;
    internal::SystemBase* system = core().FindSystem(internal::TypeIndex<S>());
    if (system == nullptr) [[unlikely]]
      system = &core().FailMissingSystem(S::Spec().name, std::make_unique<S>());
    return static_cast<Callee&>(*system);
  }

  template <class T>
  const T& Prototype(ProtoId<T> id) const {
    if (const T* prototype = this->content().Find(id)) return *prototype;
    return *static_cast<T*>(
        core().FailMissing(TypeOf<T>(), Concat("a ProtoId names no ", TypeOf<T>().name, " prototype")));
  }

  // Components

  template <class T>
  const T& Get(Entity entity) const {
    const T* component = this->template Find<T>(entity);
    return component != nullptr ? *component : *static_cast<T*>(FailMissing(entity, TypeOf<T>()));
  }
  template <class T>
  T& Edit(Entity entity) const {
    T* component = TryEdit<T>(entity);
    return component != nullptr ? *component : *static_cast<T*>(FailMissing(entity, TypeOf<T>()));
  }
  // Null if the entity lacks it.
  template <class T>
  T* TryEdit(Entity entity) const {
    internal::CheckWrite<Who, T>();
    internal::CheckNotBuffer<T>();
    return reinterpret_cast<T*>(storage().FindToWrite(entity, TypeOf<T>()));
  }
  // A chunk's values, or null if its entities lack T. Unlike every other access it does not note the write,
  // so that saves and snapshots can skip a chunk at rest: call MarkEdited if any value has changed. Threads
  // may call both at once, for different chunks.
  template <class T>
  T* EditUnmarked(const EntityChunk& chunk) const {
    internal::CheckWrite<Who, T>();
    return chunk.Values<T>();
  }
  template <class T>
  void MarkEdited(const EntityChunk& chunk) const {
    internal::CheckWrite<Who, T>();
    if (const uint32_t column = chunk.ColumnOf<T>())
      chunk.table_->Touch(chunk.index_, column, storage().mark());
  }
  template <class T>
  Buffer<T> EditItems(Entity entity) const {
    static_assert(internal::kOptions<T>.role == RecordRole::kBuffer,
                  "EditItems needs a record with a BufferSpec");
    internal::CheckWrite<Who, T>();
    if (auto* cell = storage().FindToWrite(entity, TypeOf<T>()))
      return {core(), *reinterpret_cast<internal::BufferHandle*>(cell)};
    FailMissing(entity, TypeOf<T>());
    return {core(), core().stand_in_buffer()};
  }
  template <class T>
  T& EditSingleton() const {
    static_assert(internal::kOptions<T>.role == RecordRole::kSingleton,
                  "EditSingleton needs a record with a SingletonSpec");
    const Entity entity = internal::FindSingleton(storage(), TypeOf<T>());
    return Edit<T>(entity == Entity() ? core().SpawnHidden(TypeOf<T>(), TypeOf<T>().defaults) : entity);
  }
  // A ModuleState.
  template <class T>
  T& EditState() const {
    internal::CheckChangesSharedState<Who>();
    return static_cast<T&>(core().EditState(internal::ModuleStateType::Of<T>()));
  }
  // Takes effect at once.
  template <class T>
  void SetEnabled(Entity entity, bool enabled) const {
    static_assert(internal::kOptions<T>.enableable, "this component's spec is not Enableable()");
    if (TryEdit<T>(entity) == nullptr) return static_cast<void>(FailMissing(entity, TypeOf<T>()));
    storage().SetEnabled(entity, TypeOf<T>(), enabled);
  }

  // Decides which team-only ghosts, fields and events the player gets. It does nothing for a player with no
  // seat.
  void SetTeam(PlayerId player, std::optional<TeamId> team) const {
    internal::CheckChangesSharedState<Who>();
    std::byte* seat = storage().FindToWrite(internal::FindSeat(storage(), player), TypeOf<Seat>());
    if (seat != nullptr) reinterpret_cast<Seat*>(seat)->team = team;
  }

  // Calls fn(entity, component) for each T whose Timer or Countdown has passed. A timer's deadline has
  // its interval added before each call, so it never drifts. A countdown is due until it is changed.
  template <class T, class... Filters, class Fn>
  void EachDue(Fn fn) const {
    internal::EachDue<Who, T, Filters...>(core(), fn);
  }

  // Spawning takes effect at once, so the new entity can be read and edited. The given components
  // replace or add to the prototype's, and each Override changes one field, in the order given and before any
  // life-cycle event. A deadline left at zero is set from now.

  template <Domain kDomain = Domain::kGame, internal::Spawnable... Components>
  Entity Spawn(EntityProtoId id, const Components&... components) const {
    internal::CheckDomain<Who, kDomain>();
    const EntityPrototype* prototype = this->content().Find(id);
    if (prototype == nullptr) return Fail("a ProtoId names no entity prototype"), Entity();
    return SpawnInto(TableWith<Components...>(core().TableFor(kDomain, *prototype)), prototype,
                     components...);
  }
  template <Domain kDomain = Domain::kGame, internal::Spawnable... Components>
  Entity Spawn(const Components&... components) const {
    internal::CheckDomain<Who, kDomain>();
    const uint32_t number = internal::TypeIndex<std::tuple<InDomain<kDomain>, Components...>>();
    internal::Table*& table = storage().ShortcutTo(internal::Storage::Shortcut::kTypeList, number);
    if (table == nullptr) [[unlikely]]
      table = TableWith<Components...>(core().TableFor(kDomain, nullptr));
    return SpawnInto(table, nullptr, components...);
  }
  // Whether the prototype exists, and one more of it would stay within max_entities.
  bool CanSpawn(EntityProtoId id) const {
    const EntityPrototype* prototype = this->content().Find(id);
    return prototype != nullptr && core().HasRoom(Domain::kGame, this->content().FamilySize(*prototype));
  }

  // Structural changes. Inside a query or an event they wait until the outermost one ends, and then
  // apply in the order asked. One aimed at a dead entity does nothing.

  // Replaces the component if it is there.
  template <class T>
  void Add(Entity entity, const T& component = T()) const {
    CheckStructural<T>();
    internal::CheckNotBuffer<T>();
    core().changes().RequestAdd(entity, TypeOf<T>(), &component);
  }
  // Empties the buffer if it is there.
  template <class T>
  void AddBuffer(Entity entity) const {
    static_assert(internal::kOptions<T>.role == RecordRole::kBuffer,
                  "AddBuffer needs a record with a BufferSpec");
    CheckStructural<T>();
    core().changes().RequestAdd(entity, TypeOf<T>(), nullptr);
  }
  template <class T>
  void Remove(Entity entity) const {
    CheckStructural<T>();
    core().changes().Request({Change::Kind::kRemove, entity, &TypeOf<T>()});
  }
  // Despawn, Pause and Unpause reach the entity's children too.
  void Despawn(Entity entity) const { internal::CheckChangesSharedState<Who>(), core().Despawn(entity); }
  void Pause(Entity entity) const { RequestShared({Change::Kind::kPause, entity}); }
  // Moves the entity's deadlines later by the time that it was paused.
  void Unpause(Entity entity) const { RequestShared({Change::Kind::kUnpause, entity}); }
  void SetParent(Entity child, Entity parent) const {
    RequestShared({Change::Kind::kSetParent, child, nullptr, parent});
  }
  void ClearParent(Entity child) const { RequestShared({Change::Kind::kSetParent, child}); }

  // Events. Handlers run before the call returns, in the order of their systems and then of subscription.

  // To the subscribers of the target's enabled components.
  template <class Event>
  void Raise(Entity target, Event&& event) const {
    Dispatch(&target, event);
  }
  template <class Event>
  void Broadcast(Event&& event) const {
    Dispatch(nullptr, event);
  }
  // Raises an AttemptEvent, and returns whether it may go ahead. The first handler to cancel it is the last
  // to see it.
  template <class Event>
  [[nodiscard]] bool Attempt(Entity target, Event&& event) const {
    static_assert(std::is_base_of_v<AttemptEvent, std::remove_reference_t<Event>>,
                  "Attempt needs an AttemptEvent");
    Dispatch(&target, event);
    return !event.cancelled;
  }
  // Sends a record with an EventSpec to one player's clients, or to every client. A ghost client does not get
  // an event that names an entity which is hidden from it.
  template <class Event>
  void Notify(const Event& event, std::optional<PlayerId> recipient = std::nullopt) const {
    Notify<Event>(event, Recipients{.player = recipient});
  }
  // Sends it to a team, to those who see an entity, or expressly to all:
  //   Notify(AlarmEvent{base}, Recipients::Team(2));
  template <class Event, std::same_as<Recipients> To>  // So that a braced player's id is not ambiguous.
  void Notify(const Event& event, const To& to) const {
    static_assert(internal::kOptions<Event>.role == RecordRole::kEvent,
                  "Notify needs a record with an EventSpec");
    internal::CheckChangesSharedState<Who>();
    if (core().CheckRegistered(TypeOf<Event>())) core().report().AddEvent(TypeOf<Event>(), &event, to);
  }

  // Adds a line to the admin log, from text, numbers, vectors and entities, which are described:
  //   Log("combat", attacker, " hit ", victim, " for ", damage);
  template <class... Parts>
  void Log(std::string_view category, const Parts&... parts) const {
    std::string& message = core().log_scratch();
    message.clear();
    (AppendPart(message, parts), ...);
    core().report().AddLogEntry(category, message);
  }

  // Stops this world, and no other.
  void Fail(std::string_view cause) const { core().Fail(ErrorCode::kFailedPrecondition, cause); }

  // Differs for each run of a system and each command, so a cache can tell when to rebuild. No result may
  // depend on its value.
  uint64_t activity_serial() const { return core().activity_serial(); }
  // Gives versions to the chunks that have been written: see VersionOf. Call it only from a system's own
  // Update, while nothing holds a reference through which it will still write.
  void SealWrites() const { storage().RenewStamp(); }

 private:
  using Change = internal::Change;
  using WorldReader<Who>::core;
  using WorldReader<Who>::storage;

  template <class T>
  static constexpr void CheckStructural() {
    internal::CheckWrite<Who, T>();
    static_assert(internal::kOptions<T>.role != RecordRole::kSingleton,
                  "a singleton is reached through EditSingleton");
  }

  void RequestShared(const Change& change) const {
    internal::CheckChangesSharedState<Who>(), core().changes().Request(change);
  }

  void* FailMissing(Entity entity, const RecordType& type) const {
    return core().FailMissing(type, Concat(this->Describe(entity), " has no ", type.name));
  }

  template <class... Components>
  internal::Table* TableWith(internal::Table* table) const {
    ((table = core().TableWith(table, TypeOf<internal::ComponentOf<Components>>())), ...);
    return table;
  }

  template <class... Components>
  Entity SpawnInto(internal::Table* table, const EntityPrototype* prototype,
                   const Components&... components) const {
    internal::CheckChangesSharedState<Who>();
    const Entity entity = core().BeginSpawn(table);
    if (entity == Entity()) [[unlikely]]
      return entity;
    (ConstructDefault<Components>(*table, table->size() - 1), ...);
    if (prototype != nullptr) core().WritePrototype(entity, *prototype);
    (Construct(*table, table->size() - 1, components), ...);
    core().FinishSpawn(entity, *table, prototype);
    return entity;
  }

  // An Override needs a component to change, even if the prototype has none.
  template <class Part>
  static void ConstructDefault(internal::Table& table, uint32_t row) {
    if constexpr (!Record<Part>) Construct(table, row, internal::ComponentOf<Part>());
  }

  template <class T, class Member>
  static void Construct(internal::Table& table, uint32_t row, const Override<T, Member>& change) {
    reinterpret_cast<T*>(table.Cell(row, table.ColumnOf(internal::TypeIndex<T>())))->*change.member =
        change.value;
  }

  template <class T>
  static void Construct(internal::Table& table, uint32_t row, const T& component) {
    CheckStructural<T>();
    internal::CheckNotBuffer<T>();
    static_assert(internal::kOptions<T>.side != Side::kClientOnly,
                  "add a client-only component after the spawn");
    if constexpr (!std::is_empty_v<T>)
      new (table.Cell(row, table.ColumnOf(internal::TypeIndex<T>()))) T(component);
  }

  template <class Event>
  void Dispatch(const Entity* target, Event& event) const {
    static_assert(!std::is_const_v<Event>, "handlers may write to an event, so it cannot be const");
    internal::CheckChangesSharedState<Who>();
    const bool* cancelled = nullptr;
    if constexpr (std::is_base_of_v<AttemptEvent, Event>) cancelled = &event.cancelled;
    core().Dispatch(internal::TypeIndex<Event>(), target, &event, cancelled);
  }

  template <class Part>
  void AppendPart(std::string& message, const Part& part) const {
    if constexpr (std::is_same_v<Part, Entity>) {
      this->state().AppendDescription(part, message);
    } else if constexpr (internal::OneOf<Part, Vec2, Vec3>) {
      // In pieces that are short enough for a string not to allocate.
      message.append("[").append(ToString(part.x)).append(", ").append(ToString(part.y));
      if constexpr (std::is_same_v<Part, Vec3>) message.append(", ").append(ToString(part.z));
      message.append("]");
    } else if constexpr (internal::OneOf<Part, Fixed, Angle, TimeSpan>) {
      message += ToString(part);
    } else {
      AppendText(message, part);
    }
  }
};

}  // namespace tactus
