#pragma once

#include <cstdint>

namespace tactus {

// What one server takes on. Past a limit, a call is refused at once. All must be positive.
struct Limits {
  int32_t max_worlds = 4096;
  // Open StreamSnapshots and Play streams, over all worlds.
  int32_t max_streams = 4096;
  // The size of one request, such as a scene with its included files.
  int32_t max_request_bytes = 16 << 20;
  // Ticks in one StepWorld.
  int32_t max_step_ticks = 1'000'000;
  // Calls that wait for one world, and calls that wait for the disk.
  int32_t max_queued_calls = 1024;
  int32_t max_saves_per_world = 1000;
  // The admin log keeps this many of each world's newest entries.
  int32_t max_log_entries = 100'000;
};

}  // namespace tactus
