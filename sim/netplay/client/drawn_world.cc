#include "sim/netplay/client/drawn_world.h"

#include <algorithm>
#include <array>

#include "sim/base/inlining.h"
#include "sim/ecs/components.h"
#include "sim/ecs/table_view.h"
#include "sim/ghosts/client/blend.h"
#include "sim/ghosts/client/smoother.h"

namespace tactus::netplay {
namespace {

using internal::Table;
using internal::TableView;

// Consecutive rows of one chunk.
struct Rows {
  const Table* table = nullptr;
  uint32_t first = 0;
  uint32_t count = 0;

  const Entity* entities() const {
    return reinterpret_cast<const Entity*>(table->Cell(first, internal::Archetype::kEntityColumn));
  }
  // Null if the table lacks the component.
  const std::byte* Cells(const RecordType& type) const {
    const uint32_t column = table->ColumnOf(type.index);
    return column == 0 ? nullptr : table->Cell(first, column);
  }
};

// The longest run of `before` that has the first entities of `rows`, up to `most`. Most ticks move no entity.
Rows EarlierRun(const WorldState& before, const Rows& rows, uint32_t most) {
  const auto [table, row] = TableView(before).Locate(*rows.entities());
  if (table == nullptr || table->archetype().key().prototype != rows.table->archetype().key().prototype)
    return {};
  return {table, row, table->CountRun(row, {rows.entities(), std::min(most, rows.count)})};
}

bool HasTeleported(Vec3 from, Vec3 to, Fixed max_step) {
  // A step is under twice its longest axis, which settles nearly all with no multiplication.
  return internal::Gaps(from, to).Bits() > static_cast<uint64_t>(max_step.raw()) / 2 &&
         !WithinDistance(from, to, max_step);
}

TACTUS_FLATTEN void BlendRows(const DrawnWorld& world, Rows rows, const RecordType& type, Lane* lanes) {
  constexpr uint32_t kLanesAtOnce = 1536;
  const std::span<const internal::BlendedLane> blended = (*world.blended)[type.index];
  if (blended.empty()) return;
  std::array<Lane, kLanesAtOnce> few;
  std::vector<Lane> many(type.lane_count > kLanesAtOnce ? type.lane_count : 0);
  Lane* const earlier = many.empty() ? few.data() : many.data();
  const RecordType& position = TypeOf<Position>();
  while (rows.count > 0) {
    const Rows run = EarlierRun(*world.before, rows, std::max(kLanesAtOnce / type.lane_count, 1u));
    if (const std::byte* cells = run.count == 0 ? nullptr : run.Cells(type)) {
      type.pack(cells, run.count, earlier);
      const auto* from = reinterpret_cast<const Position*>(run.Cells(position));
      const auto* to = reinterpret_cast<const Position*>(rows.Cells(position));
      const size_t stride = type.lane_count;
      // One that has teleported is blended with itself.
      for (size_t i = 0; from != nullptr && to != nullptr && i < run.count; ++i) {
        if (HasTeleported(from[i].value, to[i].value, world.max_step))
          std::copy_n(lanes + i * stride, stride, earlier + i * stride);
      }
      internal::Blend(blended, earlier, world.weight, lanes, run.count, stride);
    }
    const uint32_t done = std::max(run.count, 1u);
    rows.first += done;
    rows.count -= done;
    lanes += size_t{done} * type.lane_count;
  }
}

void SmoothRows(const DrawnWorld& world, const Rows& rows, Lane* lanes) {
  const auto shift = [lanes](size_t index, Vec3 offset) {
    Lane* const position = lanes + 3 * index;
    position[0] = WrappingAdd(position[0], offset.x.raw());
    position[1] = WrappingAdd(position[1], offset.y.raw());
    position[2] = WrappingAdd(position[2], offset.z.raw());
  };
  if (world.smoother->size() >= rows.count) {
    for (uint32_t i = 0; i < rows.count; ++i) shift(i, world.smoother->OffsetOf(rows.entities()[i]));
    return;
  }
  world.smoother->ForEachEntity([&](Entity entity) {
    const auto [table, row] = TableView(*world.state).Locate(entity);
    if (table == rows.table && row - rows.first < rows.count)
      shift(row - rows.first, world.smoother->OffsetOf(entity));
  });
}

}  // namespace

void DrawnWorld::ReadRows(const Table& table, uint32_t first_row, uint32_t count, const RecordType& type,
                          Lane* lanes) const {
  const Rows rows{&table, first_row, count};
  type.pack(rows.Cells(type), count, lanes);
  if (before != nullptr) BlendRows(*this, rows, type, lanes);
  if (smoother != nullptr && &type == &TypeOf<tactus::Position>()) SmoothRows(*this, rows, lanes);
}

const Lane* DrawnWorld::StoredPositions(const Table& table, uint32_t first_row) const {
  static_assert(sizeof(tactus::Position) == 3 * sizeof(Lane));
  // Looking through more would cost what it saves.
  constexpr size_t kFewSmoothed = 32;
  if (before != nullptr || (smoother != nullptr && smoother->size() > kFewSmoothed)) return nullptr;
  bool is_smoothed = false;
  if (smoother != nullptr)
    smoother->ForEachEntity(
        [&](Entity entity) { is_smoothed |= TableView(*state).Locate(entity).table == &table; });
  return is_smoothed
             ? nullptr
             : reinterpret_cast<const Lane*>(Rows{&table, first_row}.Cells(TypeOf<tactus::Position>()));
}

bool DrawnWorld::Read(Entity entity, const RecordType& type, Lane* lanes) const {
  if (type.is_client_only()) {
    const std::optional<RecordValue> value = state->Read(entity, type);
    if (value) std::ranges::copy(value->lanes, lanes);
    return value.has_value();
  }
  const auto [table, row] = TableView(*state).Locate(entity);
  if (table == nullptr || table->ColumnOf(type.index) == 0) return false;
  ReadRows(*table, row, 1, type, lanes);
  return true;
}

Vec3 DrawnWorld::Position(Entity entity) const {
  std::array<Lane, 3> lanes{};
  if (state != nullptr) Read(entity, TypeOf<tactus::Position>(), lanes.data());
  return FromLanes<tactus::Position>(lanes).value;
}

}  // namespace tactus::netplay
