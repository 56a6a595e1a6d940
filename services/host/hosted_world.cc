#include "services/host/hosted_world.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/strings/str_cat.h"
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
      broadcast_(context, *this, id_),
      runner_(context, broadcast_, gate_, id_, epoch, std::move(world), std::move(journal)) {}

absl::Status HostedWorld::Post(Task task, Refuse refuse) {
  return AddIfRoom({.task = std::move(task), .refuse = std::move(refuse)});
}

absl::Status HostedWorld::PostLook(Look look, bool hash) {
  return AddIfRoom(ErrandFor(std::move(look), hash));
}

HostedWorld::Errand HostedWorld::ErrandFor(Look look, bool hash) {
  Task task = [look, hash](WorldRunner& runner) {
    if (hash) runner.Hash();
    look(runner);
  };
  return {std::move(task), std::move(look)};
}

std::future<WorldInfo> HostedWorld::Describe(bool hash) {
  const auto answer = std::make_shared<std::promise<WorldInfo>>();
  std::future<WorldInfo> info = answer->get_future();
  Add(ErrandFor([answer](const WorldRunner& runner) { answer->set_value(runner.Summary()); }, hash));
  return info;
}

std::future<WorldInfo> HostedWorld::Replace(World world, int64_t epoch, WorldJournal journal) {
  auto replace = [world = std::move(world), epoch,
                  journal = std::move(journal)](WorldRunner& runner) mutable {
    runner.Replace(std::move(world), epoch, std::move(journal));
    return runner.Describe();
  };
  return AskWith(std::move(replace),
                 {.interruption = absl::UnavailableError(absl::StrCat("world '", id_, "' is being restored")),
                  .patience = kLongFrame});
}

HostedWorld::Closing HostedWorld::Close(const absl::Status& reason, Duration patience) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = reason;
  }
  return AskWith([reason](WorldRunner& runner) { return runner.Close(reason); },
                 {.interruption = reason, .patience = patience});
}

absl::Status HostedWorld::AddIfRoom(Errand errand) {
  const std::lock_guard lock(mutex_);
  RETURN_IF_ERROR(closed_);
  if (std::cmp_greater_equal(errands_.size(), context_.limits.max_queued_calls))
    return WorldIsBusy(id_, errands_.size());
  errands_.push_back(std::move(errand));
  context_.workers.Wake(*this);
  return absl::OkStatus();
}

void HostedWorld::Add(Errand errand) {
  const std::lock_guard lock(mutex_);
  errands_.push_back(std::move(errand));
  context_.workers.Wake(*this);
}

HostedWorld::Task HostedWorld::NextTask() {
  const std::lock_guard lock(mutex_);
  if (errands_.empty()) return nullptr;
  Task task = std::move(errands_.front().task);
  errands_.pop_front();
  return task;
}

Instant HostedWorld::TakeTurn() {
  const Instant slice_end = context_.clock.Now() + kSlice;
  bool may_have_tasks = false;
  while (!may_have_tasks) {
    const Task task = NextTask();
    if (!task) break;
    task(runner_);
    runner_.journal().NoteSeen();
    may_have_tasks = runner_.owes_frame() || context_.clock.Now() >= slice_end;
  }
  const std::optional<Instant> next = runner_.Run(slice_end);
  if (!next) return kNever;  // This object can be gone.
  return may_have_tasks ? context_.clock.Now() : *next;
}

// On the watchdog's thread.

void HostedWorld::WatchTurn() {
  const Duration limit = context_.limits.max_tick;
  std::vector<Errand> refused;
  absl::Status busy;
  gate_->WhileStepping([&](const StepGate::Step& step) {
    timer_.Look(step.number, step.thread);
    if (timer_.charged() > limit)
      return GiveUpFrame({}, [cause = runner_.DescribeStep() + ": " + OverranMessage(limit)](
                                 WorldRunner& runner) { runner.FailWithoutWorld(cause); });
    if (timer_.elapsed() < kLongFrame) return;
    for (const Errand& errand : TakeErrands([](const Errand& any) { return any.look != nullptr; }))
      errand.look(runner_);
    const std::vector<Errand> urgent = TakeErrands(
        [&](const Errand& any) { return !any.interruption.ok() && timer_.elapsed() >= any.patience; });
    if (!urgent.empty()) {
      return GiveUpFrame(limit - timer_.charged(), [urgent](WorldRunner& runner) {
        runner.StopWithoutWorld(urgent.front().interruption);
        for (const Errand& errand : urgent) errand.task(runner);
      });
    }
    if (timer_.elapsed() < limit * 3 / 8) return;
    refused = TakeErrands([](const Errand& any) { return any.refuse != nullptr; });
    busy = absl::UnavailableError(absl::StrCat("world '", id_, "' is busy with a long frame (",
                                               runner_.DescribeStep(), "); try again"));
  });
  for (const Errand& errand : refused) errand.refuse(busy);
}

std::vector<HostedWorld::Errand> HostedWorld::TakeErrands(absl::FunctionRef<bool(const Errand&)> matches) {
  const std::lock_guard lock(mutex_);
  const auto taken = std::ranges::stable_partition(errands_, std::not_fn(matches));
  std::vector<Errand> errands(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
  errands_.erase(taken.begin(), taken.end());
  return errands;
}

void HostedWorld::GiveUpFrame(Duration grace, Task first) {
  runner_.DetachStep();
  gate_->GiveUp(grace);
  const std::lock_guard lock(mutex_);
  errands_.push_front({std::move(first)});
  context_.workers.Abandon(*this);
}

}  // namespace tactus
