#include "services/host/tick_phases.h"

#include <chrono>
#include <utility>

namespace tactus {

TickPhases::Place::Place(TickPhases& phases, Instant now, int32_t tick_rate)
    : phases_(phases), period_(Pacer::kGridRate / tick_rate) {
  constexpr Duration kSecond = std::chrono::seconds(1);
  const Instant second = std::chrono::floor<std::chrono::seconds>(now);
  const auto latest = static_cast<int32_t>((now - second) * Pacer::kGridRate / kSecond);
  // The fullest point that has room, or else the emptiest.
  const auto rank = [&](int32_t point) {
    const int32_t worlds = phases_.worlds_[(point + Pacer::kGridRate) % Pacer::kGridRate];
    return worlds < kWorldsPerPoint ? std::pair(1, worlds) : std::pair(0, -worlds);
  };
  const std::lock_guard lock(phases_.mutex_);
  int32_t best = latest;
  for (int32_t point = latest - 1; point > latest - period_; --point) {
    if (rank(point) > rank(best)) best = point;
  }
  phase_ = (best + Pacer::kGridRate) % period_;
  // Half way to the next point, so that no rounding takes it to another.
  start_ = second + kSecond * (2 * best + 1) / (2 * Pacer::kGridRate);
  Count(1);
}

TickPhases::Place::~Place() {
  const std::lock_guard lock(phases_.mutex_);
  Count(-1);
}

void TickPhases::Place::Count(int32_t change) {
  for (int32_t point = phase_; point < Pacer::kGridRate; point += period_) phases_.worlds_[point] += change;
}

}  // namespace tactus
