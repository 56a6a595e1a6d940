#include "sim/ghosts/server/ghost_index.h"

#include <algorithm>
#include <utility>

#include "sim/base/prefetch.h"
#include "sim/ghosts/server/shared_layouts.h"

namespace tactus::internal {
namespace {

bool DependsOnOwner(const GhostComponent& component, bool predicted) {
  const auto differs = [&](SendRule rule) {
    return rule.DependsOnTeam() ? rule.Includes(true, predicted)
                                : rule.Includes(true, predicted) != rule.Includes(false, predicted);
  };
  return differs(component.send) || std::ranges::any_of(component.type.fields, [&](const FieldInfo& field) {
           return differs(field.options.send);
         });
}

bool IsExclusive(const GhostLayout::Part& part) {
  const auto exclusive = [](SendRule rule) {
    return rule.audience == Audience::kOthers || rule.mode == SendFor::kInterpolated;
  };
  return exclusive(part.component->send) ||
         std::ranges::any_of(part.component->type.fields,
                             [&](const FieldInfo& field) { return exclusive(field.options.send); });
}

SendRule RuleOfLane(const GhostComponent& component, uint32_t lane) {
  return std::ranges::find_if(
             component.type.fields,
             [lane](const FieldInfo& field) { return lane < field.first_lane + field.type.lane_count; })
      ->options.send;
}

void ListTeamLanes(LayoutEntry& entry) {
  const GhostLayout& layout = *entry.layout;
  for (const GhostLayout::Part& part : layout.parts()) {
    for (uint32_t index = part.first_column; index < part.first_column + part.column_count; ++index) {
      const SendRule rule = RuleOfLane(*part.component, layout.columns()[index].lane);
      if (rule.DependsOnTeam()) entry.team_columns.push_back({index, rule});
    }
    if (!part.buffer) continue;
    LayoutEntry::TeamBuffer buffer{*part.buffer};
    for (const GhostLayout::Column& column : layout.buffers()[*part.buffer].item)
      buffer.rules.push_back(RuleOfLane(*part.component, column.lane));
    if (std::ranges::any_of(buffer.rules, &SendRule::DependsOnTeam))
      entry.team_buffers.push_back(std::move(buffer));
  }
}

}  // namespace

void GhostIndex::Prefetch(SectionPrefetch& sections) const {
  for (const auto& entry : layouts_) PrefetchAll(std::span(entry.get(), 1));
  for (const auto& table : tables_) {
    if (table != nullptr) PrefetchAll(std::span(table.get(), 1));
  }
  for (const auto& entry : layouts_) {
    entry->captured.Prefetch();
    internal::Prefetch(static_cast<const void*>(entry->chosen_tables.data()));
    internal::Prefetch(entry->chosen_ids.data());
  }
  for (const auto& table : tables_) {
    if (table != nullptr) table->Prefetch();
  }
  for (const auto& entry : layouts_)
    entry->captured.ForEach(
        [&](const LayoutEntry::Captured& captured) { sections.Add(captured.section.get()); });
}

void GhostIndex::Update(const WorldState& state) {
  state_ = &state;
  ++serial_;
  seat_teams_.Load(state);
  if (!UpdateTables()) {
    tables_.clear();
    layouts_.clear();
    serialized_.clear();
    UpdateTables();
  }
  for (const auto& entry : layouts_)
    entry->captured.EraseIf(
        [&](const LayoutEntry::Captured& captured) { return captured.serial + 1 < serial_; });
  view().EndStampPeriod();
}

bool GhostIndex::UpdateTables() {
  tables_.resize(std::max(tables_.size(), view().table_count()));
  current_.assign(tables_.size(), nullptr);
  root_tables_.clear();
  for (const Domain domain : kDomains) {
    for (const Table* table : view().tables(domain)) {
      std::unique_ptr<GhostTable>& known = tables_[table->index()];
      if (known == nullptr) {
        const auto* rules = state_->content().game().FindExtension<GhostRules>();
        known = std::make_unique<GhostTable>(
            table->shared_archetype(),
            rules == nullptr ? GhostNeed::kNothing : rules->NeedOf(table->archetype().key().components));
      }
      if (&known->archetype() != &table->archetype()) return false;
      current_[table->index()] = table;
      if (known->has_roots() && table->size() > 0) root_tables_.push_back(known.get());
    }
  }
  for (size_t i = 0; i < tables_.size(); ++i) {
    if (tables_[i] != nullptr) tables_[i]->Update(current_[i], serial_);
  }
  return true;
}

GhostIndex::Root GhostIndex::RootOf(Entity entity) const {
  const WorldView world(state());
  for (std::optional<Entity> at = entity; at && world.IsAlive(*at); at = world.ParentOf(*at)) {
    const auto [table, row] = view().Locate(*at);
    if (GhostTable& known = TableOf(*table); known.has_roots()) return {*at, &known.facts()[row]};
  }
  return {};
}

LayoutEntry& GhostIndex::FindLayout(GhostTable& table, Relation relation, bool predicted) {
  predicted |= table.need() == GhostNeed::kExactValues;
  const ArchetypeKey& archetype = table.archetype().key();
  const EntityPrototype* prototype = state_->content().Find(archetype.prototype);
  GhostLayoutKey key{archetype.domain, prototype == nullptr ? 0 : 1 + state_->content().IndexOf(*prototype),
                     false, predicted};
  for (const RecordType* type : archetype.components) {
    const std::optional<uint32_t> index = schema_->FindComponent(*type);
    if (!index) continue;
    const GhostComponent& component = schema_->components()[*index];
    if (!component.send.Includes(relation == Relation::kOwner, predicted) ||
        TeamRuleWithholds(component.send, relation))
      continue;
    key.components.push_back(*index);
    key.owner = key.owner || (relation == Relation::kOwner && DependsOnOwner(component, predicted));
  }
  std::ranges::sort(key.components);
  LayoutEntry& entry = EntryFor(key);
  if (std::ranges::count(entry.tables, &table) == 0) entry.tables.push_back(&table);
  return entry;
}

LayoutEntry& GhostIndex::EntryFor(const GhostLayoutKey& key) {
  const auto key_of = [](const std::unique_ptr<LayoutEntry>& entry) -> const GhostLayoutKey& {
    return entry->layout->key();
  };
  const auto place = std::ranges::lower_bound(layouts_, key, std::less(), key_of);
  if (place != layouts_.end() && key_of(*place) == key) return **place;
  LayoutEntry& entry = **layouts_.insert(place, std::make_unique<LayoutEntry>());
  for (size_t rank = 0; rank < layouts_.size(); ++rank) layouts_[rank]->rank = rank;
  entry.layout = ShareLayout(schema_, key);
  entry.exclusive = std::ranges::any_of(entry.layout->parts(), IsExclusive);
  if (!key.owner) ListTeamLanes(entry);
  FindSerializer(entry);
  if (entry.serializer != nullptr) serialized_.push_back(&entry);
  return entry;
}

const LayoutEntry* GhostIndex::FindSerialized(const GhostLayoutKey& key) const {
  const auto found = std::ranges::find_if(
      serialized_, [&](const LayoutEntry* entry) { return entry->layout->key() == key; });
  return found == serialized_.end() ? nullptr : *found;
}

void GhostIndex::FindSerializer(LayoutEntry& entry) const {
  const GhostLayout& layout = *entry.layout;
  const EntityProtoId own(layout.prototype_id());
  for (const GhostSerializer& serializer : serializers_) {
    const EntityPrototype* root = state_->content().Find(EntityProtoId::FromHash(serializer.ghost_type));
    for (size_t member = 0;
         root != nullptr && member < std::min(serializer.order.size(), 1 + root->children.size()); ++member) {
      if ((member == 0 ? EntityProtoId(root->id) : root->children[member - 1]) != own) continue;
      std::vector<uint32_t> parts;
      for (const RecordType* type : serializer.order[member]) {
        if (const GhostLayout::Part* part = layout.FindPart(*type))
          parts.push_back(static_cast<uint32_t>(part - layout.parts().data()));
      }
      // A type's own serializer comes before one that has it as a child.
      if (parts.size() != serializer.order[member].size() || (entry.serializer != nullptr && member != 0))
        continue;
      entry.serializer = &serializer;
      entry.member = member;
      entry.listed_parts = parts;
    }
  }
}

}  // namespace tactus::internal
