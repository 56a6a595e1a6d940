#pragma once

#include "services/content/scene_loader.h"
#include "sim/ecs/frame.h"

namespace tactus::bench {

struct FlockOptions {
  int count = 10'000;
  // Ghosts are sent as a position to 1/256 and a 12-bit heading.
  bool with_heading = false;
  // Players 0, 1 and so on each own one of the birds, which is predicted for them.
  int owners = 0;
  // With 3, the birds fill a cube, with as many neighbours as in the square.
  int dimensions = 2;
  // Times the side, to crowd or to scatter them.
  double spread = 1;
};

// The side of the square that holds this many birds.
double FlockSide(int count);

// examples/scenes/flock.yaml, resized to keep its density.
SceneSource FlockSource(const FlockOptions& options);
Scene FlockScene(const FlockOptions& options);

}  // namespace tactus::bench
