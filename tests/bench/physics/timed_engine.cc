#include "tests/bench/physics/timed_engine.h"

#include <utility>

#include "tests/bench/common/thread_time.h"

namespace tactus::bench {
namespace {

template <class Work>
double CpuMicroseconds(Work work) {
  const double before = ThreadNanoseconds();  // Reading this clock is a system call, so it is timed too.
  const double start = ThreadNanoseconds();
  work();
  return (ThreadNanoseconds() - start - (start - before)) / 1000;
}

class LocalEngine final : public TimedEngine {
 public:
  explicit LocalEngine(std::unique_ptr<Engine> engine) : engine_(std::move(engine)) {}

  void Build(const BenchScene& scene) override { engine_->Build(scene); }
  std::vector<Pose> Poses() override { return engine_->Poses(); }
  size_t Save() override { return engine_->Save(0); }

  std::vector<double> TimeSteps(int count) override {
    std::vector<double> times(count);
    for (double& time : times) time = CpuMicroseconds([&] { engine_->Step(); });
    return times;
  }

  double TimeRollback() override {
    return CpuMicroseconds([&] {
      engine_->Restore(0);
      for (int slot = 1; slot <= kRollbackTicks; ++slot) {
        engine_->Step();
        engine_->Save(slot);
      }
    });
  }

 private:
  std::unique_ptr<Engine> engine_;
};

}  // namespace

std::unique_ptr<TimedEngine> WithTimer(std::unique_ptr<Engine> engine) {
  return std::make_unique<LocalEngine>(std::move(engine));
}

}  // namespace tactus::bench
