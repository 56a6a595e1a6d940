// The records that an image describes, brought up to the game's version by its Migrations.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/image/lane_converter.h"
#include "sim/ecs/migrations.h"

namespace tactus::internal {

Status DamagedImage(std::string_view what);
// The refusal of a sound image. Success stays success.
Status Unfit(const Status& cause);

struct StoredRecord {
  RecordRole role = RecordRole::kPart;
  // Its names are today's, and its lanes are the image's. A dropped field is left out.
  TypeInfo type;
  bool dropped = false;
  // A hook is called for whatever has it.
  bool hooked = false;
  // Both are set unless it is dropped.
  const RecordType* current = nullptr;
  std::optional<LaneConverter> converter;

  bool is_buffer() const { return role == RecordRole::kBuffer; }
  // One record, or a buffer's items, as the image has them.
  void ReadLanes(ByteReader& in, std::vector<Lane>& lanes) const;
  Status Convert(std::span<const Lane> stored, std::vector<Lane>& lanes) const;
};

struct StoredValue {
  const StoredRecord* record = nullptr;
  bool enabled = true;
  std::vector<Lane> lanes;
};

class StoredSchema {
 public:
  // `version` is the game's version that saved the image. The game must outlive the schema.
  StoredSchema(const Game& game, uint32_t version) : game_(game), version_(version) {}
  StoredSchema(const StoredSchema&) = delete;
  StoredSchema& operator=(const StoredSchema&) = delete;

  // Reads the list of records, and refuses one that has no place in the game.
  Status Read(ByteReader& in);
  // The record whose index comes next. Null if the reader has failed.
  const StoredRecord* ReadIndex(ByteReader& in) const;

  // All that one entity or prototype had, as it is to be now: converted, and changed by the hooks.
  Result<std::vector<RecordValue>> Migrate(std::span<const StoredValue> values, std::optional<Entity> id,
                                           std::string_view prototype) const;

  // Follows the cause of a refusal, and is followed by the instruction that is missing.
  std::string Advice() const;

 private:
  // A step with hooks, and each record as it was before that step; nothing for one that was dropped.
  struct HookedStep {
    uint32_t version;
    const MigrationStep* step;
    std::vector<std::optional<TypeInfo>> before;
  };

  Status Apply(uint32_t version, const MigrationStep& step);
  Status Match(StoredRecord& record) const;

  const Game& game_;
  const uint32_t version_;
  std::vector<StoredRecord> records_;
  std::vector<HookedStep> hooked_steps_;
};

}  // namespace tactus::internal
