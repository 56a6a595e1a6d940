// A game is its record types and its systems. Many worlds share one.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/entity_check.h"
#include "sim/ecs/module_state.h"
#include "sim/ecs/rules_version.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/settings.h"
#include "sim/ecs/system_spec.h"

namespace tactus {

template <class Self>
class System;

namespace internal {

class WorldCore;

// What a world needs of a system. Games derive from System<T>.
class SystemBase {
 public:
  SystemBase() = default;
  SystemBase(const SystemBase&) = delete;
  SystemBase& operator=(const SystemBase&) = delete;
  virtual ~SystemBase() = default;

  // Called once for each world, in the systems' order. Subscribe here, and do not touch the world.
  virtual void Initialize() {}
  // Called once a tick.
  virtual void Update() {}

 private:
  friend class WorldCore;
  template <class Self>
  friend class tactus::System;

  WorldCore& core() const { return *core_; }

  WorldCore* core_ = nullptr;
};

struct SystemType {
  SystemSpec spec;
  uint32_t index;
  // Null if this build lacks the system's code.
  std::unique_ptr<SystemBase> (*make)();
};

// The type is there so that a spec which is no constant counts as not server-only, and still compiles.
template <class T>
concept IsLeftOut = !kHasServerCode && std::bool_constant<T::Spec().side == Side::kServerOnly>::value;

}  // namespace internal

class Game;
class GhostRules;
class LagCompensation;
class Migrations;
class PlayRules;

// What a layer above the ECS keeps in a game, such as its GhostRules.
class GameExtension {
 public:
  virtual ~GameExtension() = default;

  // Called as the game is built, which an error stops. The extension must not change afterwards.
  virtual Status Finish(const Game& game) = 0;
};

// Immutable, and safe to share between threads.
class Game {
 public:
  const std::string& name() const { return name_; }
  // The game's own version of its rules.
  uint32_t version() const { return version_; }

  // What files, saves and the API call the record: its short name, unless it is a built-in and the game has a
  // record of its own with that name. Names are unique over all roles.
  const std::string& NameOf(const RecordType& type) const {
    return std::ranges::count(shadowed_, &type) == 0 ? type.name : type.full_name;
  }
  // NameOf, for sorting and searching lists of records.
  struct NameProjection {
    const Game& game;
    std::string_view operator()(const RecordType* type) const { return game.NameOf(*type); }
  };
  // The record's fields under that name, as they are stored and sent.
  TypeInfo Describe(const RecordType& type) const;
  // In order of NameOf.
  std::span<const RecordType* const> types() const { return types_; }
  // By NameOf, or by full name. Null if there is none.
  const RecordType* FindType(std::string_view name) const;
  // The record with this name and role, or an error that suggests the nearest. kComponent finds buffers too.
  Result<const RecordType*> GetType(std::string_view name, RecordRole role) const;
  bool Has(const RecordType& type) const {
    return type.index < has_type_.size() && has_type_[type.index] != 0;
  }
  // What players send each tick; null if they send nothing.
  const RecordType* input_type() const { return input_type_; }

  // In the order that they run.
  std::span<const internal::SystemType> systems() const { return systems_; }
  bool has_server_only_systems() const;

  // The record that has all the settings of a scene, and the part of it that each module added.
  const RecordType& settings_type() const { return settings_type_; }
  std::span<const internal::SettingsSection> settings_sections() const { return settings_sections_; }
  SeatLimits SeatLimitsOf(const Content& content) const { return seat_limits_(content); }
  // In order of name.
  std::span<const internal::ModuleStateType* const> state_types() const { return state_types_; }

  // Whether an entity check concerns this component.
  bool Checks(const RecordType& type) const;
  // The first error of the checks that concern one of the components, whose own fields must be in range.
  Status CheckEntity(std::span<const RecordValue> components, int dimensions) const;

  // Null unless the game asked its builder for one.
  template <class T>
  const T* FindExtension() const {
    return static_cast<const T*>(FindExtension(internal::TypeIndex<T>()));
  }

 private:
  friend class GameBuilder;

  Game() = default;

  GameExtension* FindExtension(uint32_t index) const;

  std::string name_ = "tactus";
  uint32_t version_ = 1;
  std::vector<const RecordType*> types_;
  // The built-ins that go by their full names.
  std::vector<const RecordType*> shadowed_;
  std::vector<uint8_t> has_type_;
  const RecordType* input_type_ = nullptr;
  std::vector<internal::SystemType> systems_;
  RecordType settings_type_;
  std::vector<internal::SettingsSection> settings_sections_;
  SeatLimits (*seat_limits_)(const Content&) = [](const Content&) { return SeatLimits(); };
  std::vector<const internal::ModuleStateType*> state_types_;
  std::vector<internal::EntityCheck> entity_checks_;
  // With their TypeIndex.
  std::vector<std::pair<uint32_t, std::shared_ptr<GameExtension>>> extensions_;
};

// Starts with the ECS's own components and groups. The order of calls does not matter.
class GameBuilder {
 public:
  GameBuilder();

  // Saves record both. Raise the version whenever a change to the game changes a result.
  GameBuilder& SetName(std::string_view name, uint32_t version);

  // Adds systems, module states, and records of any role: game.Add<Health, HealthSystem>(). Adding one again
  // does nothing.
  template <class... Types>
  GameBuilder& Add() {
    (AddOne<Types>(), ...);
    return *this;
  }

  // The input of a game that adds none of its own.
  template <class T>
  GameBuilder& SetDefaultInput() {
    default_input_ = &TypeOf<T>();
    return *this;
  }

  GameBuilder& AddGroup(GroupSpec group);

  // Gives scenes a top-level key whose value is the record T. If T has a `Status Check() const`, that can
  // refuse a scene. Read it with settings<T>().
  template <class T>
  GameBuilder& AddSettings(std::string_view key) {
    return AddSection(internal::SettingsSection::Of<T>(key));
  }
  // `limits` is asked once for each Content. It takes the place of the last one.
  GameBuilder& SetSeatLimits(SeatLimits (*limits)(const Content&));

  // `check` can refuse a prototype, a spawn or an update that gives or changes one of these components.
  // Systems are not held to it.
  template <class... Types>
  GameBuilder& AddEntityCheck(Status (*check)(const EntityValues& entity)) {
    game_.entity_checks_.push_back({check, {&TypeOf<Types>()...}});
    return *this;
  }

  // Shorthand for the extensions that most games use. Each needs its extension's header, which says what the
  // arguments are, and each reports its errors through Build.

  template <class Rules = GhostRules>
  GameBuilder& SetRelevancyRule(typename Rules::Rule rule) {
    return static_cast<void>(Extension<Rules>().SetRelevancyRule(rule)), *this;
  }
  template <class Rules = GhostRules>
  GameBuilder& AddSerializer(typename Rules::Serializer serializer) {
    return static_cast<void>(Extension<Rules>().AddSerializer(std::move(serializer))), *this;
  }
  // TrackHistory<Stance>(), or TrackHistory(&Shield::angle, &Shield::raised).
  template <class T, class Lag = LagCompensation, class... Members>
  GameBuilder& TrackHistory(Members T::*... members) {
    return Extension<Lag>().template Track<T>(members...), *this;
  }
  template <class Rules = PlayRules>
  GameBuilder& AddEndCondition(typename Rules::Condition condition) {
    return Extension<Rules>().AddEndCondition(condition), *this;
  }
  template <class Screen, class T, class Rules = PlayRules>
  GameBuilder& AddCommandScreen(Screen screen, const T& stand_in) {
    return Extension<Rules>().template AddCommandScreen<T>(screen, stand_in), *this;
  }
  template <class Steps = Migrations>
  auto& MigrateTo(uint32_t version) {
    return Extension<Steps>().To(version);
  }

  // The game's one GameExtension of this type, which the first call makes.
  template <class T>
  T& Extension() {
    const uint32_t index = internal::TypeIndex<T>();
    if (game_.FindExtension(index) == nullptr) game_.extensions_.emplace_back(index, std::make_shared<T>());
    return static_cast<T&>(*game_.FindExtension(index));
  }

  // Fails on a repeated or malformed name, or on constraints that no order of systems meets.
  Result<std::shared_ptr<const Game>> Build() const;

 private:
  template <class T>
  void AddOne() {
    if constexpr (std::is_base_of_v<internal::SystemBase, T>) {
      internal::SystemType system{T::Spec(), internal::TypeIndex<T>(), nullptr};
      if constexpr (!internal::IsLeftOut<T>)
        system.make = []() -> std::unique_ptr<internal::SystemBase> { return std::make_unique<T>(); };
      AddSystem(std::move(system));
    } else if constexpr (std::is_base_of_v<ModuleState, T>) {
      AddState(internal::ModuleStateType::Of<T>());
    } else {
      AddType(TypeOf<T>());
    }
  }
  void AddType(const RecordType& type);
  static void SettleNames(Game& game);
  void AddSystem(internal::SystemType system);
  void AddState(const internal::ModuleStateType& type);
  GameBuilder& AddSection(const internal::SettingsSection& section);
  static Status SettleModules(Game& game);

  Game game_;
  std::vector<GroupSpec> groups_;
  const RecordType* default_input_ = nullptr;
};

// As a user would read it: "component", "singleton", "prototype type".
std::string_view RoleName(RecordRole role);

}  // namespace tactus
