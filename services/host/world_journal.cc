#include "services/host/world_journal.h"

#include <algorithm>
#include <variant>

#include "absl/strings/str_cat.h"
#include "sim/ecs/frame_codec.h"

namespace tactus {
namespace {

// A hash comes each second of the world's time, or less often, to take at most this share of its work.
constexpr int64_t kWorkPerHash = 200;
constexpr int64_t kMaxSecondsPerHash = 10;
// No time passes in a paused world, so each of its frames has one, unless that takes longer than this.
constexpr Duration kQuickHash = std::chrono::milliseconds(2);

bool IsJoin(const Command& command) { return std::holds_alternative<JoinCommand>(command.action); }

}  // namespace

WorldJournal::WorldJournal(const JournalContext& context, const Lease& lease, const World* world,
                           const std::optional<RecoveredPast>& past)
    : context_(&context),
      line_(std::make_shared<JournalWriter::Line>(lease)),
      slot_(std::make_shared<Checkpointer::Slot>()),
      owes_checkpoint_(past && past->wants_checkpoint),
      seats_(past ? past->seats : netplay::SeatNotes()) {
  slot_->lease = lease;
  slot_->oldest_tick = past ? past->oldest_tick : world->state().tick();
  // The first copy has to get its memory, which takes several times as long as copying. So it is made here,
  // and not between two ticks.
  if (world != nullptr && Checkpointer::KeepsCopyOf(world->state())) world->Save(slot_->state);
}

bool WorldJournal::HasRoom(Instant now) const {
  return context_ == nullptr || (context_->writer.HasRoom(now) && !line_->fenced());
}

absl::Status WorldJournal::Trouble() const {
  if (context_ == nullptr) return absl::OkStatus();
  if (!line_->fenced()) return context_->writer.Trouble(context_->clock.Now());
  return absl::UnavailableError(
      absl::StrCat("this server no longer holds world '", line_->lease().world, "'; try again"));
}

absl::Status WorldJournal::Record(const Frame& frame, const WorldState& after, Duration work) {
  if (context_ == nullptr) return absl::OkStatus();
  frame_bytes_.clear();
  WriteFrame(after.content().game(), frame, frame_bytes_);
  if (frame_bytes_.size() > kMaxFrameBytes) {
    return absl::ResourceExhaustedError(absl::StrCat("a frame takes ", frame_bytes_.size(),
                                                     " bytes in the journal; the limit is ", kMaxFrameBytes));
  }
  if (!frame.commands.empty() || !frame.inputs.empty() || !frame.payload.empty()) is_idle_ = false;
  batch_.AddFrame(frame_bytes_, static_cast<int64_t>(after.frame()), after.tick());
  for (Span* span : {&unhashed_, &uncheckpointed_})
    *span = {span->ticks + (frame.advance ? 1 : 0), span->work + work, span->bytes + frame_bytes_.size()};
  // A player gets no Welcome until its seat is durable, so a join is committed at once.
  if (std::ranges::any_of(frame.commands, IsJoin)) WhenDurable([](const absl::Status&) {});
  if (WantsHash(after) || (!frame.advance && hash_work_ <= kQuickHash)) {
    const Instant start = context_->clock.Now();
    NoteHash(after.Hash());
    hash_work_ = context_->clock.Now() - start;
  }
  return absl::OkStatus();
}

void WorldJournal::AddNote(std::string_view note) {
  const bool is_whole = std::exchange(wants_whole_note_, false);
  if (context_ == nullptr || note.empty()) return;
  batch_.AddNote(note);
  // A whole note follows each checkpoint, so it must not bring on the next.
  if (!is_whole) uncheckpointed_.bytes += note.size();
}

bool WorldJournal::WantsHash(const WorldState& state) const {
  const int64_t seconds = unhashed_.ticks / state.content().settings().tick_rate;
  return seconds >= (unhashed_.work >= hash_work_ * kWorkPerHash ? 1 : kMaxSecondsPerHash);
}

void WorldJournal::NoteHash(uint64_t hash) {
  if (batch_.empty() || unhashed_.bytes == 0) return;
  batch_.AddHash(hash);
  unhashed_ = {};
}

void WorldJournal::AddReceipt(std::optional<Receipt> receipt) {
  if (receipt && context_ != nullptr) receipts_.push_back(*std::move(receipt));
}

void WorldJournal::WhenDurable(OnDurable done) {
  context_ == nullptr ? done(absl::OkStatus()) : waiters_.push_back(std::move(done));
}

void WorldJournal::AfterCommit(OnCommitted done) {
  context_ == nullptr ? done() : listeners_.push_back(std::move(done));
}

void WorldJournal::DropCopy() {
  if (slot_ == nullptr) return;
  // The checkpointer can still be writing the old one.
  const std::shared_ptr<Checkpointer::Slot> old =
      std::exchange(slot_, std::make_shared<Checkpointer::Slot>());
  slot_->oldest_tick = old->oldest_tick.load();
}

void WorldJournal::Publish(const World* world) {
  if (context_ == nullptr) return;
  const bool idle = is_idle_ && receipts_.empty() && waiters_.empty() && listeners_.empty();
  is_idle_ = true;
  if (has_idle_frames_ && !idle) context_->writer.Hurry();
  has_idle_frames_ = idle && (has_idle_frames_ || !batch_.empty());
  if (!batch_.empty() || !receipts_.empty() || !waiters_.empty() || !listeners_.empty()) {
    context_->writer.Add(line_, batch_, idle, std::exchange(receipts_, {}), std::exchange(waiters_, {}),
                         std::exchange(listeners_, {}));
    batch_.Clear();
  }
  if (world == nullptr || !WantsCheckpoint(world->state()) || slot_->busy) return;
  if (PutsOffCheckpoint(world->state())) return;
  world->Save(slot_->state);
  context_->checkpointer.Submit(slot_);
  uncheckpointed_ = {};
  owes_checkpoint_ = false;
  wants_whole_note_ = true;
}

bool WorldJournal::WantsCheckpoint(const WorldState& state) const {
  return owes_checkpoint_ || uncheckpointed_.work >= kMaxReplayWork ||
         uncheckpointed_.bytes >= kMaxBytesBetweenCheckpoints ||
         std::chrono::seconds(uncheckpointed_.ticks) >=
             context_->options.checkpoint_interval * state.content().settings().tick_rate;
}

bool WorldJournal::PutsOffCheckpoint(const WorldState& state) const {
  // A paused world may never publish again.
  return !owes_checkpoint_ && !state.paused() && context_->checkpointer.is_crowded() &&
         !Checkpointer::KeepsCopyOf(state);
}

}  // namespace tactus
