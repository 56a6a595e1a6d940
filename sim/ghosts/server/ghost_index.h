#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sim/ecs/table_view.h"
#include "sim/ecs/world_state.h"
#include "sim/ghosts/codec/hashed_list.h"
#include "sim/ghosts/model/ghost_snapshot.h"
#include "sim/ghosts/model/section_prefetch.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/ghosts/server/ghost_table.h"
#include "sim/ghosts/server/memory_loan.h"

namespace tactus::internal {

// A layout, with what the server keeps for it.
struct LayoutEntry {
  struct Captured {
    std::shared_ptr<const GhostSection> section;
    uint64_t serial = 0;
  };

  // A column of the layout whose audience depends on the team.
  struct TeamColumn {
    uint32_t index = 0;
    SendRule rule;
  };
  // A buffer of the layout that has such a field, with the rule for each sent lane of an item.
  struct TeamBuffer {
    uint32_t index = 0;
    std::vector<SendRule> rules;
  };

  std::shared_ptr<const GhostLayout> layout;
  // Its place in the order of the index's layouts' keys. It rises when an earlier one is added.
  size_t rank = 0;
  // What TeamFilter must look at. An owner's layout has none.
  std::vector<TeamColumn> team_columns;
  std::vector<TeamBuffer> team_buffers;
  // It has something that a ghost's owner, or a client that predicts the ghost, does not get.
  bool exclusive = false;
  // Those whose rows have had it.
  std::vector<GhostTable*> tables;
  // The game's, if one fits: which of its members these ghosts are, and the part for each place in its order.
  const GhostSerializer* serializer = nullptr;
  size_t member = 0;
  std::vector<uint32_t> listed_parts;
  // The sections of this frame and the last, by the hash of their ids.
  HashedList<Captured> captured;

  // What one client is being given: whole tables, and single ghosts.
  std::vector<GhostTable*> chosen_tables;
  std::vector<Entity> chosen_ids;
};

// A world's tables and layouts, followed from frame to frame.
class GhostIndex {
 public:
  struct Root {
    Entity entity;
    const GhostFacts* facts = nullptr;
  };

  GhostIndex(std::shared_ptr<const GhostSchema> schema, std::span<const GhostSerializer> serializers,
             std::shared_ptr<MemoryLender> lender)
      : schema_(std::move(schema)), serializers_(serializers), lender_(std::move(lender)) {}

  // Whom the sections that are made from it count with. It can be null.
  const std::shared_ptr<MemoryLender>& lender() const { return lender_; }

  // Starts loading what Update and the next snapshots will read, and adds the sections that it keeps.
  void Prefetch(SectionPrefetch& sections) const;
  // The state must stay as it is until the next call.
  void Update(const WorldState& state);

  const WorldState& state() const { return *state_; }
  TableView view() const { return TableView(*state_); }
  // Counts the calls of Update.
  uint64_t serial() const { return serial_; }
  // Those with rows.
  std::span<GhostTable* const> root_tables() const { return root_tables_; }
  GhostTable& TableOf(const Table& table) const { return *tables_[table.index()]; }

  // The entity, or its nearest ancestor that is a ghost. `facts` is null if there is none.
  Root RootOf(Entity entity) const;
  const SeatTeams& seat_teams() const { return seat_teams_; }

  LayoutEntry& LayoutOf(GhostTable& table, Relation relation, bool predicted) {
    LayoutEntry*& entry = table.layouts[static_cast<size_t>(relation)][predicted ? 1 : 0];
    if (entry == nullptr) [[unlikely]]
      entry = &FindLayout(table, relation, predicted);
    return *entry;
  }

  // Null unless a serializer fits the layout.
  const LayoutEntry* FindSerialized(const GhostLayoutKey& key) const;

 private:
  // False if the tables do not line up with those seen before.
  bool UpdateTables();
  LayoutEntry& FindLayout(GhostTable& table, Relation relation, bool predicted);
  LayoutEntry& EntryFor(const GhostLayoutKey& key);
  void FindSerializer(LayoutEntry& entry) const;

  std::shared_ptr<const GhostSchema> schema_;
  std::span<const GhostSerializer> serializers_;
  std::shared_ptr<MemoryLender> lender_;
  const WorldState* state_ = nullptr;
  uint64_t serial_ = 0;
  SeatTeams seat_teams_;
  // By Table::index.
  std::vector<std::unique_ptr<GhostTable>> tables_;
  std::vector<const Table*> current_;
  std::vector<GhostTable*> root_tables_;
  // In order of key.
  std::vector<std::unique_ptr<LayoutEntry>> layouts_;
  // Those that a serializer fits.
  std::vector<const LayoutEntry*> serialized_;
};

}  // namespace tactus::internal
