#pragma once

#include <string_view>

namespace tactus::internal {

[[noreturn]] void CheckFailed(const char* file, int line, std::string_view message);

}  // namespace tactus::internal

// Aborts the process, in every build. It guards our own invariants only: what input or a game can
// cause is a Status, or stops that one world.
#define TACTUS_CHECK(condition, message)                            \
  do {                                                              \
    if (!(condition)) [[unlikely]]                                  \
      ::tactus::internal::CheckFailed(__FILE__, __LINE__, message); \
  } while (false)
