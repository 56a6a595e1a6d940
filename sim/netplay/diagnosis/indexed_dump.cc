#include "sim/netplay/diagnosis/indexed_dump.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/components.h"

namespace tactus::internal {
namespace {

Result<std::vector<const RecordType*>> FindTypes(const Game& game, std::span<const uint64_t> name_hashes,
                                                 const DumpTable& table) {
  std::vector<const RecordType*> types;
  for (const DumpColumn& column : table.columns) {
    const auto found = std::ranges::find(name_hashes, column.name_hash);
    if (found == name_hashes.end()) return FailedPrecondition("it has a component that this game lacks");
    const RecordType* type = game.types()[static_cast<size_t>(found - name_hashes.begin())];
    if (column.signature != type->signature || column.item_lanes != type->lane_count ||
        column.is_buffer != type->is_buffer()) {
      return FailedPrecondition(Concat("its ", type->name, " has other fields than this game's"));
    }
    if (!types.empty() && !NameIsLess(types.back(), type))
      return InvalidArgument("its components are out of order");
    types.push_back(type);
  }
  return types;
}

}  // namespace

Result<IndexedDump> IndexedDump::Create(const Content& content, const StateDump& dump) {
  std::optional<DumpLayout> layout = ReadDumpLayout(dump.lanes());
  if (!layout) return InvalidArgument("it is empty");
  IndexedDump indexed;
  indexed.content_ = &content;
  indexed.layout_ = *std::move(layout);
  std::vector<uint64_t> name_hashes;
  name_hashes.reserve(content.game().types().size());
  for (const RecordType* type : content.game().types())
    name_hashes.push_back(NameHash(content.game().NameOf(*type)));
  for (size_t domain = 0; domain < kDomainCount; ++domain) {
    for (const DumpTable& table : indexed.layout_.domains[domain].tables) {
      Result<std::vector<const RecordType*>> types = FindTypes(content.game(), name_hashes, table);
      if (!types.ok()) return types.status();
      for (uint32_t row = 0; row < table.entities.size(); ++row) {
        const Entity entity = Entity::FromId(static_cast<uint64_t>(table.entities[row]));
        if (entity.domain() != static_cast<Domain>(domain))
          return DataLoss(Concat("entity ", entity.id(), " is in the wrong domain"));
        indexed.rows_.push_back({entity, static_cast<uint32_t>(indexed.tables_.size()), row});
      }
      indexed.tables_.push_back({&table, *std::move(types)});
    }
  }
  std::ranges::sort(indexed.rows_, {}, &Row::entity);
  if (const auto twin = std::ranges::adjacent_find(indexed.rows_, {}, &Row::entity);
      twin != indexed.rows_.end())
    return DataLoss(Concat("it has entity ", twin->entity.id(), " twice"));
  return indexed;
}

std::string IndexedDump::Describe(const Row& row) const {
  const DumpTable& table = TableOf(row);
  if (const EntityPrototype* prototype = content_->Find(EntityProtoId::FromHash(table.prototype))) {
    return Concat(prototype->name.empty() ? prototype->id : prototype->name, " (", prototype->id, ", ",
                  row.entity.id(), ")");
  }
  const std::span<const RecordType* const> types = TypesOf(row);
  std::string name = "entity";
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i]->options.role == RecordRole::kSingleton) name = "singletons";
    if (types[i] == &TypeOf<Seat>())
      name = Concat("seat of player ", FromLanes<Seat>(table.columns[i].Row(row.index)).player);
  }
  return Concat(name, " (", row.entity.id(), ")");
}

}  // namespace tactus::internal
