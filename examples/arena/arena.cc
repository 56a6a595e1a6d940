#include "examples/arena/arena.h"

#include "examples/arena/bots.h"
#include "examples/arena/bullet_serializer.h"
#include "examples/arena/controls.h"
#include "examples/arena/health.h"
#include "examples/arena/loot.h"
#include "examples/arena/pickups.h"
#include "examples/arena/players.h"
#include "examples/arena/projectiles.h"
#include "examples/arena/protection.h"
#include "examples/arena/respawn.h"
#include "examples/arena/rules.h"
#include "examples/arena/score.h"
#include "examples/arena/weapons.h"

namespace tactus::arena {

void DefineArena(GameBuilder& game) {
  game.SetName("arena", 1);
  game.Add<MatchRules>();
  game.Add<Controls, Intent, WalkSystem>();
  game.Add<Avatar, PlayerSystem>();
  game.Add<Bot, BotSystem>();
  game.Add<Weapon, Armed, ShotEvent, WeaponSystem>();
  game.Add<Projectile, ProjectileSystem>();
  game.Add<Health, HitEvent, KillEvent, HealthSystem>();
  game.Add<SpawnProtection, ProtectionSystem>();
  game.Add<SpawnPoint, Dead, RespawnSystem>();
  game.Add<LootTable, Pickup, PickupPad, PickupSystem>();
  game.Add<Score, RoundWonEvent, ScoreSystem>();
  game.AddSerializer(BulletSerializer());
}

}  // namespace tactus::arena
