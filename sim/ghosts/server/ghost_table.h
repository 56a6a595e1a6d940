#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "sim/ecs/ghost.h"
#include "sim/ecs/storage/table.h"
#include "sim/ghosts/model/ghost_layout.h"
#include "sim/ghosts/server/ghost_facts.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/ghosts/server/view_grid.h"

namespace tactus::internal {

struct LayoutEntry;

// Ids in order of slot.
struct IdList {
  static IdList Of(std::vector<Entity> sorted);
  static uint64_t HashOf(std::span<const Entity> ids);

  std::shared_ptr<const std::vector<Entity>> ids;
  uint64_t hash = 0;
};

// Stable, and linear in the number of ids.
void SortBySlot(std::vector<Entity>& ids, std::vector<Entity>& scratch);

// What replication has worked out about one ECS table. Each part is made when first asked for, and
// kept until the chunks that it came from change.
class GhostTable {
 public:
  GhostTable(std::shared_ptr<const Archetype> archetype, GhostNeed need);

  const Archetype& archetype() const { return *archetype_; }
  GhostNeed need() const { return need_; }
  // Its rows are ghosts in their own right. Rows of other tables are replicated only as descendants of those.
  bool has_roots() const { return has_roots_; }
  bool has_children() const { return children_column_ != 0; }

  // Starts loading the first part of what a frame reads.
  void Prefetch() const;
  // Call for every frame, with null if the state lacks the table. `serial` must rise each time.
  void Update(const Table* table, uint64_t serial);
  // Only while size() is not 0.
  const Table& table() const { return *table_; }
  uint32_t size() const { return size_; }

  // The serial of the last frame in which one of its components changed, or rows came or went.
  uint64_t ChangedAt(const RecordType& type) const {
    return std::max(changed_at_[0], changed_at_[column_of_[type.index]]);
  }
  // The same for any of its components.
  uint64_t ChangedAt() const { return any_changed_at_; }
  // Whether every row has the part's initial values, in the fields that anyone gets. Not for buffers.
  bool IsInitial(const GhostLayout::Part& part);

  // The rest are for a table that has roots.

  std::span<const GhostFacts> facts() { return RefreshFacts(), facts_; }
  // Rows that are always relevant.
  std::span<const uint32_t> global_rows() { return RefreshFacts(), global_rows_; }
  // In order of id.
  std::span<const uint32_t> RowsOwnedBy(PlayerId player);
  // Whether everyone may see every row, and they all have one mode.
  bool IsPublic() { return RefreshFacts(), is_public_; }
  // Whether no row has an owner or a team.
  bool IsNeutral() { return RefreshFacts(), is_neutral_; }

  const IdList& sorted_ids() { return RefreshOrder(), sorted_ids_; }
  // The row of each of sorted_ids(); empty if that is the rows' own order.
  std::span<const uint32_t> sorted_rows() { return RefreshOrder(), sorted_rows_; }

  // Appends the rows within `radius` of `center`, in any order.
  void FindNear(Vec3 center, Fixed radius, std::vector<uint32_t>& rows);

  // By Relation, and then by whether the client predicts the ghost. Null until the replicator needs one.
  std::array<std::array<LayoutEntry*, 2>, kRelationCount> layouts{};

 private:
  enum class Initial : uint8_t { kUnknown, kYes, kNo };
  struct ChunkColumn {
    uint64_t stamp = 0;
    Initial initial = Initial::kUnknown;
  };

  bool IsStale(uint64_t made_at, std::initializer_list<uint32_t> columns) const;
  bool ChunkIsInitial(const GhostLayout::Part& part, uint32_t chunk, uint32_t rows);
  GhostFacts ReadFacts(uint32_t row) const;
  void RefreshFacts() {
    if (facts_checked_at_ != serial_) RebuildFactsIfStale();
  }
  void RebuildFactsIfStale();
  void RefreshOrder() {
    if (changed_at_[0] > order_at_) RebuildOrder();
  }
  void RebuildOrder();

  std::shared_ptr<const Archetype> archetype_;
  GhostNeed need_;
  // The archetype's, to save a load.
  std::span<const uint16_t> column_of_;
  uint32_t ghost_column_, owner_column_, team_column_, seat_column_, position_column_, children_column_;
  bool has_roots_;
  const Table* table_ = nullptr;
  uint32_t size_ = 0;
  uint64_t serial_ = 0;
  uint64_t any_changed_at_ = 0;
  // By chunk, then column.
  std::vector<ChunkColumn> chunks_;
  // By column.
  std::vector<uint64_t> changed_at_;
  std::vector<Initial> initial_;
  std::vector<Lane> lanes_;

  uint64_t facts_checked_at_ = 0;
  uint64_t facts_at_ = 0;
  std::vector<GhostFacts> facts_;
  std::vector<uint32_t> global_rows_;
  // In order of owner, then id.
  std::vector<uint32_t> owned_rows_;
  bool is_public_ = false;
  bool is_neutral_ = false;

  uint64_t order_at_ = 0;
  IdList sorted_ids_;
  std::vector<uint32_t> sorted_rows_;

  uint64_t grid_at_ = 0;
  ViewGrid grid_;
};

}  // namespace tactus::internal
