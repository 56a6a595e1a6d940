#include "sim/files/journal_batch.h"

#include "sim/base/check.h"
#include "sim/ecs/frame_codec.h"
#include "sim/files/envelope.h"

namespace tactus {
namespace {

using Kind = JournalRecord::Kind;

// A record starts with a varint: its kind, and above that a count of frames or of bytes.
constexpr int kKindBits = 2;
// Far more than any world reaches, and safe to add.
constexpr uint64_t kMaxFrame = uint64_t{1} << 60;
constexpr size_t kMaxHeaderBytes = 64;

// Empty at the end of `in`, or once it is bad.
std::optional<JournalRecord> ReadJournalRecord(ByteReader& in) {
  if (in.rest().empty()) return std::nullopt;
  const uint64_t tag = in.Unsigned();
  JournalRecord record{.kind = static_cast<Kind>(tag % (1 << kKindBits)), .value = tag >> kKindBits};
  if (record.kind == Kind::kIdleRun) {
    if (record.value == 0) in.Fail();
  } else if (record.kind == Kind::kHash) {
    record.value = record.value == 0 ? in.Word() : in.Fail();
  } else {
    record.bytes = in.Raw(static_cast<size_t>(record.value <= in.rest().size() ? record.value : in.Fail()));
  }
  return in.ok() ? std::optional(record) : std::nullopt;
}

}  // namespace

std::optional<JournalRecord> JournalCursor::Next() {
  const std::optional<JournalRecord> record = ReadJournalRecord(in_);
  if (record) frame_ += static_cast<int64_t>(record->frame_count());
  return record;
}

void JournalBatch::Add(const JournalRecord& record) {
  ByteWriter out(records_);
  const auto put_tag = [&](uint64_t count) {
    out.Unsigned(count << kKindBits | static_cast<uint64_t>(record.kind));
  };
  frame_count_ += static_cast<int64_t>(record.frame_count());
  if (record.kind == Kind::kIdleRun) {
    const size_t start = records_.size() - last_run_bytes_;
    records_.resize(start);
    put_tag(last_run_ += record.value);
    last_run_bytes_ = records_.size() - start;
    return;
  }
  last_run_ = last_run_bytes_ = 0;
  put_tag(record.bytes.size());
  record.kind == Kind::kHash ? out.Word(record.value) : out.Raw(record.bytes);
}

void JournalBatch::AddFrame(std::string_view bytes, int64_t frame, int64_t tick) {
  TACTUS_CHECK(empty() || frame == last_frame_ + 1, "a batch's frames follow one another");
  Add(bytes == kIdleFrame ? JournalRecord{Kind::kIdleRun, 1}
                          : JournalRecord{.kind = Kind::kFrame, .bytes = bytes});
  last_frame_ = frame;
  last_tick_ = tick;
}

void JournalBatch::AddHash(uint64_t hash) {
  TACTUS_CHECK(!empty(), "it belongs to a frame");
  Add({Kind::kHash, hash});
}

void JournalBatch::AddNote(std::string_view bytes) {
  TACTUS_CHECK(!empty(), "it belongs to a frame");
  Add({.kind = Kind::kNote, .bytes = bytes});
}

void JournalBatch::Append(const JournalBatch& next) {
  if (next.empty()) return;
  TACTUS_CHECK(IsFollowedBy(next), "a batch's frames follow one another");
  const int64_t frame_count = frame_count_ + next.frame_count_;
  // Only the first record can join a run.
  ByteReader in(next.records_);
  Add(*ReadJournalRecord(in));
  if (!in.rest().empty()) {
    records_.append(in.rest());
    last_run_ = next.last_run_;
    last_run_bytes_ = next.last_run_bytes_;
  }
  frame_count_ = frame_count;
  last_frame_ = next.last_frame_;
  last_tick_ = next.last_tick_;
}

void JournalBatch::Clear() {
  frame_count_ = last_frame_ = last_tick_ = 0;
  last_run_ = last_run_bytes_ = 0;
  records_.clear();
}

void JournalBatch::Write(ByteWriter& out) const {
  out.Unsigned(last_frame_);
  out.Unsigned(frame_count_);
  out.Signed(last_tick_);
  out.Text(records_);
}

JournalBatch JournalBatch::Read(ByteReader& in) {
  JournalBatch batch;
  batch.last_frame_ = static_cast<int64_t>(in.AtMost(kMaxFrame));
  batch.frame_count_ = static_cast<int64_t>(in.AtMost(batch.last_frame_));
  batch.last_tick_ = in.Signed();
  batch.records_ = in.Text();
  ByteReader records(batch.records_);
  uint64_t frames_left = batch.frame_count_;
  for (size_t before = records.rest().size(); const auto record = ReadJournalRecord(records);
       before = records.rest().size()) {
    frames_left = record->frame_count() <= frames_left ? frames_left - record->frame_count() : records.Fail();
    const bool is_run = record->kind == Kind::kIdleRun;
    batch.last_run_ = is_run ? record->value : 0;
    batch.last_run_bytes_ = is_run ? before - records.rest().size() : 0;
  }
  if (!records.ok() || frames_left != 0 || batch.empty()) in.Fail();
  return in.ok() ? batch : JournalBatch();
}

std::string JournalBatch::Seal() const {
  std::string bare;
  ByteWriter out(bare);
  Write(out);
  return WrapInEnvelope(bare, /*compress=*/true);
}

Result<JournalBatch> JournalBatch::Unseal(std::string_view sealed) {
  TACTUS_ASSIGN_OR_RETURN(const std::string bare, OpenEnvelope(sealed, kMaxBytes + kMaxHeaderBytes));
  ByteReader in(bare);
  JournalBatch batch = Read(in);
  if (!in.ok() || !in.rest().empty())
    return DataLoss("the journal is damaged: a batch's records do not add up");
  return batch;
}

}  // namespace tactus
