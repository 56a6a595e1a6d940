#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Marks a stored field for ConvertField. A stored description has no options, so one is free to be the mark.
inline void AllowConversion(FieldInfo& stored) { stored.options.required = true; }
inline bool AllowsConversion(const FieldInfo& stored) { return stored.options.required; }

// An instruction as a game would write it: DropField("Health", "armor"). An empty argument is left open.
std::string InstructionText(std::string_view name, std::initializer_list<std::string_view> arguments);

// Turns the lanes of a type as it was stored into those of the type as it is now. Fields are matched
// by name, in any order, and new ones take their defaults. Enum values are matched by name, and an
// integer, a text or a list may have grown.
class LaneConverter {
 public:
  // Fails if some stored value would have no place. Unless `advice` is empty, the error ends with it and
  // the instruction that is missing. Both types must outlive the converter.
  static Result<LaneConverter> Create(const TypeInfo& stored, const TypeInfo& current,
                                      std::string_view advice);

  // Whether the lanes are the same on both sides.
  bool identical() const { return identical_; }
  // Converts one record. It fails only for a field that allows conversion.
  Status Convert(std::span<const Lane> stored, std::span<Lane> current) const;

 private:
  LaneConverter(const TypeInfo& stored, const TypeInfo& current, bool identical)
      : stored_(&stored), current_(&current), identical_(identical) {}

  const TypeInfo* stored_;
  const TypeInfo* current_;
  bool identical_;
};

}  // namespace tactus::internal
