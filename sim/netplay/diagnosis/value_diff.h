// Values in lanes: as text, and field against field. Any lanes of the right length are safe.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/ecs/content.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {

// In quotes, with control characters escaped. Unlike Quote, it never shortens.
std::string TextToString(std::string_view text);

// Exact, and much as a scene file has it: `1.5`, `0.25s`, `red`, `"text"`, `none`, `{count: 2, rare: true}`.
// `content` names the prototypes.
std::string ValueToString(const Content& content, const TypeInfo& type, std::span<const Lane> lanes);

// The smallest part of a value that differs. A side's lanes are empty where its list has no such item.
struct FieldDifference {
  // As in "value.x", "[3].count" or "loot.size".
  std::string_view path;
  const TypeInfo& type;
  std::span<const Lane> left;
  std::span<const Lane> right;
};

// ValueToString for one side of a FieldDifference.
std::string SideToString(const Content& content, const TypeInfo& type, std::span<const Lane> lanes);

// Visits the differences of two records, or of two buffers' items, in order of declaration.
void DiffRecords(const RecordType& type, std::span<const Lane> left, std::span<const Lane> right,
                 FunctionRef<void(const FieldDifference&)> visit);

}  // namespace tactus
