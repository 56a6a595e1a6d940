#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "services/host/checkpointer.h"
#include "services/host/journal_writer.h"
#include "sim/ecs/world.h"
#include "sim/netplay/host/seat_notes.h"

namespace tactus {

// What the journals of a host's worlds share. It outlives them.
struct JournalContext {
  JournalWriter& writer;
  Checkpointer& checkpointer;
  const Clock& clock;
  DurabilityOptions options;
};

struct RecoveredPast {
  int64_t oldest_tick = 0;
  // The world is not at its newest checkpoint.
  bool wants_checkpoint = false;
  netplay::SeatNotes seats;
};

// A world's end of the journal, under one lease: it notes frames, and decides when to add a hash or take a
// checkpoint. It has no lock, and never blocks.
class WorldJournal {
 public:
  // A checkpoint comes early after this much, so that a replay stays short and retention can trim.
  static constexpr Duration kMaxReplayWork = std::chrono::seconds(2);
  static constexpr size_t kMaxBytesBetweenCheckpoints = size_t{16} << 20;
  static constexpr size_t kMaxFrameBytes = size_t{64} << 20;

  // Keeps nothing, and always has room.
  WorldJournal() = default;
  // `world` is null if it could not be loaded. With no `past`, its history starts here.
  WorldJournal(const JournalContext& context, const Lease& lease, const World* world,
               const std::optional<RecoveredPast>& past = std::nullopt);

  // The first that the store retains.
  int64_t oldest_tick() const { return slot_ == nullptr ? 0 : slot_->oldest_tick.load(); }

  // Those of the recovered past, once.
  netplay::SeatNotes TakeSeatNotes() { return std::exchange(seats_, {}); }

  // Whether the world may make a frame.
  bool HasRoom(Instant now) const;
  // Why a change should be refused, if it should.
  absl::Status Trouble() const;

  // After each step, with the time that it took. A frame past kMaxFrameBytes is refused.
  absl::Status Record(const Frame& frame, const WorldState& after, Duration work);
  // After each Record, with PlayHost::TakeNote(wants_whole_note()). Recovery reads notes only from a
  // checkpoint on, so the first after each must be whole.
  void AddNote(std::string_view note);
  bool wants_whole_note() const { return wants_whole_note_; }
  // Of the state after the last frame, when it has been worked out for another reason.
  void NoteHash(uint64_t hash);
  // It is stored together with the frames since the last Publish.
  void AddReceipt(std::optional<Receipt> receipt);
  // Both are for all the frames so far. JournalWriter::Add says how they differ.
  void WhenDurable(OnDurable done);
  void AfterCommit(OnCommitted done);

  // Says that a client or a call can have seen the frames so far, and those up to the next Publish. Only
  // frames that nobody has seen can wait for an idle commit.
  void NoteSeen() { is_idle_ = false; }

  // Frees the copy for checkpoints, for a world that will make no more frames.
  void DropCopy();

  // Hands all that over. `world` is null if it has failed or is stopping.
  void Publish(const World* world);

 private:
  bool WantsHash(const WorldState& state) const;
  bool WantsCheckpoint(const WorldState& state) const;
  bool PutsOffCheckpoint(const WorldState& state) const;

  // Since the last hash, or the last checkpoint.
  struct Span {
    int64_t ticks = 0;
    Duration work{};
    size_t bytes = 0;
  };

  const JournalContext* context_ = nullptr;
  std::shared_ptr<JournalWriter::Line> line_;
  std::shared_ptr<Checkpointer::Slot> slot_;
  std::string frame_bytes_;
  JournalBatch batch_;
  std::vector<Receipt> receipts_;
  std::vector<OnDurable> waiters_;
  std::vector<OnCommitted> listeners_;
  Span unhashed_;
  Duration hash_work_{};
  Span uncheckpointed_;
  // Since the last Publish, only time has passed, and nobody has looked.
  bool is_idle_ = true;
  // The frames that were last handed over were idle ones.
  bool has_idle_frames_ = false;
  bool owes_checkpoint_ = false;
  bool wants_whole_note_ = true;
  netplay::SeatNotes seats_;
};

}  // namespace tactus
