#include "services/host/world_runner.h"

#include <array>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"

namespace tactus {
namespace {

std::string_view StateName(RunState state) {
  constexpr std::array<std::string_view, 5> kNames = {"running", "paused", "failed", "idle", "ended"};
  return kNames[static_cast<size_t>(state)];
}

}  // namespace

WorldRunner::WorldRunner(const HostContext& context, Broadcast& broadcast, std::string id, int64_t epoch,
                         absl::StatusOr<World> world, WorldJournal journal)
    : context_(context),
      broadcast_(broadcast),
      id_(std::move(id)),
      epoch_(epoch),
      journal_(std::move(journal)) {
  if (world.ok()) {
    play_.Start(world->state(), ToHostTime(context_.clock.Now()), journal_.TakeSeatNotes());
    Adopt(*std::move(world), epoch);
  } else {
    Fail(world.status().message());
  }
  CountState(run_state());
}

RunState WorldRunner::run_state() const {
  if (!refusal_.ok()) return RunState::kFailed;
  const WorldState& state = world_->state();
  if (PlayRules::WhyOver(state)) return RunState::kEnded;
  return state.paused() ? RunState::kPaused : play_.IsIdle(state) ? RunState::kIdle : RunState::kRunning;
}

WorldInfo WorldRunner::Describe() {
  WorldInfo info =
      world_ ? DescribeWorld(id_, epoch_, world_->state()) : WorldInfo{.id = id_, .epoch = epoch_};
  if (refusal_.ok() && !hash_) journal_.NoteHash(hash_.emplace(world_->state().Hash()));
  info.state = run_state();
  info.oldest_tick = journal_.oldest_tick();
  info.failure = failure_;
  info.hash = hash_;
  info.viewer_count = broadcast_.viewer_count() + play_.stream_count();
  info.players = play_.seating().players();
  info.desync_count = desync_count_;
  return info;
}

WorldStats WorldRunner::Stats() const {
  WorldStats stats;
  meter_.Fill(stats);
  clients_.Fill(stats);
  return stats;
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

void WorldRunner::Replace(World world, int64_t epoch, WorldJournal journal) {
  const absl::Status restored =
      absl::AbortedError(absl::StrCat("world '", id_, "' was restored during the call"));
  RefuseCommands(restored);
  RefuseSteps(restored);
  std::exchange(journal_, std::move(journal)).Publish(nullptr);
  stalled_since_.reset();
  Adopt(std::move(world), epoch);
  play_.Restart(world_->state(), world_status());
  seats_are_stale_ = play_.seating().waiting_commands() > 0;
}

void WorldRunner::Adopt(World world, int64_t epoch) {
  world_ = std::move(world);
  epoch_ = epoch;
  refusal_ = absl::OkStatus();
  failure_.clear();
  hash_.reset();
  expire_again_.reset();
  pacer_.reset();
  UpdatePace();
  CountEntities();
  LogReport();
  broadcast_.Restart(*world_, world_status());
}

std::optional<World> WorldRunner::Close(const absl::Status& reason) {
  if (!refusal_.ok()) world_.reset();
  Stop(reason);
  journal_.Publish(nullptr);
  CountState(std::nullopt);
  return std::exchange(world_, std::nullopt);
}

void WorldRunner::Fail(std::string_view cause) {
  LOG(ERROR) << "world " << id_ << ": it has failed: " << cause;
  failure_ = cause;
  Stop(absl::FailedPreconditionError(absl::StrCat("world '", id_, "' has failed: ", cause)));
}

void WorldRunner::Stop(const absl::Status& reason) {
  refusal_ = reason;
  pacer_.reset();
  RefuseCommands(reason);
  RefuseSteps(reason);
  play_.EndAll(EndingOf(netplay::EndReason::kWorldEnded, reason));
  broadcast_.EndAll(reason);
  SendRepliesWhenDurable();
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

void WorldRunner::CountState(std::optional<RunState> state) {
  if (state == counted_state_) return;
  if (counted_state_) context_.metrics.AddWorlds(StateName(*counted_state_), -1);
  if (state) context_.metrics.AddWorlds(StateName(*state), 1);
  counted_state_ = state;
}

}  // namespace tactus
