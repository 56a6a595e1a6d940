// A world as a checkpoint, a save or a save file: its image, compressed and checksummed. docs/formats.md
// gives the layout.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_state.h"

namespace tactus {

inline constexpr std::string_view kArchiveMagic = "TACTUSZ";
inline constexpr size_t kMaxImageBytes = size_t{2} << 30;

absl::StatusOr<std::string> Archive(const WorldState& state);

// Checks the checksum and the format, which needs no game.
absl::Status CheckArchive(std::string_view archive);

// Damage gives kDataLoss. A newer format, or a world that does not fit the game, gives kFailedPrecondition.
// An image past the limit gives kResourceExhausted, before any of it is decompressed.
absl::StatusOr<WorldState> Unarchive(const std::shared_ptr<const Game>& game, std::string_view archive,
                                     size_t max_image_bytes = kMaxImageBytes,
                                     RulesChoice rules = RulesChoice::kNewest);

}  // namespace tactus
