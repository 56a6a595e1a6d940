#include "tests/compat/release1/tutorial/plant.h"

#include <algorithm>

namespace tactus::garden {

void PlantSystem::Update() {
  world().EachDue<Plant>(
      [](Entity, Plant& plant) { plant.height = std::min(plant.height + 0.5_fx, plant.full_height); });
}

}  // namespace tactus::garden
