#include "sim/ecs/commands.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/events.h"
#include "sim/ecs/schema/deadlines.h"
#include "sim/ecs/world_view.h"

namespace tactus {
namespace {

using internal::Change;
using internal::Table;
using internal::WorldCore;

// How many of a command's entities the admin log describes.
constexpr size_t kMaxDescribed = 8;

RecordValue& FindOrAdd(EntityPrototype& prototype, const RecordType& type) {
  const auto found = std::ranges::find(prototype.components, &type, &RecordValue::type);
  return found != prototype.components.end() ? *found
                                             : prototype.components.emplace_back(RecordValue::Default(type));
}

// The spawn's prototype with its overrides, and with the components that its placement sets.
Result<EntityPrototype> SpawnValues(const Content& content, const SpawnCommand& spawn) {
  const EntityPrototype* prototype = content.Find(spawn.prototype);
  if (prototype == nullptr) return NotFound("the prototype does not exist, or is abstract");
  EntityPrototype values = *prototype;
  for (const Patch& patch : spawn.overrides) {
    TACTUS_RETURN_IF_ERROR(content.CheckAuthored(patch));
    RecordValue& value = FindOrAdd(values, *patch.type);
    patch.ApplyTo(value);
    TACTUS_RETURN_IF_ERROR(content.Check(*value.type, value.lanes));
  }
  if (std::ranges::any_of(spawn.overrides,
                          [&](const Patch& set) { return content.game().Checks(*set.type); }))
    TACTUS_RETURN_IF_ERROR(content.game().CheckEntity(values.components, content.settings().dimensions));
  if (spawn.at || spawn.area) FindOrAdd(values, TypeOf<Position>());
  if (spawn.speed != 0) FindOrAdd(values, TypeOf<Velocity>());
  return values;
}

Status CheckPlacement(const Content& content, const SpawnCommand& spawn) {
  if (spawn.at && spawn.area) return InvalidArgument("a spawn takes at or area, not both");
  if (spawn.speed < 0) return InvalidArgument("speed must not be negative");
  const Box area = spawn.area.value_or(Box{spawn.at.value_or(Vec3()), spawn.at.value_or(Vec3())});
  if (!area.Contains(area.min)) return InvalidArgument("area: min must not be above max");
  if (content.settings().dimensions == 2 && (area.min.z != 0 || area.max.z != 0)) {
    return InvalidArgument(Concat(spawn.at ? "at" : "area", ": z must be 0 in a world of 2 dimensions"));
  }
  return {};
}

void Place(WorldCore& core, Entity entity, const SpawnCommand& spawn) {
  Random& random = core.data().random;
  if (spawn.at || spawn.area) {
    new (core.storage().FindToWrite(entity, TypeOf<Position>()))
        Position{spawn.at ? *spawn.at : random.Inside(*spawn.area)};
  }
  if (spawn.speed != 0) {
    new (core.storage().FindToWrite(entity, TypeOf<Velocity>()))
        Velocity{core.RandomDirection() * spawn.speed};
  }
}

Status Spawn(WorldCore& core, const SpawnCommand& spawn, std::vector<Entity>& spawned) {
  const Content& content = core.content();
  TACTUS_RETURN_IF_ERROR(CheckPlacement(content, spawn));
  const Result<EntityPrototype> values = SpawnValues(content, spawn);
  if (!values.ok()) return values.status();
  const uint64_t total = uint64_t{spawn.count} * content.FamilySize(*content.Find(spawn.prototype));
  if (!core.HasRoom(Domain::kGame, total)) {
    return ResourceExhausted(
        Concat(total, " more entities would pass max_entities, which is ", content.settings().max_entities));
  }
  Table* const table = core.TableFor(Domain::kGame, &*values);
  for (uint32_t i = 0; i < spawn.count; ++i) {
    const Entity entity = core.BeginSpawn(table);
    if (core.failed()) break;
    core.WritePrototype(entity, *values);
    Place(core, entity, spawn);
    core.FinishSpawn(entity, *table, &*values);
    spawned.push_back(entity);
  }
  return core.failure();
}

// Null if it is not a seat.
Seat* EditSeat(WorldCore& core, Entity seat) {
  return reinterpret_cast<Seat*>(core.storage().FindToWrite(seat, TypeOf<Seat>()));
}

// Runs one command. Each operator checks everything before it changes anything.
class CommandRunner {
 public:
  CommandRunner(WorldCore& core, std::string_view issuer, std::vector<Entity>& spawned)
      : core_(core), state_(core.state()), issuer_(issuer), spawned_(spawned) {}

  Status operator()(const SpawnCommand& spawn) {
    TACTUS_RETURN_IF_ERROR(Spawn(core_, spawn, spawned_));
    if (!spawned_.empty()) Log("spawn", "spawned ", DescribeAll(spawned_));
    return {};
  }

  Status operator()(const UpdateCommand& update) {
    TACTUS_RETURN_IF_ERROR(CheckTarget(update.entity));
    std::vector<RecordValue> values;
    for (const Patch& patch : update.set) TACTUS_RETURN_IF_ERROR(Merge(update.entity, patch, values));
    for (const RecordType* type : update.remove) {
      TACTUS_RETURN_IF_ERROR(core_.content().CheckAuthored(
          {.type = type, .lanes = RecordValue::Default(*type).lanes, .fields = 0}));
      if (std::ranges::count(values, type, &RecordValue::type) > 0)
        return InvalidArgument(type->name + " is both set and removed");
    }
    TACTUS_RETURN_IF_ERROR(CheckOutcome(update, values));
    // Rules 1 accepted edits that had no effect.
    if (state_.rules_version() != 1) TACTUS_RETURN_IF_ERROR(MakeEffective(update, values));
    std::string what;
    const WorldCore::Scope scope(&core_);
    for (const RecordValue& value : values) {
      core_.changes().RequestAdd(update.entity, value);
      what += ", set " + value.type->name;
    }
    for (const RecordType* type : update.remove) {
      core_.changes().Request({Change::Kind::kRemove, update.entity, type});
      what += ", removed " + type->name;
    }
    if (update.paused) {
      core_.changes().Request(
          {*update.paused ? Change::Kind::kPause : Change::Kind::kUnpause, update.entity});
      what += *update.paused ? ", paused" : ", unpaused";
    }
    if (!what.empty()) Log("update", "updated ", Concat(state_.Describe(update.entity), ":", what.substr(1)));
    return {};
  }

  Status operator()(const DespawnCommand& despawn) {
    for (const Entity entity : despawn.entities) TACTUS_RETURN_IF_ERROR(CheckTarget(entity));
    if (!despawn.entities.empty()) Log("despawn", "despawned ", DescribeAll(despawn.entities));
    const WorldCore::Scope scope(&core_);
    for (const Entity entity : despawn.entities) core_.Despawn(entity);
    return {};
  }

  Status operator()(const JoinCommand& join) {
    TACTUS_RETURN_IF_ERROR(CheckPlayer(join.player));
    if (join.team.value_or(0) < 0)
      return InvalidArgument(Concat("a team's number must not be negative, not ", *join.team));
    if (state_.IsAlive(FindSeat(core_.storage(), join.player)))
      return AlreadyExists(Concat("player ", join.player, " has a seat"));
    const int32_t seats = core_.content().seat_limits().max_players;
    if (std::cmp_greater_equal(
            WorldView(state_).Count<With<Seat>, InDomain<Domain::kHidden>, IncludePaused>(), seats))
      return ResourceExhausted(Concat("all ", seats, " seats are taken"));
    EntityPrototype values{.components = {ToValue(Seat{join.player, join.team})}};
    Table* table = core_.TableWith(core_.TableFor(Domain::kHidden, nullptr), TypeOf<Seat>());
    if (const RecordType* input = core_.content().game().input_type()) {
      values.components.push_back(RecordValue::Default(*input));
      table = core_.TableWith(table, *input);
    }
    const Entity seat = core_.BeginSpawn(table);
    if (core_.failed()) return core_.failure();
    core_.WritePrototype(seat, values);
    core_.FinishSpawn(seat, *table, nullptr);
    core_.report().AddLogEntry("player", Concat("player ", join.player, " joined"));
    Broadcast(PlayerJoinedEvent{join.player});
    return {};
  }

  Status operator()(const LeaveCommand& leave) {
    const Entity seat = FindSeat(core_.storage(), leave.player);
    if (!state_.IsAlive(seat)) return NotFound(Concat("player ", leave.player, " has no seat"));
    core_.report().AddLogEntry("player", Concat("player ", leave.player, " left"));
    Broadcast(PlayerLeftEvent{leave.player});
    core_.Despawn(seat);
    return {};
  }

  Status operator()(const PauseCommand& pause) {
    if (std::exchange(core_.data().paused, pause.paused) != pause.paused)
      Log("world", pause.paused ? "paused " : "resumed ", "the world");
    return {};
  }

  Status operator()(const GameCommand& command) {
    const RecordType& type = *command.value.type;
    TACTUS_RETURN_IF_ERROR(CheckPlayer(command.player));
    // The one thing that a refused command changes too.
    if (command.sequence != 0) {
      if (Seat* seat = EditSeat(core_, FindSeat(core_.storage(), command.player)))
        seat->last_command = command.sequence;
    }
    TACTUS_RETURN_IF_ERROR(
        core_.content().CheckAuthored({.type = &type, .lanes = command.value.lanes}, RecordRole::kCommand));
    const internal::CommandHandler handler = core_.bus().HandlerOf(type);
    if (handler.system == nullptr)
      return FailedPrecondition(Concat("no system handles the command ", type.name));
    return handler.handle(*handler.system, command.player, command.value.lanes);
  }

  Status operator()(const UploadCommand& upload) {
    PayloadState* taker = core_.data().modules.PayloadTaker(core_.content());
    if (taker == nullptr) return FailedPrecondition("no module of this world takes uploads");
    return taker->OnUpload(upload, state_);
  }

  Status operator()(const UpgradeRulesCommand& upgrade) {
    if (upgrade.version < state_.rules_version() || upgrade.version > kRulesVersion) {
      return FailedPrecondition(Concat("a world on built-in rules ", state_.rules_version(), " cannot go to ",
                                       upgrade.version, "; this build has up to ", kRulesVersion));
    }
    core_.data().rules_version = upgrade.version;
    return {};
  }

 private:
  static Status CheckPlayer(PlayerId player) {
    return player < 0 ? InvalidArgument(Concat("a player's number must not be negative, not ", player))
                      : Status();
  }

  Status CheckTarget(Entity entity) const {
    if (!state_.IsAlive(entity) || entity.domain() == Domain::kHidden)
      return NotFound(Concat("entity ", entity.id(), " does not exist"));
    if (entity.domain() == Domain::kGame) return {};
    return FailedPrecondition(
        Concat("entity ", entity.id(),
               " is not one of the game's, so only the commands of its own module change it"));
  }

  // Applies a patch to the component's value in `values`, which starts as the entity's.
  Status Merge(Entity entity, const Patch& patch, std::vector<RecordValue>& values) const {
    const RecordType& type = *patch.type;
    TACTUS_RETURN_IF_ERROR(core_.content().CheckAuthored(patch));
    if (type.is_client_only()) return InvalidArgument(type.name + " exists only on clients");
    std::optional<RecordValue> current = state_.Read(entity, type);
    auto value = std::ranges::find(values, &type, &RecordValue::type);
    if (value == values.end()) value = values.insert(value, current.value_or(RecordValue::Default(type)));
    patch.ApplyTo(*value);
    return current ? Status() : core_.content().Check(type, value->lanes);
  }

  // Runs the game's entity checks on what the update would leave.
  Status CheckOutcome(const UpdateCommand& update, std::span<const RecordValue> values) const {
    const Content& content = core_.content();
    const auto checked = [&](const RecordType* type) { return content.game().Checks(*type); };
    if (std::ranges::none_of(values, checked, &RecordValue::type) &&
        std::ranges::none_of(update.remove, checked))
      return {};
    std::vector<RecordValue> outcome = state_.ReadAll(update.entity);
    std::erase_if(outcome, [&](const RecordValue& old) {
      return std::ranges::count(values, old.type, &RecordValue::type) +
                 std::ranges::count(update.remove, old.type) >
             0;
    });
    outcome.insert(outcome.end(), values.begin(), values.end());
    return content.game().CheckEntity(outcome, content.settings().dimensions);
  }

  // Restarts the timers in `values` whose intervals change, and refuses a change that a system would undo.
  Status MakeEffective(const UpdateCommand& update, std::span<RecordValue> values) {
    for (RecordValue& value : values) {
      const std::optional<RecordValue> current = state_.Read(update.entity, *value.type);
      if (current && current->lanes == value.lanes) continue;
      TACTUS_RETURN_IF_ERROR(AttemptEdit(update, *value.type));
      if (current) internal::DisarmOutdatedDeadlines(*value.type, value.lanes, current->lanes);
    }
    for (const RecordType* type : update.remove) {
      if (state_.Read(update.entity, *type)) TACTUS_RETURN_IF_ERROR(AttemptEdit(update, *type));
    }
    return {};
  }

  Status AttemptEdit(const UpdateCommand& update, const RecordType& type) {
    EditAttemptEvent event{update, type, {}};
    core_.Dispatch(internal::TypeIndex<EditAttemptEvent>(), nullptr, &event);
    return event.refusal;
  }

  template <class Event>
  void Broadcast(Event event) {
    core_.Dispatch(internal::TypeIndex<Event>(), nullptr, &event);
  }

  std::string DescribeAll(std::span<const Entity> entities) const {
    std::string text;
    for (const Entity entity : entities.first(std::min(entities.size(), kMaxDescribed))) {
      text += Concat(text.empty() ? "" : ", ", state_.Describe(entity));
    }
    return entities.size() > kMaxDescribed ? Concat(text, " and ", entities.size() - kMaxDescribed, " more")
                                           : text;
  }

  void Log(std::string_view category, std::string_view verb, std::string_view object) {
    core_.report().AddLogEntry(category, Concat(issuer_, " ", verb, object));
  }

  WorldCore& core_;
  const WorldState& state_;
  std::string_view issuer_;
  std::vector<Entity>& spawned_;
};

}  // namespace

Status CheckReceivedTick(int64_t tick) {
  if (tick >= 0 && tick <= kMaxReceivedTick) return {};
  return DataLoss(Concat("the server sent the tick ", tick, ", which no world can reach"));
}

Status CheckSpawn(const Content& content, const SpawnCommand& spawn) {
  TACTUS_RETURN_IF_ERROR(CheckPlacement(content, spawn));
  return SpawnValues(content, spawn).status();
}

CommandResult internal::ApplyCommand(WorldCore& core, const Command& command) {
  CommandResult result;
  core.BeginActivity("a command");
  if (!core.failed())
    result.status = std::visit(CommandRunner(core, command.issuer, result.spawned), command.action);
  if (core.failed()) result.status = core.failure();
  return result;
}

bool internal::ApplyInput(WorldCore& core, const PlayerInput& input) {
  const RecordType* type = core.content().game().input_type();
  const Entity seat = FindSeat(core.storage(), input.player);
  if (type == nullptr || core.storage().Find(seat, *type) == nullptr ||
      !core.content().Check(*type, input.lanes).ok())
    return false;
  core.WriteValue(seat, *type, input.lanes, true);
  Seat& timing = *EditSeat(core, seat);
  timing.view_lag = std::clamp(input.view_lag, Fixed(), core.content().seat_limits().max_view_lag);
  if (input.late_by > 0) {
    timing.late_at = core.state().tick() + 1;
    timing.late_by = std::min(input.late_by, timing.late_at);
  }
  return true;
}

Status internal::Populate(WorldCore& core, const Scene& scene) {
  core.BeginActivity("the scene");
  for (const RecordValue& singleton : scene.singletons) {
    const RecordType& type = *singleton.type;
    TACTUS_RETURN_IF_ERROR(
        core.content().CheckAuthored({.type = &type, .lanes = singleton.lanes}, RecordRole::kSingleton));
  }
  // In order of name, so that the order in the file does not reach the ids.
  for (const RecordType* type : core.content().game().types()) {
    if (std::ranges::count(scene.singletons, type, &RecordValue::type) > 1)
      return InvalidArgument(type->name + " is given twice");
    const auto given = std::ranges::find(scene.singletons, type, &RecordValue::type);
    if (given == scene.singletons.end()) continue;
    const Entity existing = FindSingleton(core.storage(), *type);
    if (core.state().IsAlive(existing)) {
      core.changes().RequestAdd(existing, *given);
    } else {
      core.SpawnHidden(*type, given->lanes);
    }
  }
  std::vector<Entity> spawned;
  for (size_t i = 0; i < scene.spawns.size(); ++i) {
    spawned.clear();
    TACTUS_RETURN_IF_ERROR(Spawn(core, scene.spawns[i], spawned).Within(Concat("spawn ", i + 1)));
  }
  return core.failure();
}

}  // namespace tactus
