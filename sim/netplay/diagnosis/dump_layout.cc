#include "sim/netplay/diagnosis/dump_layout.h"

#include <algorithm>
#include <functional>

#include "sim/base/text.h"
#include "sim/ecs/components.h"

namespace tactus::internal {
namespace {

// After the first bad read every read gives nothing.
class LaneReader {
 public:
  explicit LaneReader(std::span<const Lane> lanes) : rest_(lanes) {}

  bool ok() const { return ok_; }
  bool at_end() const { return rest_.empty(); }

  std::span<const Lane> Take(uint64_t count) {
    Require(count <= rest_.size());
    const std::span<const Lane> taken = rest_.first(ok_ ? static_cast<size_t>(count) : 0);
    rest_ = rest_.subspan(taken.size());
    return taken;
  }
  uint64_t Word() {
    const std::span<const Lane> one = Take(1);
    return one.empty() ? 0 : static_cast<uint64_t>(one[0]);
  }
  std::span<const Lane> Counted() { return Take(Word()); }
  void Require(bool condition) { ok_ = ok_ && condition; }

 private:
  std::span<const Lane> rest_;
  bool ok_ = true;
};

DumpColumn ReadColumn(LaneReader& in, size_t rows) {
  DumpColumn column;
  column.name_hash = in.Word();
  column.signature = in.Word();
  const uint64_t item_lanes = in.Word();
  const uint64_t is_buffer = in.Word();
  in.Require(item_lanes <= INT32_MAX && is_buffer <= 1);
  column.item_lanes = static_cast<size_t>(item_lanes);
  column.is_buffer = is_buffer == 1;
  uint64_t items = rows;
  if (column.is_buffer) {
    column.row_ends = in.Take(rows);
    if (!in.ok()) return column;
    in.Require(column.row_ends.front() >= 0 && std::ranges::is_sorted(column.row_ends));
    items = static_cast<uint64_t>(column.row_ends.back());
  }
  in.Require(items <= INT32_MAX);
  column.items = in.Take(items * item_lanes);
  const std::span<const Lane> disabled = column.disabled_rows = in.Counted();
  in.Require(disabled.empty() ||
             (disabled.front() >= 0 && disabled.back() < static_cast<Lane>(rows) &&
              std::ranges::adjacent_find(disabled, std::greater_equal()) == disabled.end()));
  return column;
}

DumpTable ReadTable(LaneReader& in) {
  DumpTable table;
  table.prototype = in.Word();
  table.entities = in.Counted();
  in.Require(!table.entities.empty());
  for (uint64_t left = in.Word(); left > 0 && in.ok(); --left)
    table.columns.push_back(ReadColumn(in, table.entities.size()));
  return table;
}

// Sets the type of each column. `name_hashes` are those of the game's types.
Status FindTypes(const Game& game, std::span<const uint64_t> name_hashes, DumpTable& table) {
  const RecordType* previous = nullptr;
  for (DumpColumn& column : table.columns) {
    const auto found = std::ranges::find(name_hashes, column.name_hash);
    if (found == name_hashes.end()) return FailedPrecondition("it has a component that this game lacks");
    const RecordType* type = game.types()[static_cast<size_t>(found - name_hashes.begin())];
    if (column.signature != type->signature || column.item_lanes != type->lane_count ||
        column.is_buffer != type->is_buffer()) {
      return FailedPrecondition(Concat("its ", type->name, " has other fields than this game's"));
    }
    if (previous != nullptr && !NameIsLess(previous, type))
      return InvalidArgument("its components are out of order");
    previous = column.type = type;
  }
  return {};
}

}  // namespace

size_t DumpColumn::ItemCount(size_t row) const {
  return is_buffer ? static_cast<size_t>(row_ends[row] - (row == 0 ? 0 : row_ends[row - 1])) : 1;
}

std::span<const Lane> DumpColumn::Row(size_t row) const {
  const size_t count = ItemCount(row);
  const size_t first = is_buffer ? static_cast<size_t>(row_ends[row]) - count : row;
  return items.subspan(first * item_lanes, count * item_lanes);
}

bool DumpColumn::Enabled(size_t row) const {
  return !std::ranges::binary_search(disabled_rows, static_cast<Lane>(row));
}

std::optional<DumpLayout> ReadDumpLayout(std::span<const Lane> lanes) {
  LaneReader in(lanes);
  DumpLayout layout;
  layout.tick = static_cast<int64_t>(in.Word());
  layout.random = in.Take(4);
  layout.modules_hash = in.Word();
  for (DumpDomain& domain : layout.domains) {
    domain.slot_count = static_cast<Lane>(in.Word());
    domain.free_ids = in.Counted();
    for (uint64_t left = in.Word(); left > 0 && in.ok(); --left) domain.tables.push_back(ReadTable(in));
  }
  if (!in.ok() || !in.at_end()) return std::nullopt;
  return layout;
}

Result<IndexedDump> IndexedDump::Create(const Content& content, std::span<const Lane> lanes) {
  std::optional<DumpLayout> layout = ReadDumpLayout(lanes);
  if (!layout) return InvalidArgument("it is empty");
  IndexedDump indexed(content, *std::move(layout));
  std::vector<uint64_t> name_hashes;
  name_hashes.reserve(content.game().types().size());
  for (const RecordType* type : content.game().types())
    name_hashes.push_back(NameHash(content.game().NameOf(*type)));
  for (size_t domain = 0; domain < kDomainCount; ++domain) {
    for (DumpTable& table : indexed.layout_.domains[domain].tables) {
      TACTUS_RETURN_IF_ERROR(FindTypes(content.game(), name_hashes, table));
      for (uint32_t row = 0; row < table.entities.size(); ++row) {
        const Entity entity = Entity::FromId(static_cast<uint64_t>(table.entities[row]));
        if (entity.domain() != static_cast<Domain>(domain))
          return DataLoss(Concat("entity ", entity.id(), " is in the wrong domain"));
        indexed.rows_.push_back({entity, &table, row});
      }
    }
  }
  std::ranges::sort(indexed.rows_, {}, &Row::entity);
  if (const auto twin = std::ranges::adjacent_find(indexed.rows_, {}, &Row::entity);
      twin != indexed.rows_.end())
    return DataLoss(Concat("it has entity ", twin->entity.id(), " twice"));
  return indexed;
}

std::string IndexedDump::Describe(const Row& row) const {
  if (const EntityPrototype* prototype = content_.Find(EntityProtoId::FromHash(row.table->prototype))) {
    return Concat(prototype->name.empty() ? prototype->id : prototype->name, " (", prototype->id, ", ",
                  row.entity.id(), ")");
  }
  std::string name = "entity";
  for (const DumpColumn& column : row.table->columns) {
    if (column.type->options.role == RecordRole::kSingleton) name = "singletons";
    if (column.type == &TypeOf<Seat>())
      name = Concat("seat of player ", FromLanes<Seat>(column.Row(row.index)).player);
  }
  return Concat(name, " (", row.entity.id(), ")");
}

}  // namespace tactus::internal
