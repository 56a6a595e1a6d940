#include "services/rpc/entity_search.h"

#include <algorithm>

#include "sim/ecs/components.h"
#include "sim/ecs/world_view.h"

namespace tactus::rpc {
namespace {

constexpr int kMaxLookedAt = 100'000;

uint64_t PositionOf(Entity entity) { return Entity(entity.domain(), entity.slot(), 0).id(); }

bool Matches(const WorldState& state, const EntityFilter& filter, Entity entity) {
  if (filter.prototype != nullptr && state.PrototypeOf(entity) != filter.prototype) return false;
  if (filter.region) {
    const auto* position = WorldView(state).Find<Position>(entity);
    if (position == nullptr || !filter.region->Contains(position->value)) return false;
  }
  return std::ranges::all_of(filter.components,
                             [&](const RecordType* type) { return state.Read(entity, *type).has_value(); });
}

void VisitListed(const WorldState& state, std::vector<Entity>& ids, uint64_t from,
                 FunctionRef<bool(Entity)> visit) {
  std::erase_if(ids, [&](Entity entity) { return !IsVisible(state, entity) || PositionOf(entity) < from; });
  std::ranges::sort(ids, {}, PositionOf);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  for (const Entity entity : ids) {
    if (!visit(entity)) return;
  }
}

}  // namespace

std::optional<uint64_t> SearchEntities(const WorldState& state, EntityFilter filter, uint64_t from,
                                       FunctionRef<bool(Entity)> take) {
  std::optional<uint64_t> next;
  int looked_at = 0;
  const auto visit = [&](Entity entity) {
    if (++looked_at > kMaxLookedAt || (Matches(state, filter, entity) && !take(entity)))
      next = PositionOf(entity);
    return !next;
  };
  if (!filter.ids.empty()) {
    VisitListed(state, filter.ids, from, visit);
    return next;
  }
  const Entity first = Entity::FromId(from);
  for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
    if (!next && domain >= first.domain())
      state.ForEachEntity(domain, domain == first.domain() ? first.slot() : 0, visit);
  }
  return next;
}

}  // namespace tactus::rpc
