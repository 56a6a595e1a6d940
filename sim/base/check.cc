#include "sim/base/check.h"

#include <cstdio>
#include <cstdlib>

namespace tactus::internal {

void CheckFailed(const char* file, int line, std::string_view message) {
  std::fprintf(stderr, "%s:%d: check failed: %.*s\n", file, line, static_cast<int>(message.size()),
               message.data());
  std::abort();
}

}  // namespace tactus::internal
