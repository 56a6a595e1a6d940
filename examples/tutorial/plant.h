#pragma once

#include "sim/tactus.h"

namespace tactus::garden {

class PlantSystem;

struct Plant {
  Fixed height;
  Fixed full_height = 10;
  TimeSpan interval = TimeSpan::Seconds(1);
  TimeSpan next_update;

  using Writers = WrittenBy<PlantSystem>;
  static constexpr auto Spec() {
    return ComponentSpec("Plant", Field<&Plant::height>().AtLeast(0), Field<&Plant::full_height>().Positive(),
                         Field<&Plant::interval>(), Field<&Plant::next_update>().Timer(&Plant::interval));
  }
};

class PlantSystem : public System<PlantSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Plant"); }
  void Update() override;
};

}  // namespace tactus::garden
