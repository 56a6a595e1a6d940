// When a runner makes a frame, and how.
#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/host/world_runner.h"

namespace tactus {

Instant WorldRunner::Run(Instant slice_end) {
  if (!counted_state_) return kNever;  // It is closed.
  UpdatePace();
  RunDueTicks(slice_end);
  if (NeedsStillFrame() && journal_.HasRoom(context_.clock.Now())) RunFrame(/*advance=*/false);
  RunSteps(slice_end);
  // So that every client and every replay sees time stop.
  if (run_state() == RunState::kEnded && !world_->state().paused()) RunPauseFrame(true);
  const Instant now = context_.clock.Now();
  const std::optional<Instant> after_stall = CheckStall(now);
  SendRepliesWhenDurable();
  journal_.Publish(refusal_.ok() ? &*world_ : nullptr);
  CountState(run_state());
  if (!refusal_.ok()) return kNever;
  const Instant next_serve(play_.Serve(*world_, world_status(), ToHostTime(now)));
  const Instant next_offer = broadcast_.Offer(*world_, world_status());
  if (after_stall) return std::min({next_serve, next_offer, *after_stall});
  if (!steps_.empty() || NeedsStillFrame()) return now;
  return std::min(
      {next_serve, next_offer, CheckExpiry(), pacer_ ? waiting_until_.value_or(pacer_->due()) : kNever});
}

std::optional<Instant> WorldRunner::CheckStall(Instant now) {
  const bool has_frames = (pacer_ && pacer_->due() <= now) || !steps_.empty() || NeedsStillFrame();
  if (!has_frames || journal_.HasRoom(now)) return stalled_since_ = std::nullopt;
  if (const absl::Status trouble = journal_.Trouble(); !trouble.ok()) {
    RefuseCommands(trouble);
    RefuseSteps(trouble);
  }
  if (!stalled_since_) stalled_since_ = now;
  return now + std::clamp((now - *stalled_since_) / 4, kLongStall / 50, kLongStall / 2);
}

bool WorldRunner::NeedsStillFrame() const {
  if (!refusal_.ok() || (pacer_ && !waiting_until_ && !seats_are_stale_)) return false;
  return !on_applied_.empty() || play_.HasCommands(/*standing_still=*/!pacer_);
}

Instant WorldRunner::CheckExpiry() {
  const Instant due = expire_again_.value_or(Instant(play_.ExpiresAt(world_->state())));
  const Instant now = context_.clock.Now();
  if (now < due) return due;
  context_.expire(id_, epoch_);
  return *(expire_again_ = now + std::chrono::seconds(10));
}

void WorldRunner::RunDueTicks(Instant slice_end) {
  // A tick that is due runs even if calls took the whole slice.
  for (Instant now = context_.clock.Now(); pacer_ && pacer_->due() <= now && journal_.HasRoom(now);) {
    stalled_since_.reset();
    const Instant ready(play_.TickReadyAt(world_->state(), ToHostTime(now)));
    waiting_until_ = ready > now ? std::optional(ready) : std::nullopt;
    held_back_ = held_back_ || waiting_until_;
    if (waiting_until_) return;
    if (!held_back_) meter_.NoteLateness(now - pacer_->due());
    const int64_t skipped = pacer_->Take(now);
    if (skipped > 0 && !held_back_) {
      meter_.NoteSkipped(skipped);
      LOG_EVERY_N_SEC(WARNING, 10) << "world " << id_ << ": it has fallen behind, and gave up " << skipped
                                   << " ticks of real time";
    }
    held_back_ = held_back_ && pacer_->due() <= now;
    RunFrame(/*advance=*/true);
    now = context_.clock.Now();
    if (now >= slice_end) return;
  }
}

void WorldRunner::RunFrame(bool advance) {
  next_frame_.advance = advance;
  play_.Fill(world_->state(), /*standing_still=*/!pacer_, next_frame_);
  seats_are_stale_ = false;
  hash_.reset();
  const auto entities_before = world_->state().entity_count();
  Duration work{};
  absl::Status status = ToAbsl(meter_.Step(*world_, next_frame_, work));
  if (const auto entities = world_->state().entity_count(); status.ok() && entities > entities_before)
    status = CheckWorldSize(context_.limits, static_cast<int64_t>(entities));
  if (status.ok()) status = journal_.Record(next_frame_, world_->state(), work);
  LogReport();
  if (!status.ok()) {
    Log(absl::StrCat("the world failed: ", status.message()));
    return Fail(status.message());
  }
  UpdatePace();
  CountEntities();
  // First, so that a player gets the events of the frame that it joins in.
  play_.Settle(next_frame_, *world_, world_status());
  journal_.AddNote(play_.TakeNote(journal_.wants_whole_note()));
  broadcast_.Record(*world_);
  next_frame_.commands.clear();
  const std::vector<OnApplied> callbacks = std::exchange(on_applied_, {});
  for (size_t i = 0; i < callbacks.size(); ++i) {
    const CommandResult& result = world_->report().commands[i];
    callbacks[i](ToAbsl(result.status), result.status.ok() ? &world_->state() : nullptr, result.spawned);
  }
}

void WorldRunner::UpdatePace() {
  const bool running = run_state() == RunState::kRunning;
  if (running && pacer_) return;
  pacer_.reset();
  waiting_until_.reset();
  if (running) pacer_.emplace(context_.clock.Now(), world_->state().content().settings().tick_rate);
}

}  // namespace tactus
