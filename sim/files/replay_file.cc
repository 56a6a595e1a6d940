#include "sim/files/replay_file.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"
#include "sim/files/archive.h"

namespace tactus {
namespace {

// Readers pass over the kinds from kFirstOptional on.
enum BlockKind : uint8_t { kHeader = 1, kCheckpoint = 2, kFrames = 3, kEnd = 4, kFirstOptional = 128 };

constexpr size_t kWordBytes = 8;
// Batches are joined up to this size, so that they compress well.
constexpr size_t kBytesPerBatch = size_t{256} << 10;
// Memory grows by this much at a time, so that a length is believed only as far as the file goes.
constexpr uint64_t kReadBytes = uint64_t{1} << 20;

uint64_t MaxBlockBytes(uint8_t kind) {
  constexpr uint64_t kOverhead = 1 << 16;
  if (kind == kHeader || kind == kEnd) return kOverhead;
  return (kind == kCheckpoint ? kMaxImageBytes : JournalBatch::kMaxBytes) + kOverhead;
}

// Each covers the one before, so no block can be lost, repeated or moved.
uint64_t Checksum(uint64_t previous, std::string_view heading, std::string_view content) {
  Hasher hasher;
  hasher.Add(previous);
  hasher.AddBytes(heading);
  hasher.AddBytes(content);
  return hasher.Finish();
}

int64_t ReadCount(ByteReader& in) {
  return static_cast<int64_t>(in.AtMost(std::numeric_limits<int64_t>::max()));
}

Status Damaged(std::string_view how) { return DataLoss(Concat("the replay is damaged: ", how)); }

}  // namespace

ReplayWriter::ReplayWriter(const ReplayStart& start) : output_(kReplayMagic) {
  output_.push_back(kReplayFormat);
  std::string header;
  ByteWriter out(header);
  const CheckpointRecord& from = start.checkpoint.record;
  out.Text(start.rules.game);
  for (const int64_t count : {start.rules.game_version, start.rules.built_in_version, from.frame, from.tick,
                              start.planned_last_tick})
    out.Unsigned(count);
  out.Word(from.hash);
  AddBlock(kHeader, header);
  AddBlock(kCheckpoint, start.checkpoint.archive);
}

void ReplayWriter::Add(const JournalBatch& batch) {
  if (!pending_.IsFollowedBy(batch) || pending_.records().size() + batch.records().size() > kBytesPerBatch)
    Flush();
  pending_.Append(batch);
}

void ReplayWriter::Finish(const ReplayEnd& end) {
  Flush();
  std::string content;
  ByteWriter out(content);
  out.Unsigned(end.point.frame);
  out.Unsigned(end.point.tick);
  out.Unsigned(end.hash ? 1 : 0);
  if (end.hash) out.Word(*end.hash);
  AddBlock(kEnd, content);
}

void ReplayWriter::Flush() {
  if (!pending_.empty()) AddBlock(kFrames, pending_.Seal());
  pending_.Clear();
}

void ReplayWriter::AddBlock(uint8_t kind, std::string_view content) {
  std::string heading(1, static_cast<char>(kind));
  ByteWriter(heading).Word(content.size());
  checksum_ = Checksum(checksum_, heading, content);
  output_.append(heading).append(content);
  ByteWriter(output_).Word(checksum_);
}

ByteSource FromMemory(std::string_view bytes) {
  return [bytes](char* out, size_t size) mutable -> Result<size_t> {
    const size_t copied = bytes.copy(out, size);
    bytes.remove_prefix(copied);
    return copied;
  };
}

Result<ReplayStart> ReplayReader::ReadStart() {
  std::string magic(kReplayMagic.size() + 1, '\0');
  TACTUS_ASSIGN_OR_RETURN(const size_t size, file_(magic.data(), magic.size()));
  if (!magic.starts_with(kReplayMagic)) {
    return InvalidArgument(magic.starts_with(kArchiveMagic) ? "it is a save, not a replay"
                                                            : "it is not a replay");
  }
  if (size < magic.size()) return Damaged("it is cut short");
  const auto format = static_cast<uint8_t>(magic.back());
  if (format == 0) return Damaged("it has no format");
  if (format > kReplayFormat) {
    return FailedPrecondition(Concat("the replay has format ", format, ", and this build reads up to ",
                                     kReplayFormat, ": use a newer build"));
  }

  TACTUS_ASSIGN_OR_RETURN(const uint8_t first, ReadBlock());
  ReplayStart start;
  CheckpointRecord& from = start.checkpoint.record;
  ByteReader in(content_);
  start.rules.game = in.Text();
  for (int64_t* count : {&start.rules.game_version, &start.rules.built_in_version, &from.frame, &from.tick,
                         &start.planned_last_tick})
    *count = ReadCount(in);
  from.hash = in.Word();
  if (first != kHeader || !in.ok()) return Damaged("its header is not valid");

  TACTUS_ASSIGN_OR_RETURN(const uint8_t second, ReadBlock());
  if (second != kCheckpoint) return Damaged("it has no checkpoint");
  start.checkpoint.archive = std::exchange(content_, {});
  from.size_bytes = std::ssize(start.checkpoint.archive);
  return start;
}

Result<std::optional<JournalBatch>> ReplayReader::ReadBatch() {
  TACTUS_ASSIGN_OR_RETURN(const uint8_t kind, ReadBlock());
  if (kind == kFrames) {
    TACTUS_ASSIGN_OR_RETURN(JournalBatch batch, JournalBatch::Unseal(content_));
    return std::optional(std::move(batch));
  }
  ByteReader in(content_);
  end_.point.frame = ReadCount(in);
  end_.point.tick = ReadCount(in);
  if (in.AtMost(1) == 1) end_.hash = in.Word();
  if (kind != kEnd || !in.ok()) return Damaged("a block is out of place");
  char next = 0;
  TACTUS_ASSIGN_OR_RETURN(const size_t extra, file_(&next, 1));
  if (extra != 0) return Damaged("it goes on past its end");
  return std::nullopt;
}

Result<uint8_t> ReplayReader::ReadBlock() {
  std::string heading;
  std::string checksum;
  while (true) {
    TACTUS_RETURN_IF_ERROR(ReadExactly(1 + kWordBytes, heading));
    const auto kind = static_cast<uint8_t>(heading[0]);
    const uint64_t size = ByteReader(std::string_view(heading).substr(1)).Word();
    if (size > MaxBlockBytes(kind)) return Damaged("a block's size is not valid");
    TACTUS_RETURN_IF_ERROR(ReadExactly(size, content_));
    TACTUS_RETURN_IF_ERROR(ReadExactly(kWordBytes, checksum));
    checksum_ = Checksum(checksum_, heading, content_);
    if (ByteReader(checksum).Word() != checksum_) return Damaged("a checksum is wrong");
    if (kind < kFirstOptional) return kind;
  }
}

Status ReplayReader::ReadExactly(uint64_t size, std::string& bytes) {
  bytes.clear();
  while (bytes.size() < size) {
    const size_t start = bytes.size();
    const auto wanted = static_cast<size_t>(std::min(size - start, kReadBytes));
    bytes.resize(start + wanted);
    TACTUS_ASSIGN_OR_RETURN(const size_t read, file_(bytes.data() + start, wanted));
    if (read < wanted) return Damaged("it is cut short");
  }
  return {};
}

}  // namespace tactus
