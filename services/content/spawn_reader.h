// Reads a scene's spawn list.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "services/content/prototype_converter.h"
#include "services/content/prototype_set.h"
#include "services/content/record_reader.h"
#include "sim/ecs/frame.h"

namespace tactus::content {

struct SpawnContext {
  const PrototypeSet& prototypes;
  const std::vector<ConvertedPrototype>& converted;
  RecordReader& records;
  // None if the scene gives one that was refused.
  std::optional<int32_t> max_entities;
  // Null if there have been errors.
  const Content* content;
};

std::vector<SpawnCommand> ReadSpawns(const Node* list, const SpawnContext& context, Diagnostics& diagnostics);

}  // namespace tactus::content
