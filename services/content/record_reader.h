// Converts whole components, singletons and prototypes of a game's own kinds.
#pragma once

#include <cstddef>
#include <optional>

#include "services/content/diagnostics.h"
#include "services/content/prototype_set.h"
#include "services/content/value_reader.h"
#include "sim/ecs/game.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::content {

// A patch from here has defaults in the lanes of the fields that were not given. There is none for a record
// whose type cannot be used.
class RecordReader {
 public:
  RecordReader(const Game& game, const PrototypeSet& prototypes, int dimensions, Diagnostics& diagnostics)
      : game_(game), values_(prototypes, dimensions, diagnostics), diagnostics_(diagnostics) {}

  const ValueReader& values() const { return values_; }

  // `role` is kComponent or kSingleton.
  std::optional<Patch> ReadComponent(const ComponentNode& component, RecordRole role);
  std::optional<Patch> ReadData(const Prototype& prototype);

  // The record that a patch makes of the defaults. Reports what it lacks at `place`, unless there is none.
  RecordValue Complete(const Patch& patch, std::optional<Place> place) const;

  // Holds a load to kMaxDataBytes. False, and the load stops, if that makes too much.
  bool CountLanes(size_t lanes, Place place);

 private:
  void ReadItems(const Node& list, Patch& patch);

  const Game& game_;
  ValueReader values_;
  Diagnostics& diagnostics_;
  size_t lanes_ = 0;
};

}  // namespace tactus::content
