#pragma once

#include <optional>

#include "examples/arena/controls.h"
#include "examples/arena/pickups.h"
#include "sim/ecs/system.h"
#include "sim/systems/spatial_index.h"

namespace tactus::arena {

// A fighter that the world itself controls. It circles and shoots at the nearest enemy, and goes out of
// its way for a useful pick-up.
struct Bot {
  // It shoots from this far, and tries to stay at half of it.
  Fixed range = 14;
  Fixed pickup_range = 10;
  // The most that it misses by, in units at the target.
  Fixed aim_error = 1;
  // It holds its controls for this long between decisions.
  TimeSpan reaction_time = TimeSpan::Milliseconds(200);
  TimeSpan next_update;

  static constexpr auto Spec() {
    return ComponentSpec("Bot", Field("range", &Bot::range).Positive(),
                         Field("pickup_range", &Bot::pickup_range).AtLeast(0),
                         Field("aim_error", &Bot::aim_error).AtLeast(0),
                         Field("reaction_time", &Bot::reaction_time).Positive(),
                         Field("next_update", &Bot::next_update).Timer(&Bot::reaction_time))
        .OnlyFor(SendFor::kPredicted);
  }
};

class BotSystem : public System<BotSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Bot").InGroup(kInputGroup).NotPredicted(); }
  void Update() override;

 private:
  Controls Decide(Entity self, const Bot& bot);
  Controls Attack(Entity self, const Bot& bot, const SpatialHit& enemy) const;

  SpatialIndex<With<Health>, Without<Dead>> fighters_;
  SpatialIndex<With<Pickup>> pickups_;
};

}  // namespace tactus::arena
