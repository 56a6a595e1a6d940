// Converts whole components, singletons and prototypes of a game's own kinds.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "services/content/diagnostics.h"
#include "services/content/prototype_set.h"
#include "services/content/value_reader.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::content {

// A patch from here has defaults in the lanes of the fields that were not given. There is none for a record
// whose type cannot be used.
class RecordReader final : private ValueOrigin {
 public:
  RecordReader(const Game& game, const PrototypeSet& prototypes, int dimensions, Diagnostics& diagnostics)
      : game_(game),
        prototypes_(prototypes),
        dimensions_(dimensions),
        values_(*this, diagnostics),
        diagnostics_(diagnostics) {}
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  const Game& game() const { return game_; }
  ValueReader& values() { return values_; }

  // `role` is kComponent or kSingleton.
  std::optional<Patch> ReadComponent(const ComponentNode& component, RecordRole role);
  std::optional<Patch> ReadData(const Prototype& prototype);

  // The record that a patch makes of the defaults. Reports what it lacks at `place`, unless there is none.
  RecordValue Complete(const Patch& patch, std::optional<Place> place) const;

  // The game's checks of an entity's whole records.
  Status CheckEntity(std::span<const RecordValue> components) const {
    return game_.CheckEntity(components, dimensions_);
  }

  // Holds a load to kMaxDataBytes. False, and the load stops, if that makes too much.
  bool CountLanes(size_t lanes, Place place);

 private:
  bool is_call() const override { return false; }
  void CheckId(std::string_view kind, const Node& id, std::string_view what) override;
  Status CheckLimits(const TypeInfo& type, const FieldOptions& limits,
                     std::span<const Lane> lanes) const override;

  void ReadItems(const Node& list, Patch& patch);

  const Game& game_;
  const PrototypeSet& prototypes_;
  int dimensions_;
  ValueReader values_;
  Diagnostics& diagnostics_;
  size_t lanes_ = 0;
};

}  // namespace tactus::content
