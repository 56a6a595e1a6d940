#include "sim/systems/builtin_parts.h"

namespace tactus {

void internal::AddPrediction(GameBuilder& /*game*/) {}

}  // namespace tactus
