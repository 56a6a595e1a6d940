#pragma once

#include <array>
#include <cstdint>
#include <mutex>

#include "services/host/clock.h"
#include "services/host/pacer.h"

namespace tactus {

// Chooses the points of Pacer's grid at which small worlds tick. They fill one point before they take
// another, so that a few matches wake a worker seldom and find its caches warm, and many are spread evenly.
// Safe from any thread.
class TickPhases {
 public:
  // So many small matches take about a millisecond.
  static constexpr int32_t kWorldsPerPoint = 8;

  // One world's, for as long as it is kept. The TickPhases must outlive it.
  class Place {
   public:
    // `tick_rate` must divide Pacer::kGridRate.
    Place(TickPhases& phases, Instant now, int32_t tick_rate);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

    // A moment for its Pacer to start from, which makes the first tick due within one tick of `now`.
    Instant start() const { return start_; }

   private:
    void Count(int32_t change);

    TickPhases& phases_;
    // In points of the grid.
    int32_t period_;
    int32_t phase_ = 0;
    Instant start_;
  };

 private:
  std::mutex mutex_;
  // How many worlds tick at each point of a second.
  std::array<int32_t, Pacer::kGridRate> worlds_{};
};

}  // namespace tactus
