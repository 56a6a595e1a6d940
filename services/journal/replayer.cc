#include "services/journal/replayer.h"

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "sim/ecs/frame_codec.h"

namespace tactus {

absl::Status Replayer::Play(const JournalBatch& batch) {
  if (stopped_ || batch.empty()) return absl::OkStatus();
  if (batch.first_frame() > frame() + 1) {
    return absl::DataLossError(
        absl::StrCat("the journal lacks frames ", frame() + 1, " to ", batch.first_frame() - 1));
  }
  const Frame idle;
  for (JournalCursor cursor(batch); const auto record = cursor.Next();) {
    if (stopped_) break;
    const int64_t reached = cursor.frame();
    if (record->kind == JournalRecord::Kind::kIdleRun) {
      while (frame() < reached && !stopped_) RETURN_IF_ERROR(Step(idle));
    } else if (record->kind == JournalRecord::Kind::kFrame) {
      if (frame() < reached) RETURN_IF_ERROR(PlayEncoded(record->bytes));
    } else if (record->kind == JournalRecord::Kind::kHash) {
      if (frame() == reached) RETURN_IF_ERROR(CheckHash(record->value));
    }
  }
  return absl::OkStatus();
}

absl::Status Replayer::PlayEncoded(std::string_view bytes) {
  ByteReader in(bytes);
  const Result<Frame> next = ReadFrame(world_.state().content().game(), in, world_.state().rules_version());
  if (!next.ok()) return About(absl::StrCat("frame ", frame() + 1), ToAbsl(next.status()));
  if (!in.rest().empty()) return absl::DataLossError(absl::StrCat("frame ", frame() + 1, " is damaged"));
  return Step(*next);
}

absl::Status Replayer::Step(const Frame& next) {
  stopped_ = next.advance && world_.state().tick() >= options_.last_tick;
  if (stopped_) return absl::OkStatus();
  const int64_t number = frame() + 1;
  if (const Status status = world_.Step(next); !status.ok())
    return absl::DataLossError(
        absl::StrCat("frame ", number, " fails, as it did not before: ", status.message()));
  return options_.after_frame ? options_.after_frame(world_) : absl::OkStatus();
}

absl::Status Replayer::CheckHash(uint64_t recorded) {
  ++hashes_checked_;
  const uint64_t hash = world_.state().Hash();
  if (hash == recorded) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "at tick ", world_.state().tick(), " the replay has the hash ", absl::Hex(hash, absl::kZeroPad16),
      ", but the journal has ", absl::Hex(recorded, absl::kZeroPad16),
      ": the game is not deterministic, or it changed and kept its version"));
}

}  // namespace tactus
