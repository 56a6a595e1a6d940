#include "services/cli/stop_signal.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>
#include <utility>

#include "absl/log/log.h"

namespace tactus::cli {
namespace {

constexpr auto kTimeForLastWords = std::chrono::milliseconds(200);

}  // namespace

StopSignal AwaitStopSignal(std::chrono::seconds drain, std::chrono::seconds limit) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::promise<void> asked;
  std::promise<void> drained;
  StopSignal stop{asked.get_future(), drained.get_future()};
  std::thread([signals, drain, limit, asked = std::move(asked), drained = std::move(drained)]() mutable {
    int received = 0;
    sigwait(&signals, &received);
    asked.set_value();
    sigdelset(&signals, SIGTERM);
    const timespec patience{.tv_sec = drain.count()};
    sigtimedwait(&signals, nullptr, &patience);
    drained.set_value();
    std::this_thread::sleep_for(limit - kTimeForLastWords);
    // On a thread of its own, since the log can be stuck too.
    std::thread([limit] {
      LOG(ERROR) << "the server has not stopped in " << limit.count()
                 << " s, so it exits now; its worlds will be recovered as after a crash";
    }).detach();
    std::this_thread::sleep_for(kTimeForLastWords);
    _exit(EXIT_FAILURE);
  }).detach();
  return stop;
}

}  // namespace tactus::cli
