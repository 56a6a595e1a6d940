#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clients/c/core/games.h"
#include "sim/ecs/storage/table.h"
#include "sim/ecs/world_state.h"
#include "tactus.h"

namespace tactus::capi {

// A world's tables and a program's selections, each under a tactus_group that outlasts any one state.
class EntityGroups {
 public:
  static constexpr size_t kMaxSelections = 4096;

  // The state must stay as it is until the next call.
  void Show(const WorldState& state, const GameSchema& schema);

  // Those with rows.
  std::span<const tactus_table> tables() const { return tables_; }
  // Of a table of the state that has rows: its place in tables().
  int32_t PlaceOf(const internal::Table& table) const { return places_[table.index()]; }

  // The same components give the same group.
  Result<tactus_group> Select(const GameSchema& schema, std::string_view components);
  // They last until the next call.
  Result<std::span<const internal::Table* const>> TablesOf(tactus_group number);

 private:
  struct Group {
    // A table's components, or those that a selection asks for.
    std::vector<const RecordType*> components;
    bool is_selection = false;
    // These two are what a tactus_table points to.
    std::string prototype;
    std::vector<uint32_t> records;
  };

  tactus_group GroupOf(const internal::ArchetypeKey& key, const WorldState& state, const GameSchema& schema);

  // A group's number is 1 more than its place.
  std::deque<Group> groups_;
  std::map<internal::ArchetypeKey, tactus_group> by_archetype_;
  std::map<std::vector<uint32_t>, tactus_group> by_selection_;

  // These two are in the same order.
  std::vector<tactus_table> tables_;
  std::vector<const internal::Table*> stored_;
  // By Table::index.
  std::vector<int32_t> places_;
  std::vector<const internal::Table*> found_;
};

}  // namespace tactus::capi
