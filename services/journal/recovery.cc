#include "services/journal/recovery.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/journal/history.h"
#include "sim/files/replayer.h"

namespace tactus {
namespace {

// The store's own trouble, which says nothing about the world.
bool MayPass(const absl::Status& error) {
  return absl::IsUnavailable(error) || absl::IsResourceExhausted(error);
}

void InParallel(size_t count, int threads, absl::FunctionRef<void(size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::jthread> helpers(std::min<size_t>(count, std::max(threads, 1)) - 1);
  for (std::jthread& helper : helpers) helper = std::jthread(take_turns);
  take_turns();
}

absl::Status MadeByAnotherBuild(const Rules& theirs, const Rules& ours) {
  return absl::FailedPreconditionError(absl::StrCat(
      "its journal was left by ", DescribeRules(theirs), ", and this build ",
      ours.CanReplay(theirs) ? "gives its components other fields" : absl::StrCat("is ", DescribeRules(ours)),
      ". Stop this server, then run that build once and stop it cleanly"));
}

// Reads the notes of the batch's frames above `after_frame`.
void ReadNotes(const JournalBatch& batch, int64_t after_frame, netplay::SeatNotes& seats) {
  for (JournalCursor cursor(batch); const auto record = cursor.Next();) {
    if (record->kind == JournalRecord::Kind::kNote && cursor.frame() > after_frame) seats.Read(record->bytes);
  }
}

}  // namespace

absl::StatusOr<netplay::SeatNotes> ReadSeatNotes(Store& store, int64_t history, int64_t head) {
  // The first frame after each checkpoint has a whole note, and retention keeps the two newest checkpoints.
  ASSIGN_OR_RETURN(std::vector<CheckpointRecord> checkpoints, store.ListCheckpoints(history));
  std::erase_if(checkpoints, [&](const CheckpointRecord& record) { return record.frame >= head; });
  // With no frame yet, this can be a restored save whose players were still to be seated.
  if (checkpoints.empty()) return netplay::SeatNotes{.may_lack_seats = true};
  netplay::SeatNotes seats;
  int64_t read_through = checkpoints.back().frame;
  absl::Status read = ForEachBatch(store, history, read_through, head, [&](const JournalBatch& batch) {
    ReadNotes(batch, read_through, seats);
    read_through = batch.last_frame();
    return absl::StatusOr<bool>(true);
  });
  if (MayPass(read)) return read;
  return read.ok() ? std::move(seats) : netplay::SeatNotes();
}

absl::Status Recovery::Run(std::span<const std::string> worlds, const RecoveryOrder& order,
                           absl::FunctionRef<void(RecoveredWorld)> take) {
  const std::lock_guard lock(mutex_);
  ASSIGN_OR_RETURN(std::vector<WorldRecord> claimed, store_.ClaimWorlds(worlds));
  std::vector<WorldRecord> untried;
  std::vector<WorldRecord> suspects;
  for (WorldRecord& record : claimed) {
    if (const auto before = survived_.find(record.lease.history); before != survived_.end())
      record.attempts = before->second;
    if (order.forget_attempts) record.attempts = 0;
    if (record.attempts < kMaxAttempts) {
      (record.attempts == 0 ? untried : suspects).push_back(std::move(record));
      continue;
    }
    take({record, absl::FailedPreconditionError(absl::StrCat(
                      "it was given up, because the server died in each of ", record.attempts,
                      " attempts to recover it. `tactus world recover ", record.id(), "` tries again"))});
  }
  // Suspects first, so that another crash does not cost the others their players again.
  for (const WorldRecord& suspect : suspects) RETURN_IF_ERROR(RunTogether({suspect}, order, take));
  return untried.empty() ? absl::OkStatus() : RunTogether(std::move(untried), order, take);
}

absl::Status Recovery::RunTogether(std::vector<WorldRecord> records, const RecoveryOrder& order,
                                   absl::FunctionRef<void(RecoveredWorld)> take) {
  std::vector<Attempt> attempts(records.size());
  for (size_t i = 0; i < records.size(); ++i) {
    survived_[records[i].lease.history] = records[i].attempts++;
    attempts[i].result.record = records[i];
  }
  RETURN_IF_ERROR(store_.UpdateWorlds(records).status());
  InParallel(attempts.size(), options_.threads,
             [&](size_t i) { attempts[i].result.world = Rebuild(attempts[i], order); });
  for (size_t i = 0; i < records.size(); ++i) {
    WorldRecord& record = attempts[i].result.record;
    record.attempts = 0;
    // From here on it can run, and so lose frames.
    if (attempts[i].result.world.ok() && !attempts[i].needs_new_history) {
      if (!record.clean || record.rules.built_in_version < kRulesVersion) ++record.epoch;
      record.clean = false;
      // Stored after the frame that upgrades it. An older build that finds newer rules and no frame after the
      // checkpoint would start the world's history again, where a frame that it cannot read stops it.
      record.rules.built_in_version = kRulesVersion;
    }
    records[i] = record;
  }
  ASSIGN_OR_RETURN(const Fenced fenced, store_.UpdateWorlds(records));
  absl::Status status;
  for (size_t i = 0; i < attempts.size(); ++i) {
    RecoveredWorld& result = attempts[i].result;
    survived_.erase(result.record.lease.history);
    if (std::ranges::find(fenced, i) != fenced.end()) continue;
    const absl::Status trouble = MayPass(result.world.status())  ? result.world.status()
                                 : attempts[i].needs_new_history ? StartNewHistory(result)
                                                                 : absl::OkStatus();
    status.Update(trouble);
    if (trouble.ok()) take(std::move(result));
  }
  return status;
}

absl::StatusOr<World> Recovery::Rebuild(Attempt& attempt, const RecoveryOrder& order) const {
  RecoveredWorld& result = attempt.result;
  const WorldRecord& record = result.record;
  const int64_t history = record.lease.history;
  ASSIGN_OR_RETURN(const HistoryPoint head, store_.ReadHead(history));
  ASSIGN_OR_RETURN(const LoadedCheckpoint start, LoadCheckpoint(games_, store_, history));
  const CheckpointRecord& from = start.checkpoint.record;
  const int64_t frames = head.frame - from.frame;
  const Rules own = RulesOf(*games_.Choose(record.rules.game));
  World world(start.state, options_.world);
  Replayer replayer(world);
  netplay::SeatNotes seats;
  const auto replay = [&](const JournalBatch& batch) -> absl::StatusOr<bool> {
    ReadNotes(batch, static_cast<int64_t>(world.state().frame()), seats);
    RETURN_IF_ERROR(ToAbsl(replayer.Play(batch)));
    return true;
  };
  absl::Status replayed = start.Replays(record.rules)
                              ? ForEachBatch(store_, history, from.frame, head.frame, replay)
                              : MadeByAnotherBuild(record.rules, own);
  // With nothing to replay, the notes are in the frames before the checkpoint.
  if (frames == 0) {
    ASSIGN_OR_RETURN(result.seats, ReadSeatNotes(store_, history, head.frame));
  } else if (replayed.ok()) {
    result.seats = std::move(seats);
  }
  if (replayed.ok()) {
    const bool upgrades = record.rules.built_in_version < kRulesVersion;
    RETURN_IF_ERROR(Upgrade(world, record.lease));
    if (!record.clean || upgrades) LookAhead(world);
    result.wants_checkpoint = frames > 0 || upgrades;
    if (!record.clean || frames > 0) {
      result.note = absl::StrCat("the world was recovered at tick ", head.tick,
                                 ", from the checkpoint of tick ", from.tick, " and ", frames, " frames",
                                 start.damaged > 0 ? "; a newer checkpoint is damaged" : "");
    }
    if (upgrades) {
      absl::StrAppend(&result.note, result.note.empty() ? "the world was" : "; it was then",
                      " upgraded to built-in rules ", kRulesVersion);
    }
    return world;
  }
  if (MayPass(replayed)) return replayed;
  if (frames > order.max_dropped_frames) {
    return absl::Status(
        replayed.code(),
        absl::StrCat(replayed.message(), ". Going on without the journal would drop ", frames,
                     " frames, from tick ", head.tick, " back to tick ", from.tick,
                     ": `tactus world recover ", record.id(), " --drop-frames ", frames, "`"));
  }
  attempt.needs_new_history = true;
  result.note = frames == 0 ? absl::StrCat("the world was upgraded to ", DescribeRules(own))
                            : absl::StrCat("admin dropped ", frames, " frames, from tick ", head.tick,
                                           " back to tick ", from.tick);
  world = World(start.state, options_.world);
  RETURN_IF_ERROR(UpgradeRules(world).status());
  return world;
}

void Recovery::LookAhead(const World& world) const {
  if (world.state().paused()) return;
  World copy(world.state(), options_.world);
  int64_t ticks = options_.look_ahead * world.state().content().settings().tick_rate / absl::Seconds(1) + 1;
  while (ticks-- > 0 && copy.Step().ok()) {
  }
}

absl::Status Recovery::Upgrade(World& world, const Lease& lease) const {
  ASSIGN_OR_RETURN(JournalBatch frame, UpgradeRules(world));
  const JournalWrite write = {lease, std::move(frame)};
  // If the lease is over, storing the end of the attempt finds that out.
  return write.batch.empty() ? absl::OkStatus() : store_.AppendJournal({&write, 1}).status();
}

absl::Status Recovery::StartNewHistory(RecoveredWorld& recovered) {
  const WorldState& state = recovered.world->state();
  ASSIGN_OR_RETURN(Checkpoint checkpoint, MakeCheckpoint(state));
  ASSIGN_OR_RETURN(recovered.record,
                   store_.StartHistory({recovered.record.lease, RulesOf(state.content().game()),
                                        recovered.record.epoch + 1, std::move(checkpoint)}));
  return absl::OkStatus();
}

}  // namespace tactus
