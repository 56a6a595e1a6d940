#include "clients/c/core/entity_groups.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/table_view.h"

namespace tactus::capi {

static_assert(TACTUS_DOMAIN_MARKER == static_cast<int>(Domain::kMarker));
static_assert(TACTUS_DOMAIN_HIDDEN == static_cast<int>(Domain::kHidden));

void EntityGroups::Show(const WorldState& state, const GameSchema& schema) {
  const internal::TableView view(state);
  tables_.clear();
  stored_.clear();
  places_.assign(view.table_count(), -1);
  for (const Domain domain : {Domain::kGame, Domain::kMarker, Domain::kHidden}) {
    for (const internal::Table* table : view.tables(domain)) {
      if (table->size() == 0) continue;
      const tactus_group number = GroupOf(table->archetype().key(), state, schema);
      const Group& group = groups_[number - 1];
      places_[table->index()] = static_cast<int32_t>(tables_.size());
      stored_.push_back(table);
      tables_.push_back({.group = number,
                         .size = table->size(),
                         .domain = static_cast<int32_t>(domain),
                         .prototype = group.prototype.c_str(),
                         .records = group.records.data(),
                         .record_count = static_cast<uint32_t>(group.records.size())});
    }
  }
}

tactus_group EntityGroups::GroupOf(const internal::ArchetypeKey& key, const WorldState& state,
                                   const GameSchema& schema) {
  const auto [entry, is_new] = by_archetype_.try_emplace(key, static_cast<tactus_group>(groups_.size() + 1));
  if (is_new) {
    Group& group = groups_.emplace_back(Group{.components = key.components});
    if (const EntityPrototype* prototype = state.content().Find(key.prototype))
      group.prototype = prototype->id;
    for (const RecordType* type : key.components) group.records.push_back(schema.NumberOf(*type));
  }
  return entry->second;
}

Result<tactus_group> EntityGroups::Select(const GameSchema& schema, std::string_view components) {
  Group group{.is_selection = true};
  for (size_t start = 0; start < components.size();) {
    const size_t end = std::min(components.find_first_of(" ,", start), components.size());
    const std::string_view name = components.substr(start, end - start);
    start = end + 1;
    if (name.empty()) continue;
    TACTUS_ASSIGN_OR_RETURN(const RecordType* type, schema.game()->GetType(name, RecordRole::kComponent));
    if (type->is_client_only())
      return InvalidArgument(Concat(Quote(name), " is client-only, so it can be read but not selected by"));
    group.components.push_back(type);
    group.records.push_back(schema.NumberOf(*type));
  }
  std::ranges::sort(group.records);
  if (const auto found = by_selection_.find(group.records); found != by_selection_.end())
    return found->second;
  if (by_selection_.size() == kMaxSelections)
    return ResourceExhausted(Concat("a client can have at most ", kMaxSelections, " different selections"));
  const Group& added = groups_.emplace_back(std::move(group));
  return by_selection_[added.records] = static_cast<tactus_group>(groups_.size());
}

Result<std::span<const internal::Table* const>> EntityGroups::TablesOf(tactus_group number) {
  if (number == 0 || number > groups_.size())
    return InvalidArgument(Concat("the client has no group ", number));
  const Group& group = groups_[number - 1];
  found_.clear();
  for (size_t i = 0; i < tables_.size(); ++i) {
    const auto has = [&](const RecordType* type) { return stored_[i]->ColumnOf(type->index) != 0; };
    const bool matches = group.is_selection ? tables_[i].domain == TACTUS_DOMAIN_GAME &&
                                                  std::ranges::all_of(group.components, has)
                                            : tables_[i].group == number;
    if (matches) found_.push_back(stored_[i]);
  }
  return std::span<const internal::Table* const>(found_);
}

}  // namespace tactus::capi
