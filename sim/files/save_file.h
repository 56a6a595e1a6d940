// A world as the bytes of a save file, which are also those of a stored save and of a checkpoint.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/ecs/world_state.h"
#include "sim/files/archive.h"
#include "sim/guests/game_registry.h"

namespace tactus {

// The same file as `tactus run --save` writes.
Result<std::string> WriteSaveFile(const WorldState& state);

// Trusts nothing. Beside Unarchive's errors, a world that fits none of the games gives kFailedPrecondition.
Result<WorldState> ReadSaveFile(const GameRegistry& games, std::string_view bytes,
                                size_t max_image_bytes = kMaxImageBytes,
                                RulesChoice rules = RulesChoice::kNewest);

}  // namespace tactus
