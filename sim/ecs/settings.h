// The top-level keys of a scene file: those of the ECS, and a section for each module that adds one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus {

class Game;

// The most players in one world.
inline constexpr int32_t kMaxPlayers = 1024;

// The settings that every world has.
struct WorldSettings {
  // Ticks a second. It must divide 705,600,000, as all the usual rates do.
  int32_t tick_rate = 30;
  // With 2, every z stays 0.
  int32_t dimensions = 3;
  uint64_t seed = 0;
  // Moving entities stay inside.
  std::optional<Box> bounds;
  // Of the game's own entities. A command that would pass it is refused, and a system that does stops the
  // world.
  int32_t max_entities = 1'000'000;
  ReplicationSettings replication;

  static constexpr auto Spec() {
    using S = WorldSettings;
    return PartSpec("Settings", Field("tick_rate", &S::tick_rate).Between(1, 1000),
                    Field("dimensions", &S::dimensions).Between(2, 3), Field("seed", &S::seed),
                    Field("bounds", &S::bounds),
                    Field("max_entities", &S::max_entities).Between(1, 16'000'000),
                    Field("replication", &S::replication));
  }
};

// What a world allows of joins and inputs. See GameBuilder::SetSeatLimits.
struct SeatLimits {
  // A join is refused once this many players have seats. At most kMaxPlayers.
  int32_t max_players = kMaxPlayers;
  // In ticks. An input's view lag is cut to this.
  Fixed max_view_lag;
};

// All of a scene's settings for one game, which must outlive it.
class SceneSettings {
 public:
  // The sections start with their defaults.
  explicit SceneSettings(const Game& game, const WorldSettings& world = {});

  WorldSettings world() const;
  void SetWorld(const WorldSettings& world);
  // Replaces a section, which must have been added with GameBuilder::AddSettings.
  template <Record T>
  SceneSettings& Set(const T& section) {
    return SetSection(ToValue(section));
  }

  // They are one record, with a field for each key. Files and images read and write it like any other.
  const RecordValue& value() const { return value_; }
  std::span<Lane> lanes() { return value_.lanes; }

  // Checks the fields' limits, and each section's own Check. The error starts with the key. Content::Create
  // also checks that the prototypes that they name exist.
  Status Check() const;

 private:
  SceneSettings& SetSection(const RecordValue& section);

  const Game* game_;
  RecordValue value_;
};

namespace internal {

// A module's key in scenes.
struct SettingsSection {
  template <class T>
  static SettingsSection Of(std::string_view key) {
    return {std::string(key), &TypeOf<T>(), []([[maybe_unused]] std::span<const Lane> lanes) {
              if constexpr (requires { &T::Check; }) return FromLanes<T>(lanes).Check();
              return Status();
            }};
  }

  // Its part of the settings' lanes.
  std::span<const Lane> In(const RecordValue& settings) const {
    return settings.type->FindField(key)->In(std::span(settings.lanes));
  }

  std::string key;
  const RecordType* type;
  Status (*check)(std::span<const Lane> lanes);
};

// The type of SceneSettings::value, which has no C++ struct. A built-in section's key loses its prefix,
// unless the game has taken that key. Fails if two have one key.
Result<RecordType> MakeSettingsType(std::span<SettingsSection> sections);

}  // namespace internal
}  // namespace tactus
