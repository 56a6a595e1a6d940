#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/handlers.h"
#include "services/rpc/names.h"
#include "services/rpc/page.h"
#include "services/rpc/resources.h"
#include "services/rpc/value_reader.h"
#include "sim/base/function_ref.h"
#include "sim/ecs/components.h"
#include "sim/ecs/world_state.h"
#include "sim/ecs/world_view.h"
#include "sim/math/vector.h"

namespace tactus::rpc {
namespace {

constexpr int kMaxLookedAt = 100'000;
// How many entities one call may spawn or name.
constexpr int32_t kMaxEntities = 100'000;
// A page ends once it passes this size.
constexpr size_t kPageBytes = size_t{1} << 20;

using Spawned = std::span<const Entity>;

// An entity must match every part that is given.
struct EntityFilter {
  std::vector<Entity> ids;
  const EntityPrototype* prototype = nullptr;
  std::vector<const RecordType*> components;
  std::optional<Box> region;
};

// Whether the API shows it: singletons and seats stay hidden.
bool IsVisible(const WorldState& state, Entity entity) {
  return state.IsAlive(entity) && entity.domain() != Domain::kHidden;
}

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

// Offers `take` the matches from position `from` on, by domain and then slot, until it declines one.
// Returns the position to go on from, unless it reached the end. So as not to hold up a tick, it also
// stops after looking at 100,000 entities.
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

absl::Status CheckCount(std::string_view what, int32_t count, int32_t least) {
  if (count >= least && count <= kMaxEntities) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(what, " must be from ", least, " to ", kMaxEntities, ", not ", count));
}

std::vector<Entity> ReadIds(const google::protobuf::RepeatedField<int64_t>& ids) {
  std::vector<Entity> entities;
  entities.reserve(ids.size());
  for (const int64_t id : ids) entities.push_back(Entity::FromId(id));
  return entities;
}

absl::StatusOr<std::vector<const RecordType*>> ReadTypes(
    const Content& content, const google::protobuf::RepeatedPtrField<std::string>& names) {
  std::vector<const RecordType*> types;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const RecordType* type, ReadComponentType(content, name));
    if (std::ranges::find(types, type) == types.end()) types.push_back(type);
  }
  return types;
}

absl::StatusOr<Command> ReadSpawn(const Content& content, const v1::SpawnEntitiesRequest& request) {
  SpawnCommand spawn{.count = static_cast<uint32_t>(std::max(request.count(), 1))};
  ASSIGN_OR_RETURN(spawn.prototype, ReadPrototypeId(content, request.prototype()));
  ASSIGN_OR_RETURN(spawn.speed, ReadFixed("speed", request.speed()));
  ASSIGN_OR_RETURN(spawn.overrides, ReadPatches(content, request.components()));
  if (request.has_at()) {
    ASSIGN_OR_RETURN(spawn.at, ReadVector("at", request.at()));
  }
  if (request.has_area()) {
    ASSIGN_OR_RETURN(spawn.area, ReadBox("area", request.area()));
  }
  return Command{std::move(spawn)};
}

absl::StatusOr<Command> ReadUpdate(const Content& content, Entity entity,
                                   const v1::UpdateEntityRequest& request) {
  UpdateCommand update{.entity = entity};
  ASSIGN_OR_RETURN(update.set, ReadPatches(content, request.entity().components()));
  ASSIGN_OR_RETURN(update.remove, ReadTypes(content, request.remove_components()));
  if (request.entity().has_paused()) update.paused = request.entity().paused();
  return Command{std::move(update)};
}

absl::StatusOr<EntityFilter> ReadFilter(const Content& content, const v1::ListEntitiesRequest& request) {
  EntityFilter filter{.ids = ReadIds(request.ids())};
  ASSIGN_OR_RETURN(filter.components, ReadTypes(content, request.components()));
  if (!request.prototype().empty()) {
    ASSIGN_OR_RETURN(const EntityProtoId id, ReadPrototypeId(content, request.prototype()));
    filter.prototype = content.Find(id);
  }
  if (request.has_region()) {
    ASSIGN_OR_RETURN(filter.region, ReadBox("region", request.region()));
  }
  return filter;
}

}  // namespace

absl::Status SpawnEntities(const Call& call, const v1::SpawnEntitiesRequest& request,
                           v1::SpawnEntitiesResponse& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  RETURN_IF_ERROR(CheckCount("count", request.count(), 0));
  return call.Apply(
      id, [&](const WorldState& state) { return ReadSpawn(state.content(), request); },
      [&](const WorldState& state, Spawned spawned) {
        for (const Entity entity : spawned) response.add_ids(entity.id());
        response.set_tick(state.tick());
      });
}

absl::Status UpdateEntity(const Call& call, const v1::UpdateEntityRequest& request, v1::Entity& response) {
  ASSIGN_OR_RETURN(const EntityName name, ParseEntityName(request.entity().name()));
  return call.Apply(
      name.world,
      [name, &request](const WorldState& state) { return ReadUpdate(state.content(), name.entity, request); },
      [name, &response](const WorldState& state, Spawned) {
        response = DescribeEntity(name.world, state, name.entity);
      });
}

absl::Status DespawnEntities(const Call& call, const v1::DespawnEntitiesRequest& request,
                             v1::DespawnEntitiesResponse& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  RETURN_IF_ERROR(CheckCount("the number of ids", request.ids_size(), 1));
  return call.Apply(
      id, [&](const WorldState&) { return Command{DespawnCommand{ReadIds(request.ids())}}; },
      [&](const WorldState& state, Spawned) { response.set_tick(state.tick()); });
}

absl::Status GetEntity(const Call& call, const v1::GetEntityRequest& request, v1::Entity& response) {
  ASSIGN_OR_RETURN(const EntityName name, ParseEntityName(request.name()));
  return call.Read(name.world, [name, &response](const WorldState& state) {
    if (!IsVisible(state, name.entity)) {
      return absl::NotFoundError(absl::StrCat("entity ", name.entity.id(), " does not exist"));
    }
    response = DescribeEntity(name.world, state, name.entity);
    return absl::OkStatus();
  });
}

absl::Status ListEntities(const Call& call, const v1::ListEntitiesRequest& request,
                          v1::ListEntitiesResponse& response) {
  ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.parent()));
  RETURN_IF_ERROR(CheckCount("the number of ids", request.ids_size(), 0));
  ASSIGN_OR_RETURN(const Page page, Page::Of(request));
  return call.Read(id, [id, page, &request, &response](const WorldState& state) {
    ASSIGN_OR_RETURN(EntityFilter filter, ReadFilter(state.content(), request));
    size_t bytes = 0;
    const auto take = [&](Entity entity) {
      if (std::cmp_equal(response.entities_size(), page.size()) || bytes >= kPageBytes) return false;
      bytes += (*response.add_entities() = DescribeEntity(id, state, entity)).ByteSizeLong();
      return true;
    };
    const std::optional<uint64_t> next =
        SearchEntities(state, std::move(filter), page.numeric_cursor(), take);
    if (next) response.set_next_page_token(page.TokenFor(absl::StrCat(*next)));
    response.set_tick(state.tick());
    return absl::OkStatus();
  });
}

}  // namespace tactus::rpc
