// The part of a world image that describes its records, and the matching of those to a game's.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/status.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Kinds, sizes and names only: defaults and limits belong to the game that reads the image.
void WriteType(const TypeInfo& type, ByteWriter& out);
// Fails the reader if the description is malformed or too large.
TypeInfo ReadType(ByteReader& in);

// Turns the lanes of a type as it was stored into those of the type as it is now. Fields are matched
// by name, in any order, and new ones take their defaults. Enum values are matched by name, and an
// integer, a text or a list may have grown.
class LaneConverter {
 public:
  // Fails if some stored value would have no place. Both types must outlive the converter.
  static Result<LaneConverter> Create(const TypeInfo& stored, const TypeInfo& current);

  // Converts one record.
  void Convert(std::span<const Lane> stored, std::span<Lane> current) const;

 private:
  LaneConverter(const TypeInfo& stored, const TypeInfo& current) : stored_(&stored), current_(&current) {}

  const TypeInfo* stored_;
  const TypeInfo* current_;
  bool identical_ = false;
};

}  // namespace tactus::internal
