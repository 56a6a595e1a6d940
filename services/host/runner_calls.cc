// How a runner takes commands, pauses and steps.
#include <utility>
#include <variant>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/host/world_runner.h"

namespace tactus {
namespace {

absl::Status MatchIsOver(std::string_view id) {
  return absl::FailedPreconditionError(absl::StrCat("the match in world '", id, "' has ended"));
}

}  // namespace

absl::Status WorldRunner::CheckRoom(size_t waiting) const {
  RETURN_IF_ERROR(refusal_);
  RETURN_IF_ERROR(journal_.Trouble());
  return std::cmp_less(waiting, context_.limits.max_queued_calls) ? absl::OkStatus()
                                                                  : WorldIsBusy(id_, waiting);
}

void WorldRunner::Submit(Command command, OnApplied done) {
  absl::Status room = CheckRoom(on_applied_.size());
  if (const auto* spawn = std::get_if<SpawnCommand>(&command.action); spawn != nullptr && room.ok())
    room = entities_.Reserve(EntitiesOf(world_->state().content(), *spawn));
  if (!room.ok()) return done(std::move(room), nullptr, {});
  next_frame_.commands.push_back(std::move(command));
  on_applied_.push_back(std::move(done));
}

absl::Status WorldRunner::SetPaused(bool paused) {
  RETURN_IF_ERROR(refusal_);
  RETURN_IF_ERROR(journal_.Trouble());
  if (world_->state().paused() == paused) return absl::OkStatus();
  if (!paused && run_state() == RunState::kEnded) return MatchIsOver(id_);
  RunPauseFrame(paused);
  RefuseSteps(absl::AbortedError(absl::StrCat("world '", id_, "' was resumed during the step")));
  return refusal_;
}

void WorldRunner::RunPauseFrame(bool paused) {
  next_frame_.commands.push_back(
      {PauseCommand{paused}, run_state() == RunState::kEnded ? "server" : "admin"});
  on_applied_.emplace_back([](auto&&...) {});
  RunFrame(/*advance=*/false);
}

void WorldRunner::Step(StepOrder order) {
  absl::Status status = CheckRoom(steps_.size());
  if (run_state() == RunState::kEnded) status = MatchIsOver(id_);
  if (run_state() == RunState::kRunning || run_state() == RunState::kIdle) {
    status = absl::FailedPreconditionError(absl::StrCat("world '", id_, "' is running; pause it first"));
  }
  if (!status.ok()) return order.done(status, 0);
  steps_.push_back({std::move(order)});
}

void WorldRunner::RunSteps(Instant slice_end) {
  if (steps_.empty()) return;
  Stepping step = std::move(steps_.front());
  steps_.pop_front();
  const bool cancelled = step.order.cancelled();
  const auto unfinished = [&] {
    return !cancelled && run_state() == RunState::kPaused && step.ticks_run < step.order.ticks;
  };
  const auto go_on_later = [&, ticks_before = step.ticks_run] {
    if (step.order.on_progress && step.ticks_run > ticks_before) step.order.on_progress(step.ticks_run);
    steps_.push_front(std::move(step));
  };
  while (unfinished()) {
    if (!journal_.HasRoom(context_.clock.Now())) return go_on_later();
    RunFrame(/*advance=*/true);
    if (refusal_.ok()) ++step.ticks_run;
    if (unfinished() && context_.clock.Now() >= slice_end) return go_on_later();
  }
  FinishStep(step, cancelled ? absl::CancelledError("the step was cancelled") : refusal_);
}

void WorldRunner::FinishStep(const Stepping& step, const absl::Status& status) {
  if (step.ticks_run > 0) Log(absl::StrCat("admin stepped the world by ", step.ticks_run, " ticks"));
  step.order.done(status, step.ticks_run);
}

void WorldRunner::RefuseCommands(const absl::Status& reason) {
  next_frame_.commands.clear();
  CountEntities();
  for (const OnApplied& done : std::exchange(on_applied_, {})) done(reason, nullptr, {});
}

void WorldRunner::RefuseSteps(const absl::Status& reason) {
  for (const Stepping& step : std::exchange(steps_, {})) FinishStep(step, reason);
}

absl::Status WorldIsBusy(std::string_view id, size_t waiting) {
  return absl::ResourceExhaustedError(
      absl::StrCat("world '", id, "' is busy: ", waiting, " calls are waiting"));
}

}  // namespace tactus
