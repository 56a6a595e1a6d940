#pragma once

#include <cstddef>
#include <span>

#include "sim/systems/physics/contact.h"

namespace tactus::internal {

// Where two tiles, boxes or links of a chain meet, a body that slides over one can be in contact with the
// other's hidden side or corner, and would trip on it. Such a contact lies behind the surface that the body
// is on.
//
// This removes them from one body's contacts, keeps the order of the rest, and returns their number.
size_t RemoveSeams(std::span<SolverContact> contacts);

}  // namespace tactus::internal
