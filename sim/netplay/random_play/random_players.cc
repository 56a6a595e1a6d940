#include "sim/netplay/random_play/random_players.h"

#include <algorithm>
#include <optional>

#include "sim/ecs/world_view.h"
#include "sim/netplay/random_play/random_value.h"

namespace tactus {
namespace {

// The mean number of frames until each happens.
constexpr uint64_t kFramesUntilJoin = 8;
constexpr uint64_t kFramesUntilLeave = 120;
constexpr uint64_t kFramesUntilNewInput = 5;
constexpr uint64_t kFramesUntilPausedFrame = 25;
constexpr uint64_t kFramesUntilCommand = 12;

// Half of the time in a team, which is 0 for an even player and 1 for an odd one.
JoinCommand RandomJoin(PlayerId player, Random& random) {
  return {player, random.Below(2) == 0 ? std::optional<TeamId>(player % 2) : std::nullopt};
}

void MaybeSendCommands(PlayerId player, const WorldState& state, Random& random, Frame& frame) {
  for (const RecordType* type : state.content().game().types()) {
    if (type->options.role == RecordRole::kCommand && random.Below(kFramesUntilCommand) == 0)
      frame.commands.push_back({GameCommand{player, {type, RandomValue(*type, state, random, player)}}});
  }
}

}  // namespace

Frame RandomFrame(const WorldState& state, Random& random, const RandomPlayers& players) {
  const RecordType* input_type = state.content().game().input_type();
  Frame frame = {.advance = random.Below(kFramesUntilPausedFrame) != 0};
  const int32_t count = std::min(players.count, state.content().seat_limits().max_players);
  for (PlayerId player = 0; player < count; ++player) {
    bool seated = WorldView(state).HasSeat(player);
    if (random.Below(seated ? kFramesUntilLeave : kFramesUntilJoin) == 0) {
      frame.commands.push_back(seated ? Command{LeaveCommand{player}} : Command{RandomJoin(player, random)});
      seated = !seated;
    }
    if (seated && input_type != nullptr && random.Below(kFramesUntilNewInput) == 0)
      frame.inputs.push_back({player, RandomValue(*input_type, state, random, player)});
    if (seated && players.send_commands) MaybeSendCommands(player, state, random, frame);
  }
  return frame;
}

}  // namespace tactus
