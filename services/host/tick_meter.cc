#include "services/host/tick_meter.h"

#include <utility>

namespace tactus {
namespace {

// A new sample of a system makes up this part of its mean.
constexpr int64_t kSmoothing = 4;

// The meter of the tick that this thread is in, if that is sampled.
thread_local TickMeter* sampling = nullptr;

}  // namespace

class TickMeter::StageObserver final : public StepObserver {
 public:
  void AfterStage(std::string_view system, const WorldState&) override {
    if (sampling != nullptr) sampling->EndStage(system);
  }
};

StepObserver* TickMeter::Observer() {
  static StageObserver observer;
  return &observer;
}

Status TickMeter::Step(World& world, const Frame& frame, Duration& work) {
  if (frame.advance && ticks_++ % kTicksPerSample == 0) sampling = this;
  const Instant start = clock_.Now();
  Status status = world.Step(frame);
  work = clock_.Now() - start;
  sampling = nullptr;
  if (!frame.advance) return status;
  metrics_.ticks.Observe(work);
  current_.work.Add(work);
  if (current_.work.count >= world.state().content().settings().tick_rate)
    last_ = std::exchange(current_, {});
  return status;
}

void TickMeter::EndStage(std::string_view system) {
  const Instant now = clock_.Now();
  const Duration time = now - std::exchange(stage_start_, now);
  if (system.empty()) {
    next_system_ = 0;
  } else if (next_system_ == systems_.size() || systems_[next_system_].name != system) {
    // An import can put a world of another game in its place.
    systems_.resize(next_system_++);
    // The first tick is often the slowest, so it stands only for itself.
    systems_.push_back({system, &metrics_.TimeOfSystem(system), time});
    systems_.back().total->Add(time.count());
    stage_start_ = clock_.Now();
  } else {
    System& known = systems_[next_system_++];
    known.total->Add(time.count() * kTicksPerSample);
    known.mean += (time - known.mean) / kSmoothing;
  }
}

void TickMeter::NoteLateness(Duration lateness) {
  metrics_.lateness.Observe(lateness);
  current_.lateness.Add(lateness);
}

void TickMeter::NoteSkipped(int64_t ticks) {
  metrics_.skipped_ticks.Increment(ticks);
  skipped_ticks_ += ticks;
}

void TickMeter::Fill(WorldStats& stats) const {
  const auto& [work, lateness] = last_.work.count > 0 ? last_ : current_;
  stats.mean_tick = work.mean();
  stats.max_tick = work.max;
  stats.mean_lateness = lateness.mean();
  stats.max_lateness = lateness.max;
  stats.skipped_ticks = skipped_ticks_;
  for (const System& system : systems_) stats.systems.push_back({std::string(system.name), system.mean});
}

}  // namespace tactus
