#include "sim/ghosts/tests/oracle.h"

#include <algorithm>
#include <span>

#include "sim/base/text.h"

namespace tactus::test {
namespace {

Lane Rounded(TypeKind kind, Lane lane, int64_t steps) {
  if (steps == 0) return lane;
  if (kind == TypeKind::kTimeSpan)
    return MulDiv(MulDiv(lane, steps, TimeSpan::kUnitsPerSecond), TimeSpan::kUnitsPerSecond, steps);
  if (kind == TypeKind::kAngle) {
    const int64_t step = (int64_t{1} << 32) / steps;
    return (lane + step / 2) / step % steps * step;
  }
  const __int128 nearest = (static_cast<__int128>(lane) * steps + Fixed::kRawOne / 2) >> Fixed::kFractionBits;
  return MulDiv(static_cast<Lane>(nearest), Fixed::kRawOne, steps);
}

// How one client stands to one ghost.
struct Standing {
  bool owner = false;
  bool predicted = false;
  bool teammate = false;
  // The ghost has an owner or a team.
  bool claimed = false;
};

Standing StandingOf(WorldView world, Entity root, const GhostViewer& viewer) {
  std::optional<PlayerId> owner;
  if (const Seat* seat = world.Find<Seat>(root)) owner = seat->player;
  if (const GhostOwner* named = world.Find<GhostOwner>(root)) owner = named->player;
  std::optional<TeamId> team = owner ? world.TeamOf(*owner) : std::nullopt;
  if (const GhostTeam* named = world.Find<GhostTeam>(root)) team = named->team;
  const bool owns = owner && owner == viewer.player;
  const GhostMode mode = world.Has<Ghost>(root) ? world.Find<Ghost>(root)->mode : GhostMode::kPredicted;
  return {owns, mode == GhostMode::kOwnerPredicted ? owns : mode == GhostMode::kPredicted,
          team && team == viewer.team, owner || team};
}

bool IsInAudience(Audience audience, Standing client) {
  switch (audience) {
    case Audience::kAll:
      return true;
    case Audience::kOwner:
      return client.owner;
    case Audience::kOthers:
      return !client.owner;
    case Audience::kNobody:
      return false;
    case Audience::kTeam:
      return client.owner || client.teammate;
    case Audience::kTeamIfOwned:
      return client.owner || client.teammate || !client.claimed;
  }
  return false;
}

bool Gets(SendRule rule, Standing client) {
  return IsInAudience(rule.audience, client) &&
         rule.mode != (client.predicted ? SendFor::kInterpolated : SendFor::kPredicted);
}

void Round(const TypeInfo& type, std::span<Lane> lanes, int64_t steps) {
  for (const FieldInfo& field : type.fields)
    Round(field.type, field.In(lanes), field.options.steps != 0 ? field.options.steps : steps);
  if (!type.fields.empty()) return;
  for (Lane& lane : lanes) lane = Rounded(type.kind, lane, steps);
}

// No game of the tests quantises an optional or a list.
void Filter(RecordValue& value, std::span<const Lane> initial, Standing client) {
  const auto gets = [&](const FieldInfo& field) { return Gets(field.options.send, client); };
  if (value.type->is_buffer() && std::ranges::none_of(value.type->fields, gets)) value.lanes.clear();
  for (size_t item = 0; item < value.lanes.size(); item += value.type->lane_count) {
    for (const FieldInfo& field : value.type->fields) {
      const std::span<Lane> lanes = field.In(std::span(value.lanes).subspan(item));
      if (!gets(field)) {
        std::ranges::copy(field.In(initial), lanes.begin());
      } else if (!client.predicted) {
        Round(field.type, lanes, field.options.steps);
      }
    }
  }
}

SeenGhost Expected(const WorldState& state, Entity entity, Standing client) {
  const EntityPrototype* prototype = state.PrototypeOf(entity);
  SeenGhost ghost{prototype == nullptr ? "" : prototype->id, client.predicted};
  for (RecordValue& value : state.ReadAll(entity)) {
    const RecordType& type = *value.type;
    if (type.options.side != Side::kShared || !Gets(type.options.send, client)) continue;
    const RecordValue* given = prototype == nullptr || type.is_buffer() ? nullptr : prototype->Find(type);
    Filter(value, given == nullptr ? type.defaults : given->lanes, client);
    ghost.components[type.name] = {value.lanes, value.enabled};
  }
  return ghost;
}

}  // namespace

SeenGhost Seen(GhostRef ghost) {
  const GhostLayout& layout = *ghost.section->layout;
  SeenGhost seen{std::string(layout.prototype_id()), layout.key().predicted};
  for (const GhostLayout::Part& part : layout.parts()) {
    auto& [lanes, enabled] = seen.components[part.component->type.name];
    ghost.section->Read(part, ghost.row, lanes);
    enabled = ghost.section->IsEnabled(part, ghost.row);
  }
  return seen;
}

SeenWorld Seen(const GhostSnapshot& snapshot) {
  SeenWorld seen;
  for (const auto& section : snapshot.sections) {
    for (GhostRef ghost{section.get()}; ghost.row < section->size(); ++ghost.row)
      seen[ghost.id()] = Seen(ghost);
  }
  return seen;
}

std::string ToText(const SeenGhost& ghost) {
  std::string text = Concat(ghost.prototype.empty() ? "-" : ghost.prototype,
                            ghost.predicted ? " predicted" : " interpolated");
  for (const auto& [name, value] : ghost.components) {
    text += Concat(value.second ? " " : " !", name, "=");
    for (size_t i = 0; i < value.first.size(); ++i) text += Concat(i == 0 ? "" : ",", value.first[i]);
  }
  return text;
}

std::optional<Entity> GhostRoot(WorldView world, Entity entity) {
  if (world.Has<Ghost>(entity)) return entity;
  const std::optional<Entity> parent = world.ParentOf(entity);
  return parent ? GhostRoot(world, *parent) : std::nullopt;
}

std::vector<Entity> EntitiesOf(const WorldState& state, Domain domain) {
  std::vector<Entity> entities;
  state.ForEachEntity(domain, 0, [&](Entity entity) { return entities.push_back(entity), true; });
  return entities;
}

bool Oracle::Owns(WorldView world, Entity root) const {
  if (const Seat* seat = world.Find<Seat>(root)) return seat->player == viewer_.player;
  return world.Has<GhostOwner>(root) && world.Find<GhostOwner>(root)->player == viewer_.player;
}

bool Oracle::MaySee(WorldView world, Entity root) const {
  if (Owns(world, root)) return true;
  const Visibility visibility = world.Find<Ghost>(root)->visible_to;
  const bool teammate = world.Has<GhostTeam>(root) && world.Find<GhostTeam>(root)->team == viewer_.team;
  if (visibility == Visibility::kOwner || (visibility == Visibility::kTeam && !teammate)) return false;
  return rule_ == nullptr || rule_(world, viewer_, root) > 0;
}

bool Oracle::InView(WorldView world, Entity root) const {
  return !viewer_.radius || Owns(world, root) || world.Find<Ghost>(root)->always_relevant ||
         !world.Has<Position>(root) ||
         (viewer_.center && WithinDistance(*viewer_.center, world.Position(root), *viewer_.radius));
}

void Oracle::Aim(WorldView world, const View& view) {
  const ReplicationSettings& settings = world.settings().replication;
  viewer_.team = viewer_.player ? world.TeamOf(*viewer_.player) : std::nullopt;
  viewer_.radius = view.radius;
  if (settings.max_view_radius && (!view.radius || *view.radius > *settings.max_view_radius))
    viewer_.radius = settings.max_view_radius;

  std::optional<Entity> target;
  const std::optional<Entity> root = view.follow ? GhostRoot(world, *view.follow) : std::nullopt;
  if (root && (settings.free_view ? MaySee(world, *root) : Owns(world, *root))) {
    target = view.follow;
  } else if (!settings.free_view) {
    for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
      for (const Entity entity : EntitiesOf(world.state(), domain)) {
        if (world.Has<Ghost>(entity) && world.Has<Position>(entity) && Owns(world, entity))
          target = std::min(target.value_or(entity), entity);
      }
    }
  }
  if (target && world.Has<Position>(*target)) {
    viewer_.center = world.Position(*target);
  } else if (settings.free_view && !(view.follow && viewer_.center)) {
    viewer_.center = view.center;
  }
}

SeenWorld Oracle::Expect(const WorldState& state, const View& view) {
  const WorldView world(state);
  Aim(world, view);
  SeenWorld seen;
  for (const Entity entity : EntitiesOf(state, Domain::kHidden))
    seen[entity] = Expected(state, entity, StandingOf(world, entity, viewer_));
  for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
    for (const Entity entity : EntitiesOf(state, domain)) {
      const std::optional<Entity> root = GhostRoot(world, entity);
      if (!root || !MaySee(world, *root) || !InView(world, *root)) continue;
      seen[entity] = Expected(state, entity, StandingOf(world, *root, viewer_));
    }
  }
  return seen;
}

}  // namespace tactus::test
