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

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/broadcast.h"
#include "services/host/host_context.h"
#include "services/host/scheduler.h"
#include "services/host/world_runner.h"

namespace tactus {

// The way to a world from any thread: a queue of tasks, which a worker runs between frames.
class HostedWorld final : public Job {
 public:
  using Task = std::function<void(WorldRunner&)>;

  // A turn starts nothing new after this long, apart from one frame that is due.
  static constexpr Duration kSlice = std::chrono::milliseconds(2);

  // As for WorldRunner.
  static std::shared_ptr<HostedWorld> Start(const HostContext& context, std::string id, int64_t epoch,
                                            absl::StatusOr<World> world, WorldJournal journal = {});

  const std::string& id() const { return id_; }

  // Never blocks. Unless it is refused, the task runs exactly once, after those posted before it.
  absl::Status Post(Task task);

  // As Post, but never refused. For tasks whose number is bounded in another way.
  void Enqueue(Task task);

  // Runs `task` even if the queue is full, and gives its result. For the few threads that may block.
  template <class Fn, class Result = std::invoke_result_t<Fn, WorldRunner&>>
  std::future<Result> Ask(Fn task) {
    auto packaged = std::make_shared<std::packaged_task<Result(WorldRunner&)>>(std::move(task));
    Enqueue([packaged](WorldRunner& runner) { (*packaged)(runner); });
    return packaged->get_future();
  }

  // Refuses further posts, and then does as WorldRunner::Close.
  std::future<std::optional<World>> Close(const absl::Status& reason);

  Instant TakeTurn() override;

 private:
  HostedWorld(const HostContext& context, std::string id, int64_t epoch, absl::StatusOr<World> world,
              WorldJournal journal);

  // Empty if there is none.
  Task NextTask();

  const HostContext& context_;
  const std::string id_;
  const std::shared_ptr<Broadcast> broadcast_;
  WorldRunner runner_;

  std::mutex mutex_;
  std::deque<Task> tasks_;
  absl::Status closed_;
};

}  // namespace tactus
