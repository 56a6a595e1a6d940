#include "examples/football/players.h"

#include "sim/ecs/ghost.h"

namespace tactus::football {

void PlayerSystem::Initialize() {
  Subscribe<&PlayerSystem::OnPlayerJoinedEvent>();
  Subscribe<&PlayerSystem::OnPlayerLeftEvent>();
}

void PlayerSystem::Update() {
  world().Each([this](const GhostOwner& owner, Intent& intent) {
    intent.controls = world().Input<Controls>(owner.player);
  });
}

void PlayerSystem::OnPlayerJoinedEvent(const PlayerJoinedEvent& event) {
  const Team preferred = PreferredTeam(event.player);
  for (const Team team : {preferred, OpponentOf(preferred)}) {
    const std::optional<Entity> footballer = FreeFootballer(team);
    if (!footballer) continue;
    world().Add(*footballer, GhostOwner{event.player});
    world().SetTeam(event.player, static_cast<TeamId>(team));
    world().Log("player", "player ", event.player, " controls ", *footballer);
    return;
  }
  world().Log("player", "player ", event.player, " only watches: both teams are full");
}

void PlayerSystem::OnPlayerLeftEvent(const PlayerLeftEvent& event) {
  world().Each<With<Footballer>, IncludePaused>([&](Entity footballer, const GhostOwner& owner) {
    if (owner.player == event.player) world().Remove<GhostOwner>(footballer);
  });
}

Team PlayerSystem::PreferredTeam(PlayerId player) const {
  if (const std::optional<TeamId> asked = world().TeamOf(player); asked && *asked <= 1)
    return static_cast<Team>(*asked);
  int blue_lead = 0;
  world().Each<With<GhostOwner>>(
      [&](const Footballer& footballer) { blue_lead += footballer.team == Team::kBlue ? 1 : -1; });
  return blue_lead > 0 ? Team::kRed : Team::kBlue;
}

std::optional<Entity> PlayerSystem::FreeFootballer(Team team) const {
  std::optional<Entity> found;
  world().Each<Without<GhostOwner>>([&](Entity entity, const Footballer& footballer) {
    if (footballer.team == team && (!found || entity < *found)) found = entity;
  });
  return found;
}

}  // namespace tactus::football
