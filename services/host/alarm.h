#pragma once

#include "services/host/clock.h"

namespace tactus {

// A timer that one thread waits for, and that any thread can move without waking that one.
class Alarm {
 public:
  Alarm();
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  // Each replaces the last setting, even if that has rung and nobody has heard it yet.
  void RingAfter(Duration delay) const;
  void Cancel() const;

  // Returns once it has rung, and now and then for no reason.
  void Wait() const;

 private:
  const int timer_;
};

}  // namespace tactus
