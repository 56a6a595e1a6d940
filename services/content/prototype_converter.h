// From prototypes that have inherited to what Content is made of.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/prototype_set.h"
#include "services/content/record_reader.h"
#include "sim/ecs/content.h"

namespace tactus::content {

struct ConvertedPrototype {
  // The fields that files gave: an entity's components in order of name, or the one record of another kind.
  std::vector<Patch> records;
  // How many entities one spawn makes.
  uint32_t family_size = 1;
  // The lanes and children that a copy of it holds.
  size_t size = 0;
};

struct ConvertedPrototypes {
  // One for each of PrototypeSet::all(), unless the load has stopped.
  std::vector<ConvertedPrototype> all;
  // Those that are not abstract.
  std::vector<EntityPrototype> entities;
  std::vector<DataPrototype> data;
};

ConvertedPrototypes ConvertPrototypes(const PrototypeSet& set, RecordReader& records,
                                      Diagnostics& diagnostics);

}  // namespace tactus::content
