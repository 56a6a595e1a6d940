#include "sim/ecs/game.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/components.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/schedule.h"

namespace tactus {
namespace {

bool HasRole(const RecordType& type, RecordRole role) {
  return type.options.role == role || (role == RecordRole::kComponent && type.is_buffer());
}

bool IsIdentifier(std::string_view name) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; };
  const auto is_letter_or_digit = [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); };
  return !name.empty() && name.size() <= 64 && is_letter(name[0]) &&
         std::ranges::all_of(name, is_letter_or_digit);
}

// Files use these keys beside a record's own fields.
bool IsReserved(const RecordType& type, std::string_view field) {
  if (type.options.role == RecordRole::kPrototype) {
    return field == "type" || field == "id" || field == "parent" || field == "abstract";
  }
  const bool in_component_lists =
      type.options.role == RecordRole::kComponent || type.options.role == RecordRole::kSingleton;
  return in_component_lists && (field == "type" || (field == "enabled" && type.options.enableable));
}

bool HasStandInFor(const Game& game, std::string_view name) {
  return !internal::kHasServerCode && game.FindType(internal::StandInName(NameHash(name))) != nullptr;
}

Status CheckReferences(const Game& game, const TypeInfo& type) {
  if (type.kind == TypeKind::kProtoId && type.name != kEntityKind && game.FindType(type.name) == nullptr &&
      !HasStandInFor(game, type.name)) {
    return InvalidArgument(
        Concat("refers to the prototype type ", Quote(type.name), ", which was not added to the game"));
  }
  if (type.element) return CheckReferences(game, *type.element);
  for (const FieldInfo& field : type.fields) {
    if (!IsIdentifier(field.name))
      return InvalidArgument(Concat("the field name ", Quote(field.name), " is not an identifier"));
    TACTUS_RETURN_IF_ERROR(CheckReferences(game, field.type).Within(field.name));
  }
  return {};
}

Status CheckType(const Game& game, const RecordType& type) {
  if (!IsIdentifier(type.name) || type.name == kEntityKind) {
    return InvalidArgument(
        Concat(Quote(type.name), " cannot name a record: use up to 64 letters, digits and _"));
  }
  if (game.FindType(type.full_name) != &type)
    return InvalidArgument(Concat("two records are named ", Quote(type.name)));
  for (const FieldInfo& field : type.fields) {
    if (IsReserved(type, field.name)) {
      return InvalidArgument(Concat(type.name, ": files reserve the field name ", Quote(field.name)));
    }
  }
  return CheckReferences(game, type).Within(type.name);
}

}  // namespace

std::string_view RoleName(RecordRole role) {
  switch (role) {
    case RecordRole::kComponent:
    case RecordRole::kBuffer:
      return "component";
    case RecordRole::kSingleton:
      return "singleton";
    case RecordRole::kInput:
      return "input";
    case RecordRole::kPrototype:
      return "prototype type";
    case RecordRole::kCommand:
      return "command";
    case RecordRole::kEvent:
      return "event";
    case RecordRole::kPart:
      break;
  }
  return "record";
}

TypeInfo Game::Describe(const RecordType& type) const {
  TypeInfo described = static_cast<const TypeInfo&>(type);
  described.name = NameOf(type);
  return described;
}

const RecordType* Game::FindType(std::string_view name) const {
  const auto find = [this](std::string_view wanted) -> const RecordType* {
    const auto found = std::ranges::lower_bound(types_, wanted, std::less(), NameProjection{*this});
    return found != types_.end() && NameOf(**found) == wanted ? *found : nullptr;
  };
  if (const RecordType* type = find(name)) return type;
  const RecordType* builtin = find(ShortName(name));
  return builtin != nullptr && builtin->full_name == name ? builtin : nullptr;
}

Result<const RecordType*> Game::GetType(std::string_view name, RecordRole role) const {
  if (const RecordType* type = FindType(name)) {
    if (HasRole(*type, role)) return type;
    return InvalidArgument(
        Concat(Quote(name), " is not a ", RoleName(role), ": its role is ", RoleName(type->options.role)));
  }
  std::vector<std::string_view> names;
  for (const RecordType* type : types_) {
    if (HasRole(*type, role)) names.push_back(NameOf(*type));
  }
  return InvalidArgument(Concat("unknown ", RoleName(role), " ", Quote(name), DidYouMean(name, names)));
}

bool Game::Checks(const RecordType& type) const {
  return std::ranges::any_of(entity_checks_, [&](const auto& rule) { return rule.Concerns(&type); });
}

Status Game::CheckEntity(std::span<const RecordValue> components, int dimensions) const {
  for (const internal::EntityCheck& rule : entity_checks_) {
    if (std::ranges::any_of(components, [&](const RecordValue& value) { return rule.Concerns(value.type); }))
      TACTUS_RETURN_IF_ERROR(rule.check(EntityValues(components, dimensions)));
  }
  return {};
}

bool Game::has_server_only_systems() const {
  return std::ranges::any_of(systems_,
                             [](const auto& system) { return system.spec.side == Side::kServerOnly; });
}

GameExtension* Game::FindExtension(uint32_t index) const {
  const auto found =
      std::ranges::find_if(extensions_, [&](const auto& entry) { return entry.first == index; });
  return found == extensions_.end() ? nullptr : found->second.get();
}

GameBuilder::GameBuilder() {
  Add<Position, Velocity, Paused, Parent, Child, Seat, Ghost, GhostOwner, GhostTeam>();
  AddGroup(GroupSpec(kInputGroup));
  AddGroup(GroupSpec(kUpdateGroup).After(kInputGroup));
  AddGroup(GroupSpec(kPhysicsGroup).After(kUpdateGroup));
  AddGroup(GroupSpec(kLateGroup).After(kPhysicsGroup));
  AddGroup(GroupSpec(kPresentationGroup).After(kLateGroup));
}

GameBuilder& GameBuilder::SetName(std::string_view name, uint32_t version) {
  game_.name_ = name;
  game_.version_ = version;
  return *this;
}

GameBuilder& GameBuilder::AddGroup(GroupSpec group) {
  groups_.push_back(std::move(group));
  return *this;
}

void GameBuilder::AddType(const RecordType& type) {
  if (game_.Has(type)) return;
  game_.has_type_.resize(std::max<size_t>(game_.has_type_.size(), type.index + 1));
  game_.has_type_[type.index] = 1;
  game_.types_.insert(std::ranges::upper_bound(game_.types_, &type, NameIsLess), &type);
}

void GameBuilder::SettleNames(Game& game) {
  std::vector<const RecordType*> shadowed;
  const RecordType* previous = nullptr;
  for (const RecordType* type : game.types_) {
    if ((previous != nullptr && type->name == previous->name) || HasStandInFor(game, type->name))
      shadowed.push_back(type);
    previous = type;
  }
  game.shadowed_ = std::move(shadowed);
  std::ranges::stable_sort(game.types_, std::less(), Game::NameProjection{game});
  for (internal::SystemType& system : game.systems_) {
    const std::string_view name = ShortName(system.spec.name);
    const auto has_name = [&](const internal::SystemType& other) { return other.spec.name == name; };
    if (std::ranges::none_of(game.systems_, has_name)) system.spec.name = name;
  }
}

void GameBuilder::AddSystem(internal::SystemType system) {
  if (std::ranges::count(game_.systems_, system.index, &internal::SystemType::index) > 0) return;
  game_.systems_.push_back(std::move(system));
}

void GameBuilder::AddState(const internal::ModuleStateType& type) {
  if (std::ranges::count(game_.state_types_, &type) == 0) game_.state_types_.push_back(&type);
}

GameBuilder& GameBuilder::AddSection(const internal::SettingsSection& section) {
  if (std::ranges::count(game_.settings_sections_, section.type, &internal::SettingsSection::type) == 0)
    game_.settings_sections_.push_back(section);
  return *this;
}

GameBuilder& GameBuilder::SetSeatLimits(SeatLimits (*limits)(const Content&)) {
  game_.seat_limits_ = limits;
  return *this;
}

Status GameBuilder::SettleModules(Game& game) {
  constexpr auto kName = &internal::ModuleStateType::name;
  std::ranges::stable_sort(game.state_types_, std::less(), kName);
  const auto twin = std::ranges::adjacent_find(game.state_types_, std::equal_to(), kName);
  if (twin != game.state_types_.end())
    return InvalidArgument(Concat("two module states are named ", Quote((*twin)->name)));
  Result<RecordType> settings = internal::MakeSettingsType(game.settings_sections_);
  if (!settings.ok()) return settings.status();
  game.settings_type_ = *std::move(settings);
  for (const internal::SettingsSection& section : game.settings_sections_)
    TACTUS_RETURN_IF_ERROR(CheckReferences(game, *section.type).Within(section.key));
  return {};
}

Result<std::shared_ptr<const Game>> GameBuilder::Build() const {
  const auto is_input = [](const RecordType* type) { return type->options.role == RecordRole::kInput; };
  if (default_input_ != nullptr && std::ranges::none_of(game_.types_, is_input)) {
    GameBuilder with_input = *this;
    with_input.AddType(*std::exchange(with_input.default_input_, nullptr));
    return with_input.Build();
  }
  auto game = std::make_shared<Game>(game_);
  std::vector<SystemSpec> specs;
  specs.reserve(game_.systems_.size());
  for (const internal::SystemType& system : game_.systems_) specs.push_back(system.spec);
  const Result<std::vector<size_t>> order = internal::OrderSystems(specs, groups_);
  if (!order.ok()) return order.status();
  for (size_t i = 0; i < order->size(); ++i) game->systems_[i] = game_.systems_[(*order)[i]];
  SettleNames(*game);
  for (const RecordType* type : game->types_) {
    TACTUS_RETURN_IF_ERROR(CheckType(*game, *type));
    if (!is_input(type)) continue;
    if (game->input_type_ != nullptr) {
      return InvalidArgument(
          Concat("a game has one input, not both ", game->input_type_->name, " and ", type->name));
    }
    game->input_type_ = type;
  }
  TACTUS_RETURN_IF_ERROR(SettleModules(*game));
  for (const auto& [index, extension] : game->extensions_) TACTUS_RETURN_IF_ERROR(extension->Finish(*game));
  return game;
}

}  // namespace tactus
