// Worlds in files.
#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_state.h"

namespace tactus::cli {

// Takes a world image or an archive. Every error names the file.
absl::StatusOr<WorldState> ReadSaveFile(const std::shared_ptr<const Game>& game, const std::string& path);

// Writes a world image.
absl::Status WriteSaveFile(const WorldState& state, const std::string& path);

}  // namespace tactus::cli
