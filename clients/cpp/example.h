#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace tactus {

// Walks player 1 east in the arena world "demo", and describes its fighter once it moves.
absl::StatusOr<std::string> WalkEast(const std::string& address);

}  // namespace tactus
