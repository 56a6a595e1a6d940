// A replay as a file: a checkpoint, then frames with hashes among them. docs/formats.md gives the layout.
// Neither end needs a game, or holds more than a block at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sim/base/status.h"
#include "sim/files/checkpoint.h"
#include "sim/files/journal_batch.h"

namespace tactus {

inline constexpr std::string_view kReplayMagic = "TACTUSRP";
inline constexpr uint8_t kReplayFormat = 1;

struct ReplayStart {
  // Only these can replay it.
  Rules rules;
  Checkpoint checkpoint;
  // Where the writer expected it to end, for showing progress; 0 if it did not know.
  int64_t planned_last_tick = 0;
};

struct ReplayEnd {
  HistoryPoint point;
  // Of the last state. A world that has failed has none.
  std::optional<uint64_t> hash;
};

class ReplayWriter {
 public:
  explicit ReplayWriter(const ReplayStart& start);

  // In order. A batch can begin with frames that came before.
  void Add(const JournalBatch& batch);
  // The last batch must end there. Nothing can be added afterwards.
  void Finish(const ReplayEnd& end);

  // The bytes of the file that are ready. The caller removes those that it has passed on.
  std::string& output() { return output_; }

 private:
  void Flush();
  void AddBlock(uint8_t kind, std::string_view content);

  std::string output_;
  uint64_t checksum_ = 0;
  JournalBatch pending_;
};

// Copies a file's next `size` bytes to `out`, and gives their number, which is less only at its end.
using ByteSource = std::function<Result<size_t>(char* out, size_t size)>;

// The bytes must outlive it.
ByteSource FromMemory(std::string_view bytes);

// Trusts nothing. Another kind of file gives kInvalidArgument, damage gives kDataLoss, and a newer format
// gives kFailedPrecondition.
class ReplayReader {
 public:
  explicit ReplayReader(ByteSource file) : file_(std::move(file)) {}

  // Call it once, first.
  Result<ReplayStart> ReadStart();
  // Nothing after the last one, and then end() is set.
  Result<std::optional<JournalBatch>> ReadBatch();
  // The batch that was just read, as JournalBatch::Unseal takes it.
  std::string_view sealed_batch() const { return content_; }
  const ReplayEnd& end() const { return end_; }

 private:
  // Gives the kind of the next block that this format knows, whose content is then in `content_`.
  Result<uint8_t> ReadBlock();
  Status ReadExactly(uint64_t size, std::string& bytes);

  ByteSource file_;
  uint64_t checksum_ = 0;
  std::string content_;
  ReplayEnd end_;
};

}  // namespace tactus
