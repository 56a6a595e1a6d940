#include "sim/systems/builtin_parts.h"
#include "sim/systems/character.h"

namespace tactus {

void internal::AddCharacters(GameBuilder& game) { game.Add<builtin::Character>(); }

}  // namespace tactus
