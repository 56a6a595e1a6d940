#include "services/content/spawn_reader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus::content {
namespace {

constexpr std::array<std::string_view, 1> kOverridesKey = {"components"};

struct SpawnFields {
  EntityProtoId prototype;
  uint32_t count = 1;
  std::optional<Vec3> at;
  std::optional<Box> area;
  Fixed speed;

  static constexpr auto Spec() {
    using S = SpawnFields;
    return PartSpec("Spawn", Field("prototype", &S::prototype).Required(), Field("count", &S::count),
                    Field("at", &S::at), Field("area", &S::area), Field("speed", &S::speed).AtLeast(0));
  }
};

class SpawnReader {
 public:
  SpawnReader(const SpawnContext& context, Diagnostics& diagnostics)
      : context_(context), diagnostics_(diagnostics) {}

  SpawnCommand Read(const Node& entry) {
    const size_t faults = diagnostics_.fault_count();
    SpawnCommand spawn = ReadFields(entry);
    const bool has_valid_fields = diagnostics_.fault_count() == faults;
    const std::optional<size_t> index =
        context_.prototypes.IndexOfConcrete(kEntityKind, spawn.prototype.hash());
    spawn.overrides = ReadOverrides(entry, index);
    if (!index) return spawn;
    const ConvertedPrototype& prototype = context_.converted[*index];
    if (has_valid_fields && context_.max_entities)
      CountEntities(uint64_t{spawn.count} * prototype.family_size, entry.place);
    const bool affordable = context_.records.CountLanes(prototype.size, entry.place);
    if (affordable && context_.content != nullptr && diagnostics_.fault_count() == faults) {
      const Status status = CheckSpawn(*context_.content, spawn);
      if (!status.ok()) diagnostics_.Error(entry.place, "spawn: " + status.message());
    }
    return spawn;
  }

 private:
  SpawnCommand ReadFields(const Node& entry) {
    const RecordType& type = TypeOf<SpawnFields>();
    ValueReader& values = context_.records.values();
    const size_t faults = diagnostics_.fault_count();
    std::vector<Lane> lanes = type.defaults;
    const uint64_t given = values.ReadFields(type, entry.entries, lanes, "spawn", kOverridesKey);
    const auto fields = FromLanes<SpawnFields>(lanes);
    if (fields.at && fields.area) {
      diagnostics_.Error(Find(entry.entries, "area")->place, "spawn: give 'at' or 'area', not both");
    } else if (fields.area && !fields.area->Contains(fields.area->min) &&
               diagnostics_.fault_count() == faults) {
      diagnostics_.Error(Find(entry.entries, "area")->place, "spawn.area: min must not be above max");
    }
    values.CheckOmitted(type, given, lanes, "spawn", entry.place);
    return {fields.prototype, fields.count, fields.at, fields.area, fields.speed};
  }

  std::vector<Patch> ReadOverrides(const Node& entry, std::optional<size_t> prototype) {
    std::vector<Patch> overrides;
    for (const ComponentNode& component : ReadComponentList(
             context_.records.game(), Find(entry.entries, "components"), "components", diagnostics_)) {
      std::optional<Patch> patch = context_.records.ReadComponent(component, RecordRole::kComponent);
      if (!patch) continue;
      if (prototype && Lacks(*prototype, *patch->type))
        context_.records.Complete(*patch, component.type->place);
      overrides.push_back(*std::move(patch));
    }
    return overrides;
  }

  bool Lacks(size_t prototype, const RecordType& type) const {
    return !context_.prototypes.all()[prototype].broken &&
           std::ranges::count(context_.converted[prototype].records, &type, &Patch::type) == 0;
  }

  // Only the entry that passes the limit is reported.
  void CountEntities(uint64_t count, Place place) {
    const auto limit = static_cast<uint64_t>(*context_.max_entities);
    if (entities_ > limit) return;
    entities_ += count;
    if (entities_ > limit) {
      diagnostics_.Error(
          place, Concat("spawn: this makes ", entities_, " entities in all, but max_entities is ", limit));
    }
  }

  const SpawnContext& context_;
  Diagnostics& diagnostics_;
  uint64_t entities_ = 0;
};

}  // namespace

std::vector<SpawnCommand> ReadSpawns(const Node* list, const SpawnContext& context,
                                     Diagnostics& diagnostics) {
  SpawnReader reader(context, diagnostics);
  std::vector<SpawnCommand> spawns;
  for (const Node* entry : ItemsOf(list, "spawn", diagnostics)) {
    if (diagnostics.stopped()) break;
    if (entry->is_map()) {
      spawns.push_back(reader.Read(*entry));
    } else {
      ReportShape(*entry, "spawn", "a map with a 'prototype'", diagnostics);
    }
  }
  return spawns;
}

}  // namespace tactus::content
