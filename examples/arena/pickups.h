#pragma once

#include <cstdint>
#include <optional>

#include "examples/arena/health.h"
#include "examples/arena/loot.h"
#include "examples/arena/respawn.h"
#include "examples/arena/weapons.h"
#include "sim/ecs/system.h"
#include "sim/systems/spatial_index.h"

namespace tactus::arena {

class PickupSystem;

// It goes to the nearest fighter who touches it and has a use for it.
struct Pickup {
  std::optional<ProtoId<Weapon>> weapon;
  int32_t health = 0;

  static constexpr auto Spec() {
    return ComponentSpec("Pickup", Field("weapon", &Pickup::weapon),
                         Field("health", &Pickup::health).AtLeast(0));
  }
};

// Puts out an item from its loot table each interval, unless the last one is still there.
struct PickupPad {
  ProtoId<LootTable> loot;
  TimeSpan interval = TimeSpan::Seconds(10);
  TimeSpan next_update;
  std::optional<Entity> item;

  using Writers = WrittenBy<PickupSystem>;
  static constexpr auto Spec() {
    return ComponentSpec(
        "PickupPad", Field("loot", &PickupPad::loot).Required(),
        Field("interval", &PickupPad::interval).Positive(),
        Field("next_update", &PickupPad::next_update).Timer(&PickupPad::interval).Quantize(10),
        Field("item", &PickupPad::item));
  }
};

class PickupSystem : public System<PickupSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Pickup").InGroup(kLateGroup).NotPredicted(); }
  void Update() override;

  bool IsUsefulTo(Entity fighter, const Pickup& pickup) const;

 private:
  void Restock(Entity entity, PickupPad& pad);
  void Give(Entity fighter, Entity item, const Pickup& pickup);

  SpatialIndex<With<Health>, Without<Dead>> fighters_;
};

}  // namespace tactus::arena
