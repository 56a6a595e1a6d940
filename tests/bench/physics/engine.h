#pragma once

#include <cstddef>
#include <vector>

#include "tests/bench/physics/scenes.h"

namespace tactus::bench {

inline constexpr int kStepsPerSecond = 60;
inline constexpr int kRollbackTicks = 8;

// A physics engine that simulates one scene, on the calling thread, with no sleeping. Any failure ends the
// program.
class Engine {
 public:
  virtual ~Engine() = default;

  // Is called once, before all else.
  virtual void Build(const BenchScene& scene) = 0;
  // Advances by 1 / kStepsPerSecond.
  virtual void Step() = 0;
  // Returns a pose for each of the scene's bodies, static ones too, in the scene's order. It is not timed.
  virtual std::vector<Pose> Poses() = 0;

  // Saves all that later steps depend on into `slot`, from 0 to kRollbackTicks, whose memory it may reuse.
  // Returns the size of the saved state in bytes, or 0 if the engine cannot save.
  virtual size_t Save(int /*slot*/) { return 0; }
  // Returns to the state in `slot`, which must stay there to be restored again.
  virtual void Restore(int /*slot*/) {}
};

}  // namespace tactus::bench
