// Frames as the host makes them. A client that guesses one right makes the very same.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/base/bytes.h"
#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/systems/play_settings.h"

namespace tactus::netplay {

struct ConfirmedFrame {
  Frame frame;
  // WorldState::Hash after it, if it is one of those that are checked.
  std::optional<uint64_t> hash;
};

// Frames that do not advance time are always checked, so at most PlaySettings::hash_interval lie between two.
inline bool IsChecked(const Frame& frame, const WorldState& after) {
  return !frame.advance || after.tick() % after.content().settings<PlaySettings>().hash_interval == 0;
}

void WriteConfirmedFrame(const Game& game, const Frame& frame, std::optional<uint64_t> hash,
                         std::string& out);
Result<ConfirmedFrame> ReadConfirmedFrame(const Game& game, ByteReader& in);

// Adds the input to the frame, unless the player has no seat in `before`, or it changes nothing there.
void AddInputIfNew(const WorldState& before, const PlayerInput& input, Frame& frame);
// As it stands in a frame.
Command FromPlayer(GameCommand command);

}  // namespace tactus::netplay
