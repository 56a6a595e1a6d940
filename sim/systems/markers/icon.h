#pragma once

#include <cstdint>

#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/fixed.h"

namespace tactus {

// Something that clients draw at a constant size on the screen. A notification icon is an entity of its own:
// a child of the entity that it is about, which is its owner. Without a Position it is where its owner is.
struct Icon {
  // What to draw, in the game's own words.
  Text<32> image;
  // Its radius at the lowest priority and at the highest, for each unit of distance from the camera.
  Fixed min_size = 0.02_fx;
  Fixed max_size = 0.04_fx;
  uint8_t priority = 0;
  // It is only a preview, such as one on a building that is being placed. Markers do not make room for it.
  bool temporary = false;
  // A renderer may merge it with the icons around it. This is never so for a marker's.
  bool clustered = true;

  Fixed RadiusAt(Fixed distance) const {
    return Lerp(min_size, max_size, Fixed::Ratio(priority, 255)) * distance;
  }

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Icon", Field("image", &Icon::image),
                         Field("min_size", &Icon::min_size).Between(0, 100),
                         Field("max_size", &Icon::max_size).Between(0, 100),
                         Field("priority", &Icon::priority), Field("temporary", &Icon::temporary),
                         Field("clustered", &Icon::clustered))
        .Enableable();
  }
};

}  // namespace tactus
