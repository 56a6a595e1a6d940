#include "tests/determinism/random_players.h"

#include "sim/ecs/world_view.h"
#include "tests/determinism/random_value.h"

namespace tactus::determinism {
namespace {

constexpr PlayerId kPlayers = 4;

// The mean number of frames until each happens.
constexpr uint64_t kFramesUntilJoin = 8;
constexpr uint64_t kFramesUntilLeave = 120;
constexpr uint64_t kFramesUntilNewInput = 5;
constexpr uint64_t kFramesUntilPausedFrame = 25;

}  // namespace

Frame RandomFrame(const WorldState& state, Random& random) {
  const RecordType* input_type = state.content().game().input_type();
  Frame frame = {.advance = random.Below(kFramesUntilPausedFrame) != 0};
  for (PlayerId player = 0; player < kPlayers; ++player) {
    bool seated = WorldView(state).HasSeat(player);
    if (random.Below(seated ? kFramesUntilLeave : kFramesUntilJoin) == 0) {
      frame.commands.push_back(seated ? Command{LeaveCommand{player}} : Command{JoinCommand{player}});
      seated = !seated;
    }
    if (seated && input_type != nullptr && random.Below(kFramesUntilNewInput) == 0)
      frame.inputs.push_back({player, RandomValue(*input_type, state, random)});
  }
  return frame;
}

}  // namespace tactus::determinism
