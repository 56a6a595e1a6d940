#include "services/host/alarm.h"

#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <tuple>

#include "absl/log/check.h"

namespace tactus {

Alarm::Alarm() : timer_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  PCHECK(timer_ >= 0) << "cannot make a timer";
}

Alarm::~Alarm() { close(timer_); }

void Alarm::RingAfter(Duration delay) const {
  constexpr std::chrono::seconds kSecond(1);
  // A delay of zero would cancel it.
  delay = std::max(delay, Duration(1));
  const itimerspec setting{.it_value = {.tv_sec = delay / kSecond, .tv_nsec = (delay % kSecond).count()}};
  timerfd_settime(timer_, 0, &setting, nullptr);
}

void Alarm::Cancel() const {
  const itimerspec never{};
  timerfd_settime(timer_, 0, &never, nullptr);
}

void Alarm::Wait() const {
  uint64_t rings = 0;
  std::ignore = read(timer_, &rings, sizeof(rings));
}

}  // namespace tactus
