#include "tests/bench/load/load.h"

#include <algorithm>
#include <thread>

namespace tactus::bench {
namespace {

constexpr std::chrono::milliseconds kTimeToSettle(1000);

}  // namespace

Trial Load::Try(int matches, std::chrono::milliseconds length) {
  Resize(matches);
  const Reading before = Read();
  std::this_thread::sleep_for(length);
  const Reading after = Read();
  const double seconds = std::chrono::duration<double>(after.time - before.time).count();
  const double due = seconds * kTickRate * matches;
  const double cpu = after.cpu_seconds - before.cpu_seconds;
  const auto updates = static_cast<double>(after.traffic.updates - before.traffic.updates);
  const double ticks = after.ticks ? after.ticks->count - before.ticks->count : updates / players_;
  Trial trial{.matches = matches,
              .ticks = ticks / due,
              .core = cpu / seconds,
              .others = std::max(1 - (cpu + after.idle_seconds - before.idle_seconds) / seconds, 0.0),
              .cpu_us = cpu / ticks * 1e6,
              // A process keeps the memory of deleted matches for its next.
              .kb_per_match = (subject_->process().ResidentBytes() - empty_bytes_) / most_matches_ / 1000};
  if (after.ticks) {
    trial.on_time = (after.ticks->on_time - before.ticks->on_time) / ticks;
    trial.step_us = (after.ticks->step_seconds - before.ticks->step_seconds) / ticks * 1e6;
  }
  if (players_ > 0) {
    trial.updates = updates / (due * players_);
    trial.bytes_per_tick = static_cast<double>(after.traffic.bytes - before.traffic.bytes) / updates;
  }
  return trial;
}

Load::Reading Load::Read() const {
  return {subject_->ReadTicks(), clients_.traffic(), Clock::now(), subject_->process().CpuSeconds(),
          PinnedProcess::IdleSeconds()};
}

void Load::Resize(int matches) {
  clients_.KeepFirst(static_cast<size_t>(matches) * players_);
  subject_->Resize(matches);
  for (auto i = static_cast<int>(clients_.size()); i < matches * players_; ++i)
    clients_.Add(subject_->Join(i / players_, i % players_));
  while (clients_.waiting() > 0) std::this_thread::sleep_for(kTimeToSettle / 20);
  std::this_thread::sleep_for(kTimeToSettle);
  most_matches_ = std::max(most_matches_, matches);
}

}  // namespace tactus::bench
