// The description of a type, as a world image holds it.
#pragma once

#include "sim/base/bytes.h"
#include "sim/ecs/schema/type_info.h"

namespace tactus::internal {

// Kinds, sizes and names only: defaults and limits belong to the game that reads the image.
void WriteType(const TypeInfo& type, ByteWriter& out);
// Fails the reader if the description is malformed or too large.
TypeInfo ReadType(ByteReader& in);

}  // namespace tactus::internal
