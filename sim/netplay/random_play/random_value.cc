#include "sim/netplay/random_play/random_value.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sim/ecs/schema/codec.h"
#include "sim/ecs/table_view.h"
#include "sim/ecs/world_view.h"

namespace tactus {
namespace {

using internal::Table;
using internal::TableView;

// Most lists are no longer than this, since one bad item has a whole command refused.
constexpr int64_t kShortList = 4;
// How far from an entity a place near it is, on each axis.
constexpr Fixed kNear = 4;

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

// Picks the entities that a simulated player names, as a real one would select them: a few of one kind, and
// mostly its own.
//
// Each game records ownership in its own way, so an entity counts as a player's if it has the player's number
// in a field with "owner" or "player" in its name. Without such a field, the player's team in one with "team"
// in its name will do.
class EntityPicker {
 public:
  // The state must not change while this exists. With no player, no entity is favoured.
  EntityPicker(const WorldState& state, std::optional<PlayerId> player) : state_(state), player_(player) {}

  // Up to `count` different entities with the same prototype and components. With `own` they are the
  // player's, if it has any. Every kind is as likely, however many there are of it.
  std::vector<Entity> Pick(size_t count, bool own, Random& random) {
    if (own && !OwnEntities().empty()) {
      const std::vector<Entity>& kind =
          OwnEntities()[static_cast<size_t>(random.Below(OwnEntities().size()))];
      return PickRun(count, static_cast<uint32_t>(kind.size()), random, [&](uint32_t i) { return kind[i]; });
    }
    const std::vector<const Table*> tables = TableView(state_).TablesWithRows(Domain::kGame);
    if (tables.empty()) return {};
    const Table& table = *tables[static_cast<size_t>(random.Below(tables.size()))];
    return PickRun(count, table.size(), random, [&](uint32_t row) { return table.EntityAt(row); });
  }

 private:
  // A list for each kind that has any.
  const std::vector<std::vector<Entity>>& OwnEntities() {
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

  const WorldState& state_;
  const std::optional<PlayerId> player_;
  std::optional<std::vector<std::vector<Entity>>> own_;
};

class ValueMaker {
 public:
  ValueMaker(const Content& content, Random& random) : content_(content), random_(random) {}
  ValueMaker(const WorldState& state, std::optional<PlayerId> player, Random& random)
      : content_(state.content()), state_(&state), picker_(std::in_place, state, player), random_(random) {}

  std::vector<Lane> Make(const RecordType& type) {
    is_command_ = type.options.role == RecordRole::kCommand;
    std::vector<Lane> lanes(type.lane_count);
    Fill(type, {}, lanes);
    return lanes;
  }

 private:
  // `lanes` starts as zeros.
  void Fill(const TypeInfo& type, const FieldOptions& limits, std::span<Lane> lanes) {
    switch (type.kind) {
      case TypeKind::kVec2:
      case TypeKind::kVec3:
        return FillVector(lanes.first(std::min<size_t>(lanes.size(), content_.settings().dimensions)));
      case TypeKind::kText:
        return PackText(Letters(type.size), lanes);
      case TypeKind::kOptional:
      case TypeKind::kList:
        return FillItems(type, limits, lanes);
      case TypeKind::kRecord:
        for (const FieldInfo& field : type.fields) Fill(field.type, field.options, field.In(lanes));
        return;
      default:
        lanes[0] = Scalar(type, limits);
    }
  }

  Lane Scalar(const TypeInfo& type, const FieldOptions& limits) {
    switch (type.kind) {
      case TypeKind::kBool:
        return random_.IntBetween(0, 1);
      case TypeKind::kEnum:
        return static_cast<Lane>(random_.Below(type.enum_names.size()));
      case TypeKind::kAngle:
        return random_.NextAngle().raw();
      case TypeKind::kEntity:
        return static_cast<Lane>(SomeEntity().id());
      case TypeKind::kProtoId:
        return static_cast<Lane>(SomePrototype(type.name));
      case TypeKind::kFixed:
        return Number(limits.min, limits.max, Fixed::kRawOne);
      case TypeKind::kTimeSpan:
        return Number(limits.deadline == DeadlineKind::kNone ? limits.min : std::max<Lane>(limits.min, 0),
                      limits.max, TimeSpan::kUnitsPerSecond);
      default:
        const auto [min, max] = type.IntegerRange();
        return Number(std::max(limits.min, min), std::min(limits.max, max), 1);
    }
  }

  // `one` is the raw value of 1.
  Lane Number(Lane min, Lane max, Lane one) {
    const uint64_t roll = random_.Below(16);
    if (roll == 0) return random_.Below(2) == 0 ? min : max;
    if (roll == 1) return random_.IntBetween(min, max);
    const Lane reach = roll < 8 ? 100 * one : one;
    const Lane center = std::clamp<Lane>(0, min, max);
    return random_.IntBetween(std::max(min, SaturatingSub(center, reach)),
                              std::min(max, SaturatingAdd(center, reach)));
  }

  void FillVector(std::span<Lane> axes) {
    if (!is_command_ || state_ == nullptr || random_.Below(2) == 0) {
      for (Lane& axis : axes) axis = Number(INT64_MIN, INT64_MAX, Fixed::kRawOne);
      return;
    }
    const Vec3 place = WorldView(*state_).Position(SomeEntity());
    const std::array<Fixed, 3> center = {place.x, place.y, place.z};
    // A world of 3 dimensions can still be played on the ground.
    const size_t moved = random_.Below(2) == 0 ? axes.size() : 2;
    for (size_t i = 0; i < axes.size(); ++i)
      axes[i] = (center[i] + (i < moved ? random_.Between(-kNear, kNear) : Fixed())).raw();
  }

  void FillItems(const TypeInfo& type, const FieldOptions& limits, std::span<Lane> lanes) {
    const bool is_short = type.kind == TypeKind::kList && random_.Below(4) != 0;
    const auto count =
        static_cast<size_t>(is_short ? random_.IntBetween(1, std::min(type.capacity(), kShortList))
                                     : random_.IntBetween(0, type.capacity()));
    if (type.kind == TypeKind::kList && type.element->kind == TypeKind::kEntity && picker_) {
      const bool own = random_.Below(4) != 0;
      for (const Entity entity : picker_->Pick(count, own, random_))
        lanes[static_cast<size_t>(++lanes[0])] = static_cast<Lane>(entity.id());
      return;
    }
    lanes[0] = static_cast<Lane>(count);
    for (size_t i = 0; i < count; ++i) Fill(*type.element, limits, type.Item(lanes, i));
  }

  std::string Letters(uint32_t most) {
    std::string text(static_cast<size_t>(random_.Below(most + 1)), ' ');
    for (char& letter : text) letter = static_cast<char>(random_.IntBetween('a', 'z'));
    return text;
  }

  // A single entity is as often a target as one of the player's own.
  Entity SomeEntity() {
    if (!picker_) return {};
    const bool own = random_.Below(2) == 0;
    const std::vector<Entity> picked = picker_->Pick(1, own, random_);
    return picked.empty() ? Entity() : picked.front();
  }

  uint64_t SomePrototype(std::string_view kind) {
    std::vector<uint64_t> ids;
    if (kind == kEntityKind) {
      for (const EntityPrototype& entity : content_.entity_prototypes()) ids.push_back(NameHash(entity.id));
    }
    for (const DataPrototype& data : content_.data_prototypes()) {
      if (data.value.type->full_name == kind) ids.push_back(NameHash(data.id));
    }
    return ids.empty() ? 0 : ids[random_.Below(ids.size())];
  }

  const Content& content_;
  // A client that has no world has neither.
  const WorldState* state_ = nullptr;
  std::optional<EntityPicker> picker_;
  Random& random_;
  bool is_command_ = false;
};

}  // namespace

std::vector<Lane> RandomValue(const RecordType& type, const WorldState& state, Random& random,
                              std::optional<PlayerId> player) {
  return ValueMaker(state, player, random).Make(type);
}

std::vector<Lane> RandomValue(const RecordType& type, const Content& content, Random& random) {
  return ValueMaker(content, random).Make(type);
}

}  // namespace tactus
