// A frame as portable bytes, for input clients, the journal and replays. docs/formats.md gives the layout.
#pragma once

#include <string>
#include <string_view>

#include "sim/base/bytes.h"
#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/game.h"

namespace tactus {

// The bytes of a frame that only advances time.
inline constexpr std::string_view kIdleFrame{"\0", 1};

// Appends the frame. Unused list items take no bytes.
void WriteFrame(const Game& game, const Frame& frame, std::string& out);

// Reads one frame, and trusts nothing. Damaged bytes give kDataLoss. A record that the game lacks, or that
// has other fields there, gives kFailedPrecondition. Values are checked when the frame is applied.
//
// `rules_version` is that of the world that had the frame. Fields that were added later take their defaults.
Result<Frame> ReadFrame(const Game& game, ByteReader& in, uint32_t rules_version = kRulesVersion);

}  // namespace tactus
