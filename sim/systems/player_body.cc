#include "sim/systems/player_body.h"

#include <algorithm>

#include "sim/base/text.h"
#include "sim/ecs/ghost.h"
#include "sim/systems/character.h"
#include "sim/systems/movement.h"
#include "sim/systems/rigid_body.h"

namespace tactus {
namespace {

using Seats = InDomain<Domain::kHidden>;

}  // namespace

void PlayerBodySystem::Initialize() {
  Subscribe<&PlayerBodySystem::OnPlayerJoinedEvent>();
  Subscribe<&PlayerBodySystem::OnPlayerLeftEvent>();
  Subscribe<&PlayerBodySystem::OnEditAttemptEvent>();
}

void PlayerBodySystem::Update() {
  if (world().Count<With<PlayerBody>, IncludePaused>() == 0) return;
  teams_.Clear();
  world().Each<Seats>([this](const Seat& seat) { teams_.Add(seat.player, seat.team); });
  teams_.Sort();
  world().Each<With<PlayerBody>, IncludePaused>(
      [this](Entity body, const GhostOwner& owner, const GhostTeam* has) {
        const std::optional<TeamId>* team = teams_.Find(owner.player);
        if (team == nullptr || *team == (has == nullptr ? std::nullopt : std::optional(has->team))) return;
        *team ? world().Add(body, GhostTeam{**team}) : world().Remove<GhostTeam>(body);
      });
}

std::optional<Entity> PlayerBodySystem::BodyOf(PlayerId player) const {
  std::optional<Entity> found;
  world().Each<With<PlayerBody>, IncludePaused>([&](Entity body, const GhostOwner& owner) {
    if (owner.player == player && !found && !world().IsDespawning(body)) found = body;
  });
  return found;
}

std::optional<Entity> PlayerBodySystem::SpawnFor(PlayerId player) {
  const PlayerSpawn spawn = world().Singleton<PlayerSpawn>();
  if (spawn.prototype == EntityProtoId() || !world().HasSeat(player)) return std::nullopt;
  if (!world().CanSpawn(spawn.prototype)) {
    world().Log("player", "player ", player, " has no body: the world is full");
    return std::nullopt;
  }
  const std::optional<TeamId> team = world().TeamOf(player);
  const Position start{ChooseStart(spawn, team)};
  const GhostOwner owner{player};
  const Entity body = team ? world().Spawn(spawn.prototype, PlayerBody(), owner, start, GhostTeam{*team})
                           : world().Spawn(spawn.prototype, PlayerBody(), owner, start);
  if (!world().Has<Velocity>(body)) world().Add<Velocity>(body);
  if (!world().Has<Ghost>(body)) world().Add(body, Ghost{.mode = GhostMode::kOwnerPredicted});
  world().Log("player", "player ", player, " controls ", body);
  return body;
}

Vec3 PlayerBodySystem::ChooseStart(const PlayerSpawn& spawn, std::optional<TeamId> team) {
  for (const TeamStart& start : spawn.teams) {
    if (start.team == team) return world().random().Inside(start.area);
  }
  if (spawn.area) return world().random().Inside(*spawn.area);
  if (spawn.at) return *spawn.at;
  const RecordValue* own = world().content().Find(spawn.prototype)->Find(TypeOf<Position>());
  return own == nullptr ? Vec3() : FromLanes<Position>(own->lanes).value;
}

void PlayerBodySystem::OnPlayerJoinedEvent(const PlayerJoinedEvent& event) { SpawnFor(event.player); }

void PlayerBodySystem::OnPlayerLeftEvent(const PlayerLeftEvent& event) {
  world().Each<With<PlayerBody>, IncludePaused>([&](Entity body, const GhostOwner& owner) {
    if (owner.player == event.player) world().Despawn(body);
  });
}

void PlayerBodySystem::OnEditAttemptEvent(EditAttemptEvent& event) {
  const Entity body = event.update.entity;
  if (&event.type != &TypeOf<GhostTeam>() || !world().Has<PlayerBody>(body)) return;
  // A call that gives the body to someone else may bring their team too.
  if (event.Removes(TypeOf<GhostOwner>()) ||
      std::ranges::count(event.update.set, &TypeOf<GhostOwner>(), &Patch::type) > 0)
    return;
  const GhostOwner* owner = world().Find<GhostOwner>(body);
  if (owner == nullptr || !world().HasSeat(owner->player)) return;
  event.refusal =
      FailedPrecondition(Concat("the GhostTeam of ", world().Describe(body), " follows the seat of player ",
                                owner->player, ": choose the team in joining, or with SetTeam in a system"));
}

void MoveInputSystem::Update() {
  if (world().Count<With<PlayerBody>>() == 0) return;
  inputs_.Clear();
  world().Each<Seats>([this](const Seat& seat, const MoveInput& input) { inputs_.Add(seat.player, input); });
  inputs_.Sort();
  world().Each<With<PlayerBody>, Without<builtin::Character>>(
      [this](Velocity& velocity, const GhostOwner& owner, const MaxSpeed* max_speed) {
        if (const MoveInput* input = inputs_.Find(owner.player))
          velocity.value =
              ClampLength(input->move, 1) * (max_speed == nullptr ? MaxSpeed() : *max_speed).value;
      });
  const Vec3 gravity = world().Singleton<builtin::Physics>().gravity;
  const auto vertical = world().settings().dimensions == 2 ? &Vec3::y : &Vec3::z;
  world().Each<With<PlayerBody>>([&](builtin::Character& character, const GhostOwner& owner) {
    const MoveInput* input = inputs_.Find(owner.player);
    if (input == nullptr) return;
    character.move = input->move;
    character.jump = gravity.*vertical > 0 ? input->move.*vertical < -0.5_fx : input->move.*vertical > 0.5_fx;
  });
}

}  // namespace tactus
