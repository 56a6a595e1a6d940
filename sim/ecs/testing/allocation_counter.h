#pragma once

#include <cstddef>

#include "sim/base/function_ref.h"

namespace tactus::test {

// How many times this thread allocates during `work`. Linking this replaces the global operator new.
size_t CountAllocations(FunctionRef<void()> work);

}  // namespace tactus::test
