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
#include "sim/systems/builtins.h"

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("arena", 1);
  game.Add<arena::MatchRules>();
  game.Add<arena::Controls, arena::Intent, arena::WalkSystem>();
  game.Add<arena::Avatar, arena::PlayerSystem>();
  game.Add<arena::Bot, arena::BotSystem>();
  game.Add<arena::Weapon, arena::Armed, arena::ShotEvent, arena::WeaponSystem>();
  game.Add<arena::Projectile, arena::ProjectileSystem>();
  game.Add<arena::Health, arena::HitEvent, arena::KillEvent, arena::HealthSystem>();
  game.Add<arena::SpawnProtection, arena::ProtectionSystem>();
  game.Add<arena::SpawnPoint, arena::Dead, arena::RespawnSystem>();
  game.Add<arena::LootTable, arena::Pickup, arena::PickupPad, arena::PickupSystem>();
  game.Add<arena::Score, arena::RoundWonEvent, arena::ScoreSystem>();
  (void)game.Extension<GhostRules>().AddSerializer(arena::BulletSerializer());  // An error fails the build.
}
