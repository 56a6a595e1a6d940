// Whole columns of a drawn world. An entity that lacks the component gives its default.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "clients/c/core/field_path.h"
#include "sim/ecs/storage/table.h"
#include "sim/netplay/client/drawn_world.h"

namespace tactus::capi {

using Tables = std::span<const internal::Table* const>;

size_t RowCount(Tables tables);

// Each fills in all that the tables have, for which `out` must have room.
void ReadEntities(Tables tables, uint64_t* out);
void ReadLanes(const netplay::DrawnWorld& world, Tables tables, const RecordType& type, Lane* out);
// The field must have a width. `Number` is float or double.
template <class Number>
void ReadNumbers(const netplay::DrawnWorld& world, Tables tables, const FieldPath& field,
                 std::vector<Lane>& scratch, Number* out);

}  // namespace tactus::capi
