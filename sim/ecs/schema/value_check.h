// The one check for values from outside: files, API calls and players' inputs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sim/base/function_ref.h"
#include "sim/base/status.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus {

// What a value is checked against, besides its own type.
struct ValueRules {
  // With 2, a Vec3's z must be 0.
  int dimensions = 3;
  FunctionRef<bool(std::string_view kind, uint64_t id_hash)> prototype_exists;
};

// Checks one field's own lanes against its type, its limits and the rules. The error gives the
// cause alone, as in "must be at most 8, not 9"; a cause inside a list or a record has its path first.
Status CheckField(const FieldInfo& field, std::span<const Lane> lanes, const ValueRules& rules);

// Checks the chosen fields of a record, or every item of a buffer. The error names the record and field.
Status CheckRecord(const RecordType& type, std::span<const Lane> lanes, const ValueRules& rules,
                   uint64_t fields = Patch::kAllFields);

// The most items in one buffer.
inline constexpr size_t kMaxBufferItems = 65'536;

}  // namespace tactus
