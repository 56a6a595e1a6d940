#pragma once

#include <cstdint>
#include <string>

#include "services/cli/flags.h"

namespace tactus::cli {

inline constexpr int64_t kMaxThreads = 256;
inline constexpr char kSimdHelp[] = "Whether to use vector instructions; results are the same";

// The flags that `run` and `replay` share, which step a world with no server.
struct SteppingFlags {
  int32_t threads = 1;
  std::string simd = "on";
  std::string save;

  void Declare(FlagSet& flags) {
    flags.Add("--threads N", &threads, "Threads that share each tick; results are the same")
        .InRange(1, kMaxThreads);
    flags.Add("--simd on|off", &simd, kSimdHelp);
    flags.Add("--save FILE", &save, "Write the world after the last tick, for `diff` and `save import`");
  }
};

}  // namespace tactus::cli
