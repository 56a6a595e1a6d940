#include "sim/systems/match.h"

#include "sim/systems/builtin_parts.h"
#include "sim/systems/move_input.h"

namespace tactus {

void internal::AddMatch(GameBuilder& game) {
  game.SetDefaultInput<MoveInput>();
  game.Add<MatchResult>();
}

}  // namespace tactus
