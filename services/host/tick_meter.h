#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "services/host/clock.h"
#include "services/host/world_stats.h"
#include "services/telemetry/metrics.h"
#include "sim/ecs/world.h"

namespace tactus {

// Times one world's ticks and systems, for the metrics and for GetWorld. It has no lock.
class TickMeter {
 public:
  // Systems are timed in one tick out of this many. It is prime, so that periodic work is not always hit or
  // always missed.
  static constexpr int64_t kTicksPerSample = 13;

  // A world's systems are timed only if it has this as its WorldOptions::observer.
  static StepObserver* Observer();

  TickMeter(const Clock& clock, Metrics& metrics) : clock_(clock), metrics_(metrics) {}

  // As World::Step. `work` is how long that took.
  Status Step(World& world, const Frame& frame, Duration& work);
  // Of the next tick.
  void NoteLateness(Duration lateness);
  void NoteSkipped(int64_t ticks);

  void Fill(WorldStats& stats) const;

 private:
  class StageObserver;

  struct Window {
    void Add(Duration time) { *this = {count + 1, sum + time, std::max(max, time)}; }
    Duration mean() const { return count == 0 ? sum : sum / count; }

    int64_t count = 0;
    Duration sum{};
    Duration max{};
  };
  struct Second {
    Window work;
    Window lateness;
  };
  struct System {
    // The game owns it.
    std::string_view name;
    StripedCounter* total;
    Duration mean;
  };

  void EndStage(std::string_view system);

  const Clock& clock_;
  Metrics& metrics_;
  Second current_;
  Second last_;
  int64_t skipped_ticks_ = 0;
  int64_t ticks_ = 0;
  std::vector<System> systems_;
  // Within a tick that is sampled.
  size_t next_system_ = 0;
  Instant stage_start_;
};

}  // namespace tactus
