#include "sim/systems/builtins.h"

namespace tactus {

// The stock command has the built-in components and systems, and no others.
void DefineGame(GameBuilder& /*game*/) {}

}  // namespace tactus
