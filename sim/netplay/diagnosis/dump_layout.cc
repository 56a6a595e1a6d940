#include "sim/netplay/diagnosis/dump_layout.h"

#include <algorithm>
#include <functional>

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

}  // namespace tactus::internal
