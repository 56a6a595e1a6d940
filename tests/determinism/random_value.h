#pragma once

#include "sim/netplay/random_play/random_value.h"

namespace tactus::determinism {
using tactus::RandomValue;
}  // namespace tactus::determinism
