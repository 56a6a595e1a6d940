#include "sim/ecs/world_core.h"

#include <algorithm>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/base/text.h"
#include "sim/ecs/events.h"

namespace tactus::internal {
namespace {

bool ExistsOn(Side side, WorldOptions::Role role) {
  return side == Side::kShared || (side == Side::kServerOnly) == (role == WorldOptions::Role::kServer);
}

bool RunsOn(const SystemSpec& spec, WorldOptions::Role role) {
  if (role == WorldOptions::Role::kPredictor) return spec.side == Side::kShared && spec.predicted;
  return role == WorldOptions::Role::kMirror ? spec.side == Side::kClientOnly : ExistsOn(spec.side, role);
}

bool MayUse(const WorldCore& core, const SystemBase* system, Domain domain) {
  return std::ranges::any_of(core.content().game().systems(), [&](const SystemType& type) {
    return type.spec.MayUse(domain) && core.FindSystem(type.index) == system;
  });
}

}  // namespace

WorldCore::WorldCore(std::shared_ptr<const Content> content, const WorldOptions& options)
    : options_(options) {
  data().random = Random(content->settings().seed);
  data().storage = Storage::For(content->settings().max_entities, options.chunk_shift);
  data().content = std::move(content);
  data().live = true;

  for (const SystemType& type : state_.content().game().systems()) {
    if (!ExistsOn(type.spec.side, options.role)) continue;
    SystemBase& system = *systems_.emplace_back(type.make());
    system.core_ = this;
    system_by_index_.resize(std::max<size_t>(system_by_index_.size(), type.index + 1));
    system_by_index_[type.index] = &system;
  }
  BeginActivity("start-up");
  for (const SystemType& type : state_.content().game().systems()) {
    if (RunsOn(type.spec, options.role)) FindSystem(type.index)->Initialize();
  }
  start_up_failure_ = failure_;
  has_init_subscribers_ = !bus_.subscriptions(TypeIndex<ComponentInitEvent>()).empty() ||
                          !bus_.subscriptions(TypeIndex<MapInitEvent>()).empty();
  has_shutdown_subscribers_ = !bus_.subscriptions(TypeIndex<ComponentShutdownEvent>()).empty();
}

void WorldCore::PrefetchForStep() {
  for (const std::unique_ptr<SystemBase>& system : systems_) Prefetch(system.get());
  storage().PrefetchTables();
}

void WorldCore::RunSystems(bool advancing) {
  advancing_ = advancing;
  for (const SystemType& type : content().game().systems()) {
    if (!RunsOn(type.spec, options_.role) || failed() || (!advancing && !type.spec.also_while_paused))
      continue;
    BeginActivity(type.spec.name);
    FindSystem(type.index)->Update();
    if (options_.observer != nullptr) options_.observer->AfterStage(type.spec.name, state_);
  }
  advancing_ = false;
}

void WorldCore::BeginActivity(std::string_view name) {
  activity_ = name;
  ++activity_serial_;
}

void WorldCore::Restore(const WorldState& state) {
  TACTUS_CHECK(depth_ == 0, "a world cannot be restored from inside a query or an event");
  TACTUS_CHECK(!state.empty() && &state.content().game() == &content().game(),
               "the state is not of this world's game");
  state_.CopyFrom(state);
  failure_ = start_up_failure_;
  stand_in_systems_.clear();
  report_.Clear();
  BeginActivity("restore");
  // A state from a server or an image has no client-only components.
  if (options_.role == WorldOptions::Role::kServer || !storage().client_components().empty()) return;
  for (size_t domain = 0; domain < kDomainCount; ++domain) {
    for (const Table* table : storage().tables(static_cast<Domain>(domain))) {
      const EntityPrototype* prototype = content().Find(table->archetype().key().prototype);
      if (prototype == nullptr) continue;
      const auto is_client_only = [](const RecordValue& value) { return value.type->is_client_only(); };
      if (std::ranges::none_of(prototype->components, is_client_only)) continue;
      for (uint32_t row = 0; row < table->size(); ++row)
        AddClientComponents(table->EntityAt(row), *prototype);
    }
  }
}

void WorldCore::Fail(ErrorCode code, std::string_view message) {
  if (!failed()) failure_ = Status(code, Concat("tick ", state_.tick(), ", in ", activity_, ": ", message));
}

void* WorldCore::FailMissing(const RecordType& type, std::string_view message) {
  Fail(ErrorCode::kFailedPrecondition, message);
  stand_ins_.resize(std::max<size_t>(stand_ins_.size(), type.index + 1));
  std::vector<std::byte>& bytes = stand_ins_[type.index];
  bytes.resize(type.byte_size + 1);  // The 1 is for a tag to point at.
  type.unpack(type.defaults.data(), bytes.data());
  return bytes.data();
}

SystemBase& WorldCore::FailMissingSystem(std::string_view name, std::unique_ptr<SystemBase> stand_in) {
  Fail(ErrorCode::kFailedPrecondition, Concat("the system ", name, " does not run in this world"));
  stand_in->core_ = this;
  return *stand_in_systems_.emplace_back(std::move(stand_in));
}

bool WorldCore::CheckRegistered(const RecordType& type) {
  if (content().game().Has(type)) return true;
  Fail(ErrorCode::kFailedPrecondition, type.name + " was not added to the game");
  return false;
}

ModuleState& WorldCore::EditState(const ModuleStateType& type) {
  if (std::ranges::count(content().game().state_types(), &type) == 0)
    Fail(ErrorCode::kFailedPrecondition, Concat(type.name, " was not added to the game"));
  return data().modules.FindOrMake(type);
}

void WorldCore::Dispatch(uint32_t event_index, const Entity* target, void* event, const bool* cancelled) {
  const Scope scope(this);
  for (const Subscription& subscription : bus_.subscriptions(event_index)) {
    if (cancelled != nullptr && *cancelled) return;
    if ((subscription.component == nullptr) != (target == nullptr)) continue;
    if (target != nullptr && !storage().IsEnabled(*target, *subscription.component)) continue;
    Deliver(subscription, target == nullptr ? Entity() : *target, event);
  }
}

void WorldCore::DispatchLifeCycle(uint32_t event_index, Entity target, const RecordType* only) {
  const Scope scope(this);
  std::byte event{};  // Life-cycle events are empty.
  for (const Subscription& subscription : bus_.subscriptions(event_index)) {
    if (subscription.component == nullptr || (only != nullptr && subscription.component != only)) continue;
    if (storage().Find(target, *subscription.component) != nullptr) Deliver(subscription, target, &event);
  }
}

void WorldCore::Deliver(const Subscription& subscription, Entity target, void* event) {
  const Domain domain = target.domain();
  if (IsIsolated(domain) && !MayUse(*this, subscription.system, domain)) return;
  if (event_depth_ == kMaxEventDepth) {
    Fail(ErrorCode::kResourceExhausted,
         Concat("event handlers are nested more than ", kMaxEventDepth, " deep"));
  }
  if (failed()) return;
  std::byte* cell = nullptr;
  if (subscription.component != nullptr) {
    cell = subscription.writes_component
               ? storage().FindToWrite(target, *subscription.component)
               : const_cast<std::byte*>(storage().Find(target, *subscription.component));
  }
  ++event_depth_;
  subscription.handle(*subscription.system, target, cell, event);
  --event_depth_;
}

}  // namespace tactus::internal
