#include "sim/files/replayer.h"

#include "sim/base/text.h"
#include "sim/ecs/frame_codec.h"

namespace tactus {
namespace {

std::string HashDigits(uint64_t hash) {
  std::string text;
  for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[hash >> shift & 15];
  return text;
}

}  // namespace

Status CheckRecordedHash(const WorldState& state, uint64_t recorded, std::string_view source) {
  const uint64_t hash = state.Hash();
  if (hash == recorded) return {};
  return DataLoss(Concat("at tick ", state.tick(), " the replay has the hash ", HashDigits(hash), ", but ",
                         source, " ", HashDigits(recorded),
                         ": the game is not deterministic, or it changed and kept its version"));
}

Status Replayer::Play(const JournalBatch& batch) {
  if (batch.empty()) return {};
  JournalCursor cursor(batch);
  return Play(cursor);
}

Status Replayer::Play(JournalCursor& cursor) {
  if (stopped_) return {};
  if (cursor.frame() > frame())
    return DataLoss(Concat("the journal lacks frames ", frame() + 1, " to ", cursor.frame()));
  for (JournalCursor ahead = cursor; const auto record = ahead.Next(); cursor = ahead) {
    TACTUS_RETURN_IF_ERROR(PlayRecord(*record, ahead.frame()));
    if (stopped_) break;
  }
  return {};
}

Status Replayer::PlayRecord(const JournalRecord& record, int64_t reached) {
  if (record.kind == JournalRecord::Kind::kIdleRun) {
    const Frame idle;
    while (frame() < reached && !stopped_) TACTUS_RETURN_IF_ERROR(Step(idle));
  } else if (record.kind == JournalRecord::Kind::kFrame && frame() < reached) {
    return PlayEncoded(record.bytes);
  } else if (record.kind == JournalRecord::Kind::kHash && frame() == reached) {
    ++hashes_checked_;
    return CheckRecordedHash(world_.state(), record.value, "the journal has");
  }
  return {};
}

Status Replayer::PlayEncoded(std::string_view bytes) {
  ByteReader in(bytes);
  const Result<Frame> next = ReadFrame(world_.state().content().game(), in, world_.state().rules_version());
  if (!next.ok()) return next.status().Within(Concat("frame ", frame() + 1));
  if (!in.rest().empty()) return DataLoss(Concat("frame ", frame() + 1, " is damaged"));
  return Step(*next);
}

Status Replayer::Step(const Frame& next) {
  stopped_ = next.advance && world_.state().tick() >= options_.last_tick;
  if (stopped_) return {};
  const int64_t number = frame() + 1;
  if (const Status status = world_.Step(next); !status.ok())
    return DataLoss(Concat("frame ", number, " fails, as it did not before: ", status.message()));
  return options_.after_frame ? options_.after_frame(world_) : Status();
}

}  // namespace tactus
