#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "tests/bench/physics/engine.h"

namespace tactus::bench {

// An engine as the driver sees it, in this process or another. It times itself, so that no pipe is on the
// clock. Times are microseconds of its thread's CPU.
class TimedEngine {
 public:
  virtual ~TimedEngine() = default;

  virtual void Build(const BenchScene& scene) = 0;
  // Takes `count` steps and returns the time of each.
  virtual std::vector<double> TimeSteps(int count) = 0;
  virtual std::vector<Pose> Poses() = 0;
  // Saves the state that rollbacks return to. Returns its size in bytes, or 0 if the engine cannot save.
  virtual size_t Save() = 0;
  // Returns the time of one restore and then kRollbackTicks steps, each followed by a save.
  virtual double TimeRollback() = 0;
};

// Runs `engine` in this process.
std::unique_ptr<TimedEngine> WithTimer(std::unique_ptr<Engine> engine);

}  // namespace tactus::bench
