#include "sim/ghosts/server/ghost_table.h"

#include <numeric>
#include <tuple>
#include <utility>

#include "sim/base/hasher.h"
#include "sim/base/prefetch.h"
#include "sim/ecs/components.h"
#include "sim/ecs/schema/reflect.h"

namespace tactus::internal {
namespace {

template <class T>
const T& CellOf(const Table& table, uint32_t row, uint32_t column) {
  return *reinterpret_cast<const T*>(table.Cell(row, column));
}

// A radix sort by the slot that `slot_of` gives.
template <class T, class SlotOf>
void RadixSort(std::vector<T>& items, std::vector<T>& scratch, SlotOf slot_of) {
  constexpr int kDigitBits = 9;
  if (std::ranges::is_sorted(items, std::less(), slot_of)) return;
  if (items.size() < 48)
    return static_cast<void>(std::ranges::sort(items, std::less(), slot_of));  // No two are equal.
  uint32_t all_bits = 0;
  for (const T& item : items) all_bits |= slot_of(item);
  scratch.resize(items.size());
  for (int shift = 0; all_bits >> shift != 0; shift += kDigitBits) {
    std::array<uint32_t, 1 << kDigitBits> starts{};
    const auto digit = [&](const T& item) { return slot_of(item) >> shift & ((1u << kDigitBits) - 1); };
    for (const T& item : items) ++starts[digit(item)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0u);
    for (const T& item : items) scratch[starts[digit(item)]++] = item;
    items.swap(scratch);
  }
}

}  // namespace

uint64_t IdList::HashOf(std::span<const Entity> ids) {
  return HashBytes({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
}

IdList IdList::Of(std::vector<Entity> sorted) {
  const uint64_t hash = HashOf(sorted);
  return {std::make_shared<std::vector<Entity>>(std::move(sorted)), hash};
}

void SortBySlot(std::vector<Entity>& ids, std::vector<Entity>& scratch) {
  RadixSort(ids, scratch, [](Entity id) { return id.slot(); });
}

GhostTable::GhostTable(std::shared_ptr<const Archetype> archetype, GhostNeed need)
    : archetype_(std::move(archetype)),
      need_(need),
      column_of_(archetype_->columns_by_type()),
      ghost_column_(archetype_->ColumnOf(TypeIndex<Ghost>())),
      owner_column_(archetype_->ColumnOf(TypeIndex<GhostOwner>())),
      team_column_(archetype_->ColumnOf(TypeIndex<GhostTeam>())),
      seat_column_(archetype_->ColumnOf(TypeIndex<Seat>())),
      position_column_(archetype_->ColumnOf(TypeIndex<Position>())),
      children_column_(archetype_->ColumnOf(TypeIndex<Child>())),
      has_roots_(ghost_column_ != 0),
      changed_at_(archetype_->columns().size()),
      initial_(changed_at_.size()) {
  // Singletons and seats.
  if (archetype_->key().domain == Domain::kHidden) {
    has_roots_ = std::ranges::any_of(archetype_->key().components, [](const RecordType* type) {
      return IsReplicated(*type) && type->options.send.audience != Audience::kNobody;
    });
  }
}

void GhostTable::Prefetch() const {
  if (size_ == 0) return;
  PrefetchAll(std::span(chunks_).first(changed_at_.size()));
  PrefetchAll(std::span(changed_at_));
  PrefetchAll(column_of_);
  internal::Prefetch(initial_.data());
  internal::Prefetch(facts_.data());
  internal::Prefetch(owned_rows_.data());
}

void GhostTable::Update(const Table* table, uint64_t serial) {
  table_ = table;
  serial_ = serial;
  const uint32_t size = table == nullptr ? 0 : table->size();
  if (std::exchange(size_, size) != size) {
    any_changed_at_ = changed_at_[0] = serial;
    std::ranges::fill(initial_, Initial::kUnknown);
  }
  if (size == 0) return;
  const size_t column_count = changed_at_.size();
  chunks_.resize((table->ChunkOf(size - 1) + size_t{1}) * column_count);
  table->ForEachChunk(size, [&](uint32_t chunk, uint32_t) {
    for (uint32_t column = 0; column < column_count; ++column) {
      ChunkColumn& known = chunks_[chunk * column_count + column];
      const uint64_t stamp = table->LastWrite(chunk, column).stamp;
      if (known.stamp == stamp) continue;
      known = {stamp};
      any_changed_at_ = changed_at_[column] = serial;
      initial_[column] = Initial::kUnknown;
    }
  });
}

bool GhostTable::IsStale(uint64_t made_at, std::initializer_list<uint32_t> columns) const {
  return changed_at_[0] > made_at ||
         std::ranges::any_of(columns, [&](uint32_t column) { return changed_at_[column] > made_at; });
}

bool GhostTable::IsInitial(const GhostLayout::Part& part) {
  if (size_ == 0) return true;
  // Kept for the whole table too, so that a client's cost does not grow with the number of chunks.
  Initial& known = initial_[column_of_[part.component->record->index]];
  if (known == Initial::kUnknown) {
    bool initial = true;
    table_->ForEachChunk(size_, [&](uint32_t chunk, uint32_t rows) {
      initial = initial && ChunkIsInitial(part, chunk, rows);
    });
    known = initial ? Initial::kYes : Initial::kNo;
  }
  return known == Initial::kYes;
}

bool GhostTable::ChunkIsInitial(const GhostLayout::Part& part, uint32_t chunk, uint32_t rows) {
  const RecordType& type = *part.component->record;
  const uint32_t column = column_of_[type.index];
  Initial& known = chunks_[chunk * changed_at_.size() + column].initial;
  if (known != Initial::kUnknown) return known == Initial::kYes;
  known = Initial::kNo;
  const auto rows_are_initial = [&](uint32_t count) {
    lanes_.resize(size_t{count} * type.lane_count);
    type.pack(table_->ColumnData(chunk, column), count, lanes_.data());
    Lane differences = 0;
    for (const FieldInfo& field : part.component->type.fields) {
      if (field.options.send.audience == Audience::kNobody) continue;
      for (uint32_t lane = field.first_lane; lane < field.first_lane + field.type.lane_count; ++lane) {
        for (size_t at = lane; at < lanes_.size(); at += type.lane_count)
          differences |= lanes_[at] ^ part.initial[lane];
      }
    }
    return differences == 0;
  };
  // The first row usually settles it for a component that is in use.
  if (!rows_are_initial(1) || !rows_are_initial(rows)) return false;
  known = Initial::kYes;
  return true;
}

GhostFacts GhostTable::ReadFacts(uint32_t row) const {
  if (ghost_column_ == 0) {
    // The rules read these, so they are exact.
    return {.owner = seat_column_ == 0 ? GhostFacts::kNone : CellOf<Seat>(*table_, row, seat_column_).player,
            .priority = 1000,
            .mode = GhostMode::kPredicted,
            .always_relevant = true};
  }
  Ghost ghost = CellOf<Ghost>(*table_, row, ghost_column_);
  if (need_ == GhostNeed::kPrediction) ghost.mode = GhostMode::kPredicted;
  return GhostFacts::Of(
      ghost, owner_column_ == 0 ? nullptr : &CellOf<GhostOwner>(*table_, row, owner_column_),
      team_column_ == 0 ? nullptr : &CellOf<GhostTeam>(*table_, row, team_column_), position_column_ != 0);
}

void GhostTable::RebuildFactsIfStale() {
  facts_checked_at_ = serial_;
  if (!IsStale(facts_at_, {ghost_column_, owner_column_, team_column_, seat_column_})) return;
  facts_at_ = serial_;
  facts_.resize(size_);
  global_rows_.clear();
  owned_rows_.clear();
  is_public_ = is_neutral_ = true;
  for (uint32_t row = 0; row < size_; ++row) {
    const GhostFacts& facts = facts_[row] = ReadFacts(row);
    if (facts.always_relevant) global_rows_.push_back(row);
    if (facts.owner != GhostFacts::kNone) owned_rows_.push_back(row);
    is_public_ = is_public_ && facts.visible_to == Visibility::kEveryone && facts.mode == facts_[0].mode;
    is_neutral_ = is_neutral_ && facts.IsNeutral();
  }
  std::ranges::sort(owned_rows_, std::less(),
                    [&](uint32_t row) { return std::tuple(facts_[row].owner, table_->EntityAt(row)); });
}

std::span<const uint32_t> GhostTable::RowsOwnedBy(PlayerId player) {
  RefreshFacts();
  return std::ranges::equal_range(owned_rows_, player, std::less(),
                                  [&](uint32_t row) { return facts_[row].owner; });
}

void GhostTable::RebuildOrder() {
  order_at_ = serial_;
  struct Row {
    uint32_t slot;
    uint32_t row;
  };
  std::vector<Row> rows(size_), scratch;
  for (uint32_t row = 0; row < size_; ++row) rows[row] = {table_->EntityAt(row).slot(), row};
  RadixSort(rows, scratch, [](Row row) { return row.slot; });
  sorted_rows_.resize(size_);
  std::ranges::transform(rows, sorted_rows_.begin(), &Row::row);
  std::vector<Entity> ids(size_);
  std::ranges::transform(sorted_rows_, ids.begin(), [this](uint32_t row) { return table_->EntityAt(row); });
  sorted_ids_ = IdList::Of(std::move(ids));
  if (std::ranges::is_sorted(sorted_rows_)) sorted_rows_.clear();
}

void GhostTable::FindNear(Vec3 center, Fixed radius, std::vector<uint32_t>& rows) {
  if (position_column_ == 0) return;
  const ViewGrid::Positions positions{*table_, position_column_};
  if (IsStale(grid_at_, {position_column_})) {
    grid_at_ = serial_;
    grid_.Refresh(positions, radius);
  }
  grid_.FindNear(positions, center, radius, rows);
}

}  // namespace tactus::internal
