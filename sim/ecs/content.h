// What a world is made from and never changes: its game, its settings and its prototypes.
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
#include "sim/ecs/game.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/type_info.h"
#include "sim/ecs/settings.h"
#include "sim/math/time_span.h"

namespace tactus {

// What an entity starts as, with inheritance already applied.
struct EntityPrototype {
  std::string id;
  // For people; Name(entity) falls back to the id.
  std::string name;
  // Content keeps them in order of name.
  std::vector<RecordValue> components;
  // Spawned with the entity, as its children.
  std::vector<EntityProtoId> children;

  const RecordValue* Find(const RecordType& type) const;
};

// A prototype of one of the game's own kinds.
struct DataPrototype {
  std::string id;
  RecordValue value;
};

// Immutable, and safe to share between threads and worlds.
class Content {
 public:
  // The most entities that one spawn of a prototype makes, and how deep its children nest.
  static constexpr uint32_t kMaxFamilySize = 4096;
  static constexpr uint32_t kMaxFamilyDepth = 16;
  static constexpr size_t kMaxIdBytes = 128;
  static constexpr size_t kMaxNameBytes = 256;
  // The most entities in each domain but the game's.
  static constexpr uint32_t kMaxAuxiliaryEntities = 16'384;

  // Checks every value and every reference. The order of the prototypes does not matter.
  static Result<std::shared_ptr<const Content>> Create(std::shared_ptr<const Game> game,
                                                       SceneSettings settings,
                                                       std::vector<EntityPrototype> entities = {},
                                                       std::vector<DataPrototype> data = {});
  // With the default settings of every module.
  static Result<std::shared_ptr<const Content>> Create(std::shared_ptr<const Game> game,
                                                       const WorldSettings& settings,
                                                       std::vector<EntityPrototype> entities = {},
                                                       std::vector<DataPrototype> data = {});

  const Game& game() const { return *game_; }
  const std::shared_ptr<const Game>& shared_game() const { return game_; }
  const WorldSettings& settings() const { return settings_; }
  // A module's section of the settings; its defaults if the game has no such section.
  template <class T>
  const T& settings() const {
    for (const auto& [type, bytes] : sections_) {
      if (type == &TypeOf<T>()) return *reinterpret_cast<const T*>(bytes.data());
    }
    static const T kDefault{};
    return kDefault;
  }
  const SceneSettings& scene_settings() const { return scene_settings_; }
  TimeSpan tick_length() const { return tick_length_; }
  uint64_t max_entities(Domain domain) const {
    return domain == Domain::kGame ? static_cast<uint64_t>(settings_.max_entities) : kMaxAuxiliaryEntities;
  }
  const SeatLimits& seat_limits() const { return seat_limits_; }
  // The PayloadState of its worlds. Null if they have none.
  const internal::ModuleStateType* payload_state_type() const { return payload_state_type_; }

  // In order of id.
  std::span<const EntityPrototype> entity_prototypes() const { return entities_; }
  // In order of kind, then id.
  std::span<const DataPrototype> data_prototypes() const { return data_; }

  // Null if there is none.
  const EntityPrototype* Find(EntityProtoId id) const;
  template <class T>
  const T* Find(ProtoId<T> id) const {
    return static_cast<const T*>(FindData(&TypeOf<T>(), id.hash()));
  }
  // The id that has this hash among the prototypes of a kind, or "".
  std::string_view IdOf(std::string_view kind, uint64_t hash) const;
  // The hash of a prototype's id, or an error that suggests the nearest.
  Result<uint64_t> Resolve(std::string_view kind, std::string_view id) const;

  // `prototype` must be one of entity_prototypes().
  uint32_t IndexOf(const EntityPrototype& prototype) const {
    return static_cast<uint32_t>(&prototype - entities_.data());
  }
  // How many entities one spawn makes, children included.
  uint32_t FamilySize(const EntityPrototype& prototype) const { return families_[IndexOf(prototype)].size; }

  // CheckRecord with this content's dimensions and prototypes. The type must be the game's.
  Status Check(const RecordType& type, std::span<const Lane> lanes,
               uint64_t fields = Patch::kAllFields) const;
  // Also refuses what files and API calls may not set: a managed type, or a role other than `role`.
  Status CheckAuthored(const Patch& patch, RecordRole role = RecordRole::kComponent) const;

 private:
  // A prototype of any kind, in a table that is sorted by hash.
  struct Entry {
    uint64_t hash;
    // Null for an entity prototype.
    const RecordType* kind;
    uint32_t index;
  };
  struct Family {
    uint32_t size = 0;
    uint32_t depth = 0;
  };

  Content(std::shared_ptr<const Game> game, SceneSettings settings);

  Status SetUpModules();
  Status IndexPrototypes();
  Status CheckEntity(EntityPrototype& prototype) const;
  Status MeasureFamily(const EntityPrototype& prototype, uint32_t ancestors);
  const Entry* FindEntry(const RecordType* kind, uint64_t hash) const;
  std::string_view IdOf(const Entry& entry) const;
  const void* FindData(const RecordType* kind, uint64_t hash) const;

  std::shared_ptr<const Game> game_;
  SceneSettings scene_settings_;
  WorldSettings settings_;
  TimeSpan tick_length_;
  SeatLimits seat_limits_;
  const internal::ModuleStateType* payload_state_type_ = nullptr;
  // The C++ struct of each section of the settings.
  std::vector<std::pair<const RecordType*, std::vector<std::byte>>> sections_;
  std::vector<EntityPrototype> entities_;
  std::vector<Family> families_;
  std::vector<DataPrototype> data_;
  // The C++ struct of each of data_.
  std::vector<std::vector<std::byte>> structs_;
  std::vector<Entry> entries_;
};

}  // namespace tactus
