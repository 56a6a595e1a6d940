#include "services/host/world_runner.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"

namespace tactus {
namespace {

std::string_view StateName(RunState state) {
  constexpr std::array<std::string_view, 3> kNames = {"running", "paused", "failed"};
  return kNames[static_cast<size_t>(state)];
}

}  // namespace

WorldRunner::WorldRunner(const HostContext& context, Broadcast& broadcast, std::string id, int64_t epoch,
                         absl::StatusOr<World> world)
    : context_(context), broadcast_(broadcast), id_(std::move(id)), epoch_(epoch) {
  if (world.ok()) {
    Replace(*std::move(world), epoch);
  } else {
    Fail(world.status().message());
  }
  UpdateGauges(run_state());
}

RunState WorldRunner::run_state() const {
  if (!refusal_.ok()) return RunState::kFailed;
  return world_->state().paused() ? RunState::kPaused : RunState::kRunning;
}

WorldInfo WorldRunner::Describe() {
  WorldInfo info =
      world_ ? DescribeWorld(id_, epoch_, world_->state()) : WorldInfo{.id = id_, .epoch = epoch_};
  if (refusal_.ok() && !hash_) hash_ = world_->state().Hash();
  info.state = run_state();
  info.failure = failure_;
  info.hash = hash_;
  info.viewer_count = broadcast_.viewer_count();
  return info;
}

absl::StatusOr<const WorldState*> WorldRunner::State() const {
  RETURN_IF_ERROR(refusal_);
  return &world_->state();
}

absl::StatusOr<WorldState> WorldRunner::Copy() const {
  RETURN_IF_ERROR(refusal_);
  WorldState copy;
  world_->Save(copy);
  return copy;
}

absl::Status WorldRunner::CheckRoom(size_t waiting) const {
  RETURN_IF_ERROR(refusal_);
  return std::cmp_less(waiting, context_.limits.max_queued_calls) ? absl::OkStatus()
                                                                  : WorldIsBusy(id_, waiting);
}

void WorldRunner::Submit(Command command, OnApplied done) {
  if (absl::Status room = CheckRoom(on_applied_.size()); !room.ok())
    return done(std::move(room), nullptr, {});
  next_frame_.commands.push_back(std::move(command));
  on_applied_.push_back(std::move(done));
}

absl::Status WorldRunner::SetPaused(bool paused) {
  RETURN_IF_ERROR(refusal_);
  if (world_->state().paused() == paused) return absl::OkStatus();
  next_frame_.commands.push_back({PauseCommand{paused}});
  on_applied_.emplace_back([](auto&&...) {});
  RunFrame(/*advance=*/false);
  RefuseSteps(absl::AbortedError(absl::StrCat("world '", id_, "' was resumed during the step")));
  ResetPace();
  return refusal_;
}

void WorldRunner::Step(StepOrder order) {
  absl::Status status = CheckRoom(steps_.size());
  if (run_state() == RunState::kRunning) {
    status = absl::FailedPreconditionError(absl::StrCat("world '", id_, "' is running; pause it first"));
  }
  if (!status.ok()) return order.done(status, 0);
  steps_.push_back({std::move(order)});
}

void WorldRunner::Admit(std::shared_ptr<Connection> client) {
  if (client->has_ended()) return;
  absl::Status status = client->takes_seat() ? CheckRoom(seating_.waiting_commands()) : refusal_;
  if (status.ok() && client->takes_seat()) status = seating_.Add(client);
  if (!status.ok()) return client->End(netplay::EndReason::kRefused, status);
  if (!client->takes_seat()) broadcast_.Add(std::move(client));
}

void WorldRunner::Release(const Connection& client) {
  seating_.Remove(client);
  broadcast_.Remove(client);
}

netplay::WorldStatus WorldRunner::world_status() const {
  const WorldState& state = world_->state();
  return {state.shared_content(),
          {epoch_, state.frame()},
          state.tick(),
          ToHostTime(pacer_ ? pacer_->due() : kNever)};
}

void WorldRunner::Replace(World world, int64_t epoch) {
  const absl::Status restored =
      absl::AbortedError(absl::StrCat("world '", id_, "' was restored during the call"));
  RefuseCommands(restored);
  RefuseSteps(restored);
  world_ = std::move(world);
  epoch_ = epoch;
  refusal_ = absl::OkStatus();
  failure_.clear();
  hash_.reset();
  ResetPace();
  LogReport();
  broadcast_.Restart(world_status());
  seating_.Restart(world_->state());
  seats_are_stale_ = seating_.waiting_commands() > 0;
}

std::optional<World> WorldRunner::Close(const absl::Status& reason) {
  if (!refusal_.ok()) world_.reset();
  Stop(reason);
  UpdateGauges(std::nullopt);
  return std::exchange(world_, std::nullopt);
}

Instant WorldRunner::Run(Instant slice_end) {
  if (!counted_state_) return kNever;  // It is closed.
  RunDueTicks(slice_end);
  const bool has_commands = !on_applied_.empty() || seating_.waiting_commands() > 0;
  if (has_commands && (run_state() == RunState::kPaused || seats_are_stale_)) RunFrame(/*advance=*/false);
  RunSteps(slice_end);
  UpdateGauges(run_state());
  if (!refusal_.ok()) return kNever;
  const Instant next_offer = broadcast_.Offer(*world_, world_status());
  if (!steps_.empty()) return context_.clock.Now();
  return std::min(next_offer, pacer_ ? pacer_->due() : kNever);
}

void WorldRunner::RunDueTicks(Instant slice_end) {
  // A tick that is due runs even if calls took the whole slice.
  for (Instant now = context_.clock.Now(); pacer_ && pacer_->due() <= now;) {
    context_.metrics.RecordLateness(now - pacer_->due());
    if (const int64_t skipped = pacer_->Take(now); skipped > 0) context_.metrics.RecordSkippedTicks(skipped);
    RunFrame(/*advance=*/true);
    now = context_.clock.Now();
    if (now >= slice_end) return;
  }
}

void WorldRunner::RunSteps(Instant slice_end) {
  if (steps_.empty()) return;
  Stepping step = std::move(steps_.front());
  steps_.pop_front();
  const bool cancelled = step.order.cancelled();
  const auto unfinished = [&] { return !cancelled && refusal_.ok() && step.ticks_run < step.order.ticks; };
  while (unfinished()) {
    RunFrame(/*advance=*/true);
    ++step.ticks_run;
    if (unfinished() && context_.clock.Now() >= slice_end) return steps_.push_front(std::move(step));
  }
  FinishStep(step, cancelled ? absl::CancelledError("the step was cancelled") : refusal_);
}

void WorldRunner::FinishStep(const Stepping& step, const absl::Status& status) {
  if (step.ticks_run > 0) Log(absl::StrCat("admin stepped the world by ", step.ticks_run, " ticks"));
  step.order.done(status, step.ticks_run);
}

void WorldRunner::RunFrame(bool advance) {
  next_frame_.advance = advance;
  seating_.Fill(world_->state(), next_frame_);
  seats_are_stale_ = false;
  hash_.reset();
  const Instant start = context_.clock.Now();
  const Status status = world_->Step(next_frame_);
  if (advance) context_.metrics.RecordTick(context_.clock.Now() - start);
  LogReport();
  if (!status.ok()) {
    Log(absl::StrCat("the world failed: ", status.message()));
    return Fail(status.message());
  }
  // First, so that a player gets the events of the frame that it joins in.
  for (std::shared_ptr<Connection>& player : seating_.Settle(world_->report())) {
    player->SetWorld(world_status());
    broadcast_.Add(std::move(player));
  }
  broadcast_.Record(*world_);
  next_frame_.commands.clear();
  const std::vector<OnApplied> callbacks = std::exchange(on_applied_, {});
  for (size_t i = 0; i < callbacks.size(); ++i) {
    const CommandResult& result = world_->report().commands[i];
    callbacks[i](ToAbsl(result.status), result.status.ok() ? &world_->state() : nullptr, result.spawned);
  }
}

void WorldRunner::Fail(std::string_view cause) {
  LOG(ERROR) << "world " << id_ << " failed: " << absl::Utf8SafeCEscape(cause);
  failure_ = cause;
  Stop(absl::FailedPreconditionError(absl::StrCat("world '", id_, "' has failed: ", cause)));
}

void WorldRunner::Stop(const absl::Status& reason) {
  refusal_ = reason;
  pacer_.reset();
  RefuseCommands(reason);
  RefuseSteps(reason);
  seating_.EndAll(reason);
  broadcast_.EndAll(reason);
}

void WorldRunner::RefuseCommands(const absl::Status& reason) {
  next_frame_.commands.clear();
  for (const OnApplied& done : std::exchange(on_applied_, {})) done(reason, nullptr, {});
}

void WorldRunner::RefuseSteps(const absl::Status& reason) {
  for (const Stepping& step : std::exchange(steps_, {})) FinishStep(step, reason);
}

void WorldRunner::ResetPace() {
  pacer_.reset();
  if (run_state() != RunState::kRunning) return;
  pacer_.emplace(context_.clock.Now(), world_->state().content().settings().tick_rate);
}

void WorldRunner::LogReport() {
  const FrameReport& report = world_->report();
  for (size_t i = 0; i < report.log_size(); ++i)
    Log(report.log_entry(i).category, report.log_entry(i).message);
  if (report.dropped_log_entries == 0) return;
  context_.metrics.RecordDroppedLogEntries(report.dropped_log_entries);
  Log(absl::StrCat(report.dropped_log_entries, " more entries of this frame were dropped"));
}

void WorldRunner::Log(std::string_view category, std::string_view message) {
  context_.log.Append({.world = id_,
                       .epoch = epoch_,
                       .tick = world_ ? world_->state().tick() : 0,
                       .category = std::string(category),
                       .message = std::string(message)});
}

void WorldRunner::UpdateGauges(std::optional<RunState> state) {
  if (state != counted_state_) {
    if (counted_state_) context_.metrics.AddWorlds(StateName(*counted_state_), -1);
    if (state) context_.metrics.AddWorlds(StateName(*state), 1);
    counted_state_ = state;
  }
  const int64_t entities = refusal_.ok() ? world_->state().entity_count() : 0;
  if (entities != counted_entities_) context_.metrics.AddEntities(entities - counted_entities_);
  counted_entities_ = entities;
}

absl::Status WorldIsBusy(std::string_view id, size_t waiting) {
  return absl::ResourceExhaustedError(
      absl::StrCat("world '", id, "' is busy: ", waiting, " calls are waiting"));
}

}  // namespace tactus
