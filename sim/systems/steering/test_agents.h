// A world of agents, for the tests of steering.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/systems/movement.h"
#include "sim/systems/steering.h"
#include "sim/systems/test_world.h"

namespace tactus {

// Runs tasks backwards, as if on several threads.
class BackwardsExecutor : public Executor {
 public:
  explicit BackwardsExecutor(size_t threads) : threads_(threads) {}

  size_t concurrency() const override { return threads_; }
  void Run(size_t count, FunctionRef<void(size_t)> task) override {
    while (count > 0) task(--count);
  }

 private:
  size_t threads_;
};

// At 30 ticks a second.
struct Pen {
  explicit Pen(const WorldSettings& settings = {.dimensions = 2}, const WorldOptions& options = {})
      : world(MakeWorld(settings, {}, options)) {}
  explicit Pen(World made) : world(std::move(made)) {}

  template <class... Components>
  Entity Agent(Vec3 position, Vec3 velocity, const Components&... components) {
    return edit.Spawn(Position{position}, Velocity{velocity}, components...);
  }
  void Run(int ticks) { RunTicks(world, ticks); }
  // Calls `check` after each tick, until one fails.
  template <class Check>
  void Run(int ticks, Check check) {
    for (int tick = 0; tick < ticks && !testing::Test::HasFailure(); ++tick) {
      Run(1);
      check();
    }
  }

  Vec3 At(Entity entity) const { return edit.Position(entity); }
  Vec3 VelocityOf(Entity entity) const { return edit.Get<Velocity>(entity).value; }
  double SpeedOf(Entity entity) const { return Length(VelocityOf(entity)).ToDouble(); }
  double Gap(Entity entity, Vec3 point) const { return Distance(At(entity), point).ToDouble(); }
  double Gap(Entity a, Entity b) const { return Gap(a, At(b)); }
  double SmallestGap(const std::vector<Entity>& agents) const {
    double smallest = 1e18;
    for (size_t a = 0; a < agents.size(); ++a) {
      for (size_t b = 0; b < a; ++b) smallest = std::min(smallest, Gap(agents[a], agents[b]));
    }
    return smallest;
  }

  World world;
  WorldEditor<> edit{world};
};

}  // namespace tactus
