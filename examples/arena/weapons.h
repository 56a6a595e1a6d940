#pragma once

#include <cstdint>
#include <optional>

#include "sim/ecs/system.h"

namespace tactus::arena {

class WeaponSystem;
struct RespawnedEvent;

// A kind of prototype: `type: weapon`.
struct Weapon {
  // Its Lifetime and `speed` give the range.
  EntityProtoId projectile;
  // Of each projectile.
  int32_t damage = 10;
  Fixed speed = 30;
  // A weapon fires at most once a tick.
  TimeSpan cooldown = TimeSpan::Milliseconds(500);
  // They leave in an even fan, `spread` apart.
  int32_t pellets = 1;
  Angle spread;

  static constexpr auto Spec() {
    return PrototypeSpec("weapon", Field("projectile", &Weapon::projectile).Required(),
                         Field("damage", &Weapon::damage).Positive(),
                         Field("speed", &Weapon::speed).Between(1, 100'000),
                         Field("cooldown", &Weapon::cooldown).Positive(),
                         Field("pellets", &Weapon::pellets).Between(1, 32), Field("spread", &Weapon::spread));
  }
};

struct Armed {
  ProtoId<Weapon> sidearm;
  // It replaces the sidearm for the rest of this life.
  std::optional<ProtoId<Weapon>> picked_up;
  TimeSpan ready_at;

  ProtoId<Weapon> in_hand() const { return picked_up.value_or(sidearm); }

  using Writers = WrittenBy<WeaponSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Armed", Field("sidearm", &Armed::sidearm).Required(),
                         Field("picked_up", &Armed::picked_up),
                         Field("ready_at", &Armed::ready_at).Deadline().OnlyFor(SendFor::kPredicted));
  }
};

// Raised at the shooter, and sent to players.
struct ShotEvent {
  Entity shooter;
  ProtoId<Weapon> weapon;
  Angle aim;

  static constexpr auto Spec() {
    return EventSpec("Shot", Field("shooter", &ShotEvent::shooter), Field("weapon", &ShotEvent::weapon),
                     Field("aim", &ShotEvent::aim));
  }
};

class WeaponSystem : public System<WeaponSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Weapon").After("Respawn"); }
  void Initialize() override;
  void Update() override;

  // The cooldown of the last shot still runs. It does nothing to an entity that is not Armed.
  void Equip(Entity fighter, ProtoId<Weapon> weapon);

 private:
  void Fire(Entity shooter, Armed& armed, Angle aim);
  void OnRespawnedEvent(Entity entity, Armed& armed, const RespawnedEvent& event);
};

}  // namespace tactus::arena
