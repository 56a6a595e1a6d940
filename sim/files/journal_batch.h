// A stretch of one world's journal. docs/durability.md gives the layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/bytes.h"
#include "sim/base/status.h"

namespace tactus {

struct JournalRecord {
  enum class Kind : uint8_t {
    kIdleRun,  // `value` frames that only advance time.
    kFrame,    // `bytes` is from WriteFrame.
    kHash,     // `value` is the hash of the state so far.
    kNote,     // `bytes` changes no state. A replay passes over it.
  };

  Kind kind = Kind::kNote;
  uint64_t value = 0;
  std::string_view bytes;

  uint64_t frame_count() const { return kind == Kind::kIdleRun ? value : kind == Kind::kFrame ? 1 : 0; }
};

// Frames that follow one another, and hashes between them. Frame N is the one after which
// WorldState::frame() is N.
class JournalBatch {
 public:
  // The most that the records of a batch can take.
  static constexpr size_t kMaxBytes = size_t{256} << 20;

  bool empty() const { return frame_count_ == 0; }
  int64_t first_frame() const { return last_frame_ - frame_count_ + 1; }
  int64_t last_frame() const { return last_frame_; }
  int64_t last_tick() const { return last_tick_; }
  // Encoded. JournalCursor reads them.
  std::string_view records() const { return records_; }

  // `bytes` is from WriteFrame; `frame` and `tick` are of the state after it. Unless the batch is empty,
  // `frame` must be the next.
  void AddFrame(std::string_view bytes, int64_t frame, int64_t tick);
  // Of the state after the last frame.
  void AddHash(uint64_t hash);
  // It belongs to the last frame.
  void AddNote(std::string_view bytes);
  bool IsFollowedBy(const JournalBatch& next) const {
    return empty() || next.first_frame() == last_frame_ + 1;
  }
  // It must follow, or be empty.
  void Append(const JournalBatch& next);
  // Keeps the memory.
  void Clear();

  // The bare form, for a container that has a checksum of its own.
  void Write(ByteWriter& out) const;
  // Marks `in` as bad unless it holds a whole batch whose records add up.
  static JournalBatch Read(ByteReader& in);

  // The form that stands alone: versioned, compressed and checksummed.
  std::string Seal() const;
  // Trusts nothing. Damage gives kDataLoss, and a newer format kFailedPrecondition.
  static Result<JournalBatch> Unseal(std::string_view sealed);

  friend bool operator==(const JournalBatch&, const JournalBatch&) = default;

 private:
  void Add(const JournalRecord& record);

  int64_t frame_count_ = 0;
  int64_t last_frame_ = 0;
  int64_t last_tick_ = 0;
  std::string records_;
  // The length of the run that ends the records, and the bytes that it takes; 0 if they end otherwise.
  uint64_t last_run_ = 0;
  size_t last_run_bytes_ = 0;
};

// Walks through a batch's records, and counts its frames. The batch must outlive it.
class JournalCursor {
 public:
  explicit JournalCursor(const JournalBatch& batch) : in_(batch.records()), frame_(batch.first_frame() - 1) {}

  // Empty at the end.
  std::optional<JournalRecord> Next();
  // The last frame of the records so far, which is the one that a hash or a note belongs to.
  int64_t frame() const { return frame_; }

 private:
  ByteReader in_;
  int64_t frame_;
};

}  // namespace tactus
