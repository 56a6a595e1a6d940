// A world as it is stored: its image, compressed and checksummed. docs/operations.md gives the layout.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_state.h"

namespace tactus {

absl::StatusOr<std::string> Archive(const WorldState& state);

// Damage gives kDataLoss. A newer format, or a world that does not fit the game, gives kFailedPrecondition.
absl::StatusOr<WorldState> Unarchive(std::shared_ptr<const Game> game, std::string_view archive);

}  // namespace tactus
