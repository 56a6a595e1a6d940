#include "examples/arena/players.h"

#include "examples/arena/controls.h"
#include "examples/arena/respawn.h"
#include "examples/arena/rules.h"

namespace tactus::arena {

void PlayerSystem::Initialize() {
  Subscribe<&PlayerSystem::OnPlayerJoinedEvent>();
  Subscribe<&PlayerSystem::OnPlayerLeftEvent>();
}

void PlayerSystem::Update() {
  world().Each([this](const Avatar& avatar, Intent& intent) {
    intent.controls = world().Input<Controls>(avatar.player);
  });
}

void PlayerSystem::OnPlayerJoinedEvent(const PlayerJoinedEvent& event) {
  const EntityProtoId prototype = world().Singleton<MatchRules>().avatar;
  if (!world().CanSpawn(prototype)) {
    world().Log("player", "player ", event.player, " only watches: the world is full, or has no MatchRules");
    return;
  }
  const Entity avatar = world().Spawn(prototype, Avatar{event.player}, GhostOwner{event.player});
  world().System<RespawnSystem>().Respawn(avatar);
  world().Log("player", "player ", event.player, " controls ", avatar);
}

void PlayerSystem::OnPlayerLeftEvent(const PlayerLeftEvent& event) {
  world().Each<IncludePaused>([&](Entity entity, const Avatar& avatar) {
    if (avatar.player == event.player) world().Despawn(entity);
  });
}

}  // namespace tactus::arena
