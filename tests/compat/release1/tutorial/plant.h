#pragma once

#include "sim/ecs/system.h"

namespace tactus::garden {

class PlantSystem;

struct Plant {
  Fixed height;
  Fixed full_height = 10;
  TimeSpan interval = TimeSpan::Seconds(1);
  TimeSpan next_update;

  using Writers = WrittenBy<PlantSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Plant", Field("height", &Plant::height).AtLeast(0),
                         Field("full_height", &Plant::full_height).Positive(),
                         Field("interval", &Plant::interval).Positive(),
                         Field("next_update", &Plant::next_update).Timer(&Plant::interval));
  }
};

class PlantSystem : public System<PlantSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Plant"); }
  void Update() override;
};

}  // namespace tactus::garden
