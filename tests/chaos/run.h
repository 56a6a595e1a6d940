#pragma once

#include <cstdint>

namespace tactus::chaos {

// One run: a storm of faults, and then a calm in which all must converge. It takes over the process, which
// exits with 1 if a check fails.
void Run(uint64_t seed);

}  // namespace tactus::chaos
