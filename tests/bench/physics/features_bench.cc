// The cost of a tick in the scenes that physics_bench leaves out: at rest, jointed, fast, sensed, and
// threaded.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <optional>
#include <vector>

#include "services/threads/thread_pool_executor.h"
#include "sim/base/check.h"
#include "sim/ecs/world_editor.h"
#include "sim/systems/builtins.h"
#include "sim/systems/physics.h"

namespace tactus::bench {
namespace {

using builtin::Collider;
using builtin::RigidBody;

Collider BoxOf(Fixed width, Fixed height) {
  return {.shape = builtin::ColliderShape::kBox, .size = {width, height}};
}

void AddStacks(WorldEditor<> world, int count, bool can_sleep) {
  world.Spawn(Position{{0, -1}}, BoxOf(100'000, 2));
  for (int i = 0; i < count; ++i)
    world.Spawn(Position{{i / 5 * 2, i % 5 + 0.5_fx}}, BoxOf(1, 1), RigidBody{.can_sleep = can_sleep});
}

void AddChains(WorldEditor<> world) {
  std::optional<Entity> last;
  for (int i = 0; i < 1'000; ++i) {
    if (i % 10 == 0) last.reset();
    last = world.Spawn(Position{{i + i / 10 * 20, 0}}, BoxOf(1, 0.2_fx), RigidBody{.can_sleep = false},
                       builtin::Joint{.to = last, .anchor = Vec2{-0.5_fx, 0}});
  }
}

// They fly at 60 units a second, among 1,000 sensors.
void AddFastBalls(WorldEditor<> world) {
  for (const int side : {-101, 101}) {
    world.Spawn(Position{{side, 0}}, BoxOf(2, 204));
    world.Spawn(Position{{0, side}}, BoxOf(204, 2));
  }
  const Box room{{-99, -99, 0}, {99, 99, 0}};
  for (int i = 0; i < 1'000; ++i) {
    const Position at{world.random().Inside(room)};
    world.Spawn(at, Velocity{world.RandomDirection() * 60},
                Collider{.radius = 0.2_fx, .friction = 0, .restitution = 1}, RigidBody{.gravity_scale = 0});
    world.Spawn(Position{world.random().Inside(room)}, Collider{.sensor = true, .radius = 0.5_fx});
  }
}

template <class Build>
void Time(const char* name, Build build, Executor* executor = nullptr) {
  World world = *World::Create({*Content::Create(*BuildGame(), {.tick_rate = 60, .dimensions = 2})},
                               {.executor = executor});
  WorldEditor<>(world).EditSingleton<builtin::Physics>().gravity.y = -10;
  build(WorldEditor<>(world));
  WorldState saved;
  std::vector<double> steps, saves;
  for (int tick = 0; tick < 200; ++tick) {
    const auto start = std::chrono::steady_clock::now();
    TACTUS_CHECK(world.Step().ok(), name);
    const auto stepped = std::chrono::steady_clock::now();
    world.Save(saved);
    steps.push_back(std::chrono::duration<double, std::micro>(stepped - start).count());
    saves.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - stepped).count());
  }
  const auto late_median = [](std::vector<double>& times) {
    std::sort(times.begin() + 100, times.end());
    return times[150];
  };
  std::printf("%-44s %10.1f %10.1f %12.0f\n", name, late_median(steps), late_median(saves), steps[0]);
}

void Run() {
  std::printf("%-44s %10s %10s %12s\n", "Microseconds", "STEP", "SAVE", "FIRST STEP");
  Time("No collider", [](WorldEditor<> world) { world.Spawn(Position()); });
  Time("10 awake", [](WorldEditor<> world) { AddStacks(world, 10, false); });
  Time("10 awake, 10,000 asleep and 100,000 static", [](WorldEditor<> world) {
    AddStacks(world, 10'000, true);
    for (int i = 0; i < 10; ++i)
      world.Spawn(Position{{-5 - i / 5 * 2, i % 5 + 0.5_fx}}, BoxOf(1, 1), RigidBody{.can_sleep = false});
    for (int i = 0; i < 100'000; ++i) world.Spawn(Position{{i % 300, -10 - i / 300}}, BoxOf(1, 1));
  });
  Time("1,000 hinged links", AddChains);
  Time("1,000 fast balls and 1,000 sensors", AddFastBalls);
  const auto many = [](WorldEditor<> world) { AddStacks(world, 50'000, false); };
  Time("50,000 awake", many);
  ThreadPoolExecutor threads(2);
  Time("50,000 awake, on two threads", many, &threads);
}

}  // namespace
}  // namespace tactus::bench

int main() { tactus::bench::Run(); }
