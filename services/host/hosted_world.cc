#include "services/host/hosted_world.h"

#include <utility>

#include "services/base/status.h"

namespace tactus {

std::shared_ptr<HostedWorld> HostedWorld::Start(const HostContext& context, std::string id, int64_t epoch,
                                                absl::StatusOr<World> world, WorldJournal journal) {
  std::shared_ptr<HostedWorld> hosted(
      new HostedWorld(context, std::move(id), epoch, std::move(world), std::move(journal)));
  context.workers.Wake(*hosted);
  return hosted;
}

HostedWorld::HostedWorld(const HostContext& context, std::string id, int64_t epoch,
                         absl::StatusOr<World> world, WorldJournal journal)
    : context_(context),
      id_(std::move(id)),
      broadcast_(std::make_shared<Broadcast>(context, id_)),
      runner_(context, *broadcast_, id_, epoch, std::move(world), std::move(journal)) {}

absl::Status HostedWorld::Post(Task task) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(closed_);
  if (std::cmp_greater_equal(tasks_.size(), context_.limits.max_queued_calls))
    return WorldIsBusy(id_, tasks_.size());
  tasks_.push_back(std::move(task));
  context_.workers.Wake(*this);
  return absl::OkStatus();
}

std::future<std::optional<World>> HostedWorld::Close(const absl::Status& reason) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = reason;
  }
  return Ask([reason](WorldRunner& runner) { return runner.Close(reason); });
}

void HostedWorld::Enqueue(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  context_.workers.Wake(*this);
}

HostedWorld::Task HostedWorld::NextTask() {
  const std::lock_guard lock(mutex_);
  if (tasks_.empty()) return nullptr;
  Task task = std::move(tasks_.front());
  tasks_.pop_front();
  return task;
}

Instant HostedWorld::TakeTurn() {
  const Instant slice_end = context_.clock.Now() + kSlice;
  bool out_of_time = false;
  while (!out_of_time) {
    const Task task = NextTask();
    if (!task) break;
    task(runner_);
    out_of_time = context_.clock.Now() >= slice_end;
  }
  const Instant next = runner_.Run(slice_end);
  return out_of_time ? context_.clock.Now() : next;
}

}  // namespace tactus
