#include "services/host/checkpointer.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/journal/history.h"

namespace tactus {
namespace {

// Checkpoints share a commit until they reach either. With SQLite, the journal waits for that commit.
constexpr size_t kBatchBytes = size_t{2} << 20;
constexpr size_t kBatchWorlds = 32;
// A store that is nearly full refuses a larger one, and with it the whole batch.
constexpr size_t kLargeArchiveBytes = size_t{256} << 10;
// Worlds that started together are due together. In one go, they would take half of a busy core for long
// enough to make ticks late. So a turn takes a few, and then rests for a multiple of its length.
constexpr ptrdiff_t kWorldsPerTurn = 16;
constexpr int kRestPerWork = 3;
constexpr Duration kMaxRest = std::chrono::milliseconds(50);
// Once this many copies wait, they wait for no others.
constexpr size_t kCrowd = 2 * kWorldsPerTurn;

}  // namespace

void Checkpointer::Submit(std::shared_ptr<Slot> slot) {
  slot->busy = true;
  const std::lock_guard lock(mutex_);
  if (waiting_.empty()) {
    is_gathering_ = true;
    disk_.Wake(*this, clock_.Now() + kBatchDelay);
  }
  waiting_.push_back(std::move(slot));
  is_crowded_ = waiting_.size() >= kCrowd;
  if (is_crowded_ && is_gathering_) disk_.Wake(*this);
}

Instant Checkpointer::TakeTurn() {
  const Instant start = clock_.Now();
  std::vector<std::shared_ptr<Slot>> slots;
  bool has_more = false;
  {
    const std::lock_guard lock(mutex_);
    slots.assign(waiting_.begin(), waiting_.begin() + std::min(std::ssize(waiting_), kWorldsPerTurn));
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(slots));
    has_more = !waiting_.empty();
    is_gathering_ = false;
    is_crowded_ = waiting_.size() >= kCrowd;
  }
  std::vector<Item> items;
  items.reserve(slots.size());
  for (const auto& slot : slots) items.push_back({slot->lease, slot->state});
  // The next of each world makes up for it.
  if (const absl::Status status = Write(items, /*clean=*/false); !status.ok())
    LOG_EVERY_N_SEC(ERROR, 10) << "a checkpoint was not stored: " << status.message();
  for (const auto& slot : slots) {
    slot->oldest_tick = OldestTick(slot->lease).value_or(slot->oldest_tick);
    if (!KeepsCopyOf(slot->state)) slot->state = WorldState();
    slot->busy = false;
  }
  const Instant end = clock_.Now();
  return has_more ? end + std::min((end - start) * kRestPerWork, kMaxRest) : kNever;
}

std::optional<int64_t> Checkpointer::OldestTick(const Lease& lease) {
  const absl::StatusOr<std::vector<CheckpointRecord>> kept = store_.ListCheckpoints(lease.history);
  return kept.ok() && !kept->empty() ? std::optional(kept->front().tick) : std::nullopt;
}

absl::Status Checkpointer::Write(std::span<const Item> items, bool clean) {
  // A checkpoint that was ahead of the journal would hold changes whose receipts could be lost.
  RETURN_IF_ERROR(journal_.Flush());
  absl::Status status;
  std::vector<CheckpointWrite> batch;
  size_t bytes = 0;
  Instant start = clock_.Now();
  const auto commit = [&] {
    const absl::Status written = store_.WriteCheckpoints(batch).status();
    if (written.ok()) {
      metrics_.checkpoint_batches.Observe(clock_.Now() - start);
      metrics_.checkpoints.Increment(batch.size());
    } else {
      metrics_.store_errors.Increment();
    }
    status.Update(written);
    batch.clear();
    bytes = 0;
    start = clock_.Now();
  };
  for (const auto& [lease, state] : items) {
    absl::StatusOr<Checkpoint> checkpoint = MakeCheckpoint(state);
    if (!checkpoint.ok()) {
      status.Update(About(absl::StrCat("world '", lease.world, "'"), checkpoint.status()));
      continue;
    }
    const bool goes_alone = checkpoint->archive.size() > kLargeArchiveBytes;
    if (goes_alone && !batch.empty()) commit();
    bytes += checkpoint->archive.size();
    const int64_t ticks = options_.retention * state.content().settings().tick_rate / std::chrono::seconds(1);
    batch.push_back({lease, *std::move(checkpoint), {ticks, options_.retention_bytes}, clean});
    if (goes_alone || bytes >= kBatchBytes || batch.size() >= kBatchWorlds) commit();
  }
  if (!batch.empty()) commit();
  return status;
}

}  // namespace tactus
