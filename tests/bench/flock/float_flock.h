// The steering baseline: 2D boids in float32 with AVX2, on one thread, with no ECS around them and
// no promise of determinism.
#pragma once

#include <memory>

namespace tactus::bench {

class FloatFlock {
 public:
  // At the density of examples/scenes/flock.yaml. The machine must have AVX2.
  static std::unique_ptr<FloatFlock> Create(int count);
  virtual ~FloatFlock() = default;

  virtual void Step() = 0;
  // In the last step.
  virtual double MeanNeighbors() const = 0;
};

}  // namespace tactus::bench
