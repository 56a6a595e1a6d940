#pragma once

#include "sim/ecs/system.h"

namespace tactus {

// Despawns its entity in the first tick at or after `expires`. Adding it again starts it again.
struct Lifetime {
  TimeSpan duration = TimeSpan::Seconds(1);
  TimeSpan expires;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Lifetime", Field("duration", &Lifetime::duration).Positive(),
                         Field("expires", &Lifetime::expires).Countdown(&Lifetime::duration));
  }
};

class LifetimeSystem : public System<LifetimeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("tactus.Lifetime"); }
  void Update() override {
    world().EachDue<Lifetime>([this](Entity entity, Lifetime&) { world().Despawn(entity); });
  }
};

}  // namespace tactus
