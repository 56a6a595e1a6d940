#include "sim/netplay/random_play/entity_picker.h"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "sim/ecs/table_view.h"
#include "sim/ecs/world_view.h"

namespace tactus::internal {
namespace {

// Each word is in lower case, and can start with a capital in the name.
bool Mentions(std::string_view name, std::initializer_list<std::string_view> words) {
  const auto same_letter = [](char in_name, char in_word) { return (in_name | ('a' - 'A')) == in_word; };
  return std::ranges::any_of(
      words, [&](std::string_view word) { return !std::ranges::search(name, word, same_letter).empty(); });
}

// A whole-number field of a component, or an optional one.
struct NumberField {
  const RecordType* type;
  const FieldInfo* field;
};

// The first of the table's whose name has one of the words. A component's only field goes by both names.
std::optional<NumberField> FindNumberField(const Table& table,
                                           std::initializer_list<std::string_view> words) {
  for (const RecordType* type : table.archetype().key().components) {
    for (const FieldInfo& field : type->fields) {
      const TypeKind kind = (field.type.kind == TypeKind::kOptional ? *field.type.element : field.type).kind;
      if (type->is_buffer() || (kind != TypeKind::kSigned && kind != TypeKind::kUnsigned)) continue;
      if (Mentions(field.name, words) || (type->fields.size() == 1 && Mentions(type->name, words)))
        return NumberField{type, &field};
    }
  }
  return std::nullopt;
}

std::vector<Entity> EntitiesWithNumber(const Table& table, const NumberField& where, Lane number) {
  const auto& [type, field] = where;
  std::vector<Entity> found;
  std::vector<Lane> lanes(type->lane_count);
  for (uint32_t row = 0; row < table.size(); ++row) {
    type->pack(table.Cell(row, table.ColumnOf(type->index)), 1, lanes.data());
    const std::span<Lane> value = field->In(std::span(lanes));
    const bool is_set = field->type.kind != TypeKind::kOptional || value.front() != 0;
    if (is_set && value.back() == number) found.push_back(table.EntityAt(row));
  }
  return found;
}

// The team decides only where no field names an owner, since a player seldom commands a team-mate's units.
std::vector<Entity> OwnEntitiesIn(const Table& table, PlayerId player, std::optional<TeamId> team) {
  if (const auto owner = FindNumberField(table, {"owner", "player"}))
    return EntitiesWithNumber(table, *owner, player);
  const auto side = FindNumberField(table, {"team"});
  return side && team ? EntitiesWithNumber(table, *side, *team) : std::vector<Entity>();
}

// Up to `count` neighbours among `size` entities, from a random one on.
template <class EntityAt>
std::vector<Entity> PickRun(size_t count, uint32_t size, Random& random, EntityAt entity_at) {
  const uint64_t first = random.Below(size);
  std::vector<Entity> run(std::min<size_t>(count, size));
  for (size_t i = 0; i < run.size(); ++i) run[i] = entity_at(static_cast<uint32_t>((first + i) % size));
  return run;
}

}  // namespace

std::vector<Entity> EntityPicker::Pick(size_t count, bool own, Random& random) {
  if (own && !OwnEntities().empty()) {
    const std::vector<Entity>& kind = OwnEntities()[static_cast<size_t>(random.Below(OwnEntities().size()))];
    return PickRun(count, static_cast<uint32_t>(kind.size()), random, [&](uint32_t i) { return kind[i]; });
  }
  const std::vector<const Table*> tables = TableView(state_).TablesWithRows(Domain::kGame);
  if (tables.empty()) return {};
  const Table& table = *tables[static_cast<size_t>(random.Below(tables.size()))];
  return PickRun(count, table.size(), random, [&](uint32_t row) { return table.EntityAt(row); });
}

const std::vector<std::vector<Entity>>& EntityPicker::OwnEntities() {
  if (own_) return *own_;
  own_.emplace();
  if (!player_) return *own_;
  const std::optional<TeamId> team = WorldView(state_).TeamOf(*player_);
  for (const Table* table : TableView(state_).TablesWithRows(Domain::kGame)) {
    if (std::vector<Entity> kind = OwnEntitiesIn(*table, *player_, team); !kind.empty())
      own_->push_back(std::move(kind));
  }
  return *own_;
}

}  // namespace tactus::internal
