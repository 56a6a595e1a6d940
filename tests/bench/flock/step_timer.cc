// Steps the world image on standard input, and prints the median CPU time of a tick in nanoseconds and the
// last hash. It needs only sim/, so it builds as WebAssembly too.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/builtins.h"

#ifdef __wasi__
#include <wasi/api.h>
#endif

namespace {

int64_t ThreadNanoseconds() {
#ifdef __wasi__
  __wasi_timestamp_t now = 0;
  TACTUS_CHECK(__wasi_clock_time_get(__WASI_CLOCKID_THREAD_CPUTIME_ID, 1, &now) == 0, "no CPU clock");
  return static_cast<int64_t>(now);
#else
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
#endif
}

}  // namespace

int main() {
  // The flock gathers meanwhile, and V8 moves to its optimising compiler.
  constexpr int kWarmUpTicks = 500;
  constexpr int kTimedTicks = 1000;

  std::string image;
  for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) image += static_cast<char>(byte);
  const tactus::Result<tactus::WorldState> state = tactus::ReadImage(*tactus::BuildGame(), image);
  TACTUS_CHECK(state.ok(), "standard input holds no world image");
  tactus::World world(*state);
  std::vector<int64_t> times;
  for (int tick = 0; tick < kWarmUpTicks + kTimedTicks; ++tick) {
    const int64_t start = ThreadNanoseconds();
    TACTUS_CHECK(world.Step().ok(), "a step failed");
    if (tick >= kWarmUpTicks) times.push_back(ThreadNanoseconds() - start);
  }
  std::ranges::sort(times);
  std::printf("%" PRId64 " %016" PRIx64 "\n", times[times.size() / 2], world.state().Hash());
}
