// Steps the world image on standard input, and prints the median time of a tick in nanoseconds and the last
// hash. It needs only sim/, so it builds for every platform.
#include <algorithm>
#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>
#include <vector>

#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/builtins.h"

int main() {
  // The flock gathers meanwhile, and V8 moves to its optimising compiler.
  constexpr int kWarmUpTicks = 500;
  constexpr int kTimedTicks = 1000;
  using Clock = std::chrono::steady_clock;

  std::string image;
  for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) image += static_cast<char>(byte);
  const tactus::Result<tactus::WorldState> state = tactus::ReadImage(*tactus::BuildGame(), image);
  TACTUS_CHECK(state.ok(), "standard input holds no world image");
  tactus::World world(*state);
  std::vector<int64_t> times;
  for (int tick = 0; tick < kWarmUpTicks + kTimedTicks; ++tick) {
    const Clock::time_point start = Clock::now();
    TACTUS_CHECK(world.Step().ok(), "a step failed");
    if (tick >= kWarmUpTicks) times.push_back(std::chrono::nanoseconds(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  std::printf("%" PRId64 " %016" PRIx64 "\n", times[times.size() / 2], world.state().Hash());
}
