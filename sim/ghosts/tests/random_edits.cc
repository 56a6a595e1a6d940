#include "sim/ghosts/tests/random_edits.h"

#include <array>
#include <vector>

#include "sim/ghosts/tests/ghost_game.h"
#include "sim/ghosts/tests/oracle.h"
#include "sim/netplay/random_play/random_value.h"

namespace tactus::test {
namespace {

template <class... Types>
const RecordType& OneOf(Random& random) {
  const std::array types = {&TypeOf<Types>()...};
  return *types[random.Below(types.size())];
}

const RecordType& AnyValueType(Random& random) {
  return OneOf<Everything, Gauges, Mail, Diary, Footprint, Waypoint, Shield, Stunned, Hostile, Secret,
               Position, Velocity, Plan, Password, Stop>(random);
}

void SetValue(World& world, Entity entity, Random& random) {
  const RecordType& type = AnyValueType(random);
  Patch patch{.type = &type, .fields = Roll(random, 2) == 0 ? Patch::kAllFields : random.NextU64()};
  for (int64_t items = type.is_buffer() ? Roll(random, 5) : 1; items > 0; --items) {
    for (const Lane lane : RandomValue(type, world.state(), random)) patch.lanes.push_back(lane);
  }
  if (&type == &TypeOf<Everything>()) patch.fields = Patch::kAllFields;  // Its defaults name no prototype.
  if (type.options.enableable) patch.enabled = Roll(random, 2) == 0;
  const Status status = Apply(world, {UpdateCommand{.entity = entity, .set = {patch}}}).status;
  TACTUS_CHECK(status.ok(), status.message());
}

void EditInPlace(WorldEditor<> edit, Entity entity, Random& random) {
  if (edit.Has<Shield>(entity)) edit.SetEnabled<Shield>(entity, Roll(random, 2) == 0);
  if (edit.Has<Stunned>(entity)) edit.SetEnabled<Stunned>(entity, Roll(random, 2) == 0);
  if (auto* all = edit.TryEdit<Everything>(entity)) all->u64 = random.NextU64();
  if (!edit.Has<Waypoint>(entity)) return;
  const Buffer<Waypoint> path = edit.EditItems<Waypoint>(entity);
  Roll(random, 2) == 0 ? path.Erase(0) : path.Append({Roll(random, 100)});
}

void ChangeFamily(WorldEditor<> edit, Entity child, Random& random) {
  const Entity parent = RandomEntity(edit.state(), random);
  bool allowed = edit.IsAlive(parent) && parent.domain() == child.domain();
  for (std::optional<Entity> at = parent; at; at = edit.ParentOf(*at)) allowed = allowed && *at != child;
  allowed ? edit.SetParent(child, parent) : edit.ClearParent(child);
}

void EditEntity(World& world, Entity entity, Random& random) {
  const WorldEditor<> edit(world);
  switch (Roll(random, 16)) {
    case 0:
    case 1:
      return edit.Despawn(entity);
    case 2:
      return static_cast<void>(
          Apply(world, {UpdateCommand{.entity = entity, .remove = {&AnyValueType(random)}}}));
    case 3:
      return static_cast<void>(
          Apply(world,
                {UpdateCommand{.entity = entity, .remove = {&OneOf<Ghost, GhostOwner, GhostTeam>(random)}}}));
    case 4:
      return edit.Add(entity, GhostOwner{Roll(random, kPlayerCount)});
    case 5:
      return edit.Add(entity, GhostTeam{Roll(random, kPlayerCount)});
    case 6:
      return edit.Add(entity, Ghost{.priority = static_cast<int32_t>(1 + Roll(random, 9)),
                                    .mode = static_cast<GhostMode>(Roll(random, 3)),
                                    .visible_to = static_cast<Visibility>(Roll(random, 5) % 3),
                                    .always_relevant = Roll(random, 4) == 0});
    case 7:
      return ChangeFamily(edit, entity, random);
    case 8:
      return edit.IsPaused(entity) ? edit.Unpause(entity) : edit.Pause(entity);
    case 9:
      return edit.Add(entity, Position{RandomPoint(world.state(), random)});
    case 10:
    case 11:
      return EditInPlace(edit, entity, random);
    default:
      // Commands cannot change a marker.
      return entity.domain() == Domain::kGame ? SetValue(world, entity, random)
                                              : edit.Add(entity, Diary{Roll(random, 9)});
  }
}

// The world may refuse these, as it does a second join.
void EditPlayers(World& world, Random& random) {
  const PlayerId player = Roll(random, kPlayerCount);
  const TeamId team = Roll(random, kPlayerCount);
  switch (Roll(random, 7)) {
    case 0:
      return static_cast<void>(Apply(world, {LeaveCommand{player}}));
    case 1:
      return WorldEditor<>(world).SetTeam(player, team == 0 ? std::nullopt : std::optional(team));
    case 2:
      return static_cast<void>(world.Step(
          {.advance = false, .inputs = {{player, RandomValue(TypeOf<Pad>(), world.state(), random)}}}));
    case 3:
      return static_cast<void>(Apply(world, {PauseCommand{!world.state().paused()}}));
    case 4:
      WorldEditor<>(world).EditSingleton<Score>().points = team;
      return;
    default:
      return static_cast<void>(Apply(world, {JoinCommand{player, team}}));
  }
}

}  // namespace

Vec3 RandomPoint(const WorldState& state, Random& random) {
  const Fixed depth = state.content().settings().dimensions == 2 ? 0 : 20;
  return random.Inside({{-20, -20, -depth}, {20, 20, depth}});
}

Entity RandomEntity(const WorldState& state, Random& random) {
  const std::vector<Entity> entities =
      EntitiesOf(state, Roll(random, 12) == 0 ? Domain::kMarker : Domain::kGame);
  return entities.empty() ? Entity() : entities[random.Below(entities.size())];
}

void SpawnAtRandom(World& world, Random& random) {
  const WorldEditor<> edit(world);
  const Position position{RandomPoint(world.state(), random)};
  const Velocity velocity{RandomPoint(world.state(), random) / 32};
  switch (Roll(random, 8)) {
    case 0:
      return static_cast<void>(edit.Spawn(kHero, position, velocity, GhostOwner{Roll(random, kPlayerCount)}));
    case 1:
      return static_cast<void>(edit.Spawn(kWagon, position, velocity));
    case 2:
      return static_cast<void>(edit.Spawn(Ghost(), Gauges()));
    case 3:
      return static_cast<void>(edit.Spawn<Domain::kMarker>(kDot, position));
    case 4:
      return static_cast<void>(edit.Spawn(kDot));
    default:
      return static_cast<void>(edit.Spawn(kDot, position, velocity));
  }
}

void EditAtRandom(World& world, Random& random) {
  const Entity entity = RandomEntity(world.state(), random);
  const int64_t roll = Roll(random, 8);
  if (roll == 0 || !world.state().IsAlive(entity) || world.state().entity_count(Domain::kGame) == 0)
    return SpawnAtRandom(world, random);
  roll == 1 ? EditPlayers(world, random) : EditEntity(world, entity, random);
}

void Drift(World& world, Random& random) {
  WorldEditor<>(world).Each([&](Position& position, const Velocity& velocity, Gauges* gauges) {
    position.value += velocity.value;
    if (Roll(random, 4) == 0) position.value.x += random.Between(0, 0.1_fx);
    if (gauges != nullptr) gauges->heading += Angle::Degrees(40);
  });
}

}  // namespace tactus::test
