#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/broadcast.h"
#include "services/host/host_context.h"
#include "services/host/scheduler.h"
#include "services/host/step_gate.h"
#include "services/host/world_runner.h"
#include "services/supervision/frame_timer.h"

namespace tactus {

// The way to a world from any thread: a queue of tasks, which a worker runs between frames. While a frame
// takes long, the watchdog sees to the tasks that should not wait for it, and in the end gives the frame up.
class HostedWorld final : public Job {
 public:
  using Task = std::function<void(WorldRunner&)>;
  using Look = std::function<void(const WorldRunner&)>;
  using Refuse = std::function<void(const absl::Status&)>;
  using Closing = std::future<std::optional<World>>;

  // A turn starts nothing new after this long, apart from one frame that is due.
  static constexpr Duration kSlice = std::chrono::milliseconds(2);
  // A frame is a long one once the watchdog has seen it run for this long.
  static constexpr Duration kLongFrame = std::chrono::milliseconds(150);

  // As for WorldRunner.
  static std::shared_ptr<HostedWorld> Start(const HostContext& context, std::string id, int64_t epoch,
                                            absl::StatusOr<World> world, WorldJournal journal = {});

  const std::string& id() const { return id_; }

  // Never blocks. Unless it is refused, the task runs exactly once, after those posted before it. With
  // `refuse`, that is called in its place, with kUnavailable, once a frame has taken 3/8 of its limit.
  absl::Status Post(Task task, Refuse refuse = {});
  // As Post, but `look` waits for no long frame. With `hash`, the state is hashed first, if there is no such
  // frame.
  absl::Status PostLook(Look look, bool hash);
  // As Post, but never refused. For tasks whose number is bounded in another way.
  void Enqueue(Task task) { Add({std::move(task)}); }

  // The rest are for the few threads that may block. A full queue refuses none of them.

  // Gives the task's result, however long it has to wait.
  template <class Fn, class Result = std::invoke_result_t<Fn, WorldRunner&>>
  std::future<Result> Ask(Fn task) {
    return AskWith(std::move(task), {});
  }
  // As Ask, for a task that gives a StatusOr. It can be refused for a long frame, as in Post.
  template <class Fn, class Result = std::invoke_result_t<Fn, WorldRunner&>>
  Result AskUnlessBusy(Fn task) {
    const auto answer = std::make_shared<std::promise<Result>>();
    std::future<Result> result = answer->get_future();
    Add({.task = [answer, task](WorldRunner& runner) { answer->set_value(task(runner)); },
         .refuse = [answer](const absl::Status& status) { answer->set_value(status); }});
    return result.get();
  }
  // As PostLook.
  std::future<WorldInfo> Describe(bool hash);
  // As WorldRunner::Replace. It gives up a long frame.
  std::future<WorldInfo> Replace(World world, int64_t epoch, WorldJournal journal);
  // Refuses further posts, and then does as WorldRunner::Close. It gives up a frame that has run for
  // `patience`, and there is then no world to give.
  Closing Close(const absl::Status& reason, Duration patience = kLongFrame);

  Instant TakeTurn() override;
  void WatchTurn() override;

 private:
  // A task, with what to do about it during a long frame. At most one of those is set.
  struct Errand {
    Task task;
    Look look;
    Refuse refuse;
    // What the calls and streams of the frame are told when it is given up for this task.
    absl::Status interruption;
    Duration patience{};
  };

  HostedWorld(const HostContext& context, std::string id, int64_t epoch, absl::StatusOr<World> world,
              WorldJournal journal);

  template <class Fn, class Result = std::invoke_result_t<Fn, WorldRunner&>>
  std::future<Result> AskWith(Fn task, Errand errand) {
    auto packaged = std::make_shared<std::packaged_task<Result(WorldRunner&)>>(std::move(task));
    std::future<Result> result = packaged->get_future();
    errand.task = [packaged](WorldRunner& runner) { (*packaged)(runner); };
    Add(std::move(errand));
    return result;
  }
  static Errand ErrandFor(Look look, bool hash);
  absl::Status AddIfRoom(Errand errand);
  void Add(Errand errand);
  // Empty if there is none.
  Task NextTask();
  std::vector<Errand> TakeErrands(absl::FunctionRef<bool(const Errand&)> matches);
  // During a step. The runner does `first` on its next thread, before any other task.
  void GiveUpFrame(Duration grace, Task first);

  const HostContext& context_;
  const std::string id_;
  Broadcast broadcast_;
  const std::shared_ptr<StepGate> gate_ = std::make_shared<StepGate>();
  WorldRunner runner_;
  // Only WatchTurn uses it.
  FrameTimer timer_;

  std::mutex mutex_;
  std::deque<Errand> errands_;
  absl::Status closed_;
};

}  // namespace tactus
