#pragma once

#include <memory>

#include "tests/bench/load/subject.h"

namespace tactus::bench {

// Colyseus, with the rooms of colyseus_rooms.mjs. It is installed when it is first needed.
std::unique_ptr<Subject> StartColyseus(MatchSize size);

}  // namespace tactus::bench
