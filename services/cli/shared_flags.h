// The flags that commands in several files take.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/flags/declare.h"
#include "absl/flags/flag.h"
#include "services/cli/command.h"

ABSL_DECLARE_FLAG(std::string, server);
ABSL_DECLARE_FLAG(std::optional<int64_t>, count);
ABSL_DECLARE_FLAG(std::optional<int64_t>, player);
ABSL_DECLARE_FLAG(std::string, area);
ABSL_DECLARE_FLAG(int64_t, ticks);

namespace tactus::cli {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7420";
inline constexpr int64_t kMaxThreads = 256;

inline constexpr Option kServerOption = {"server", "HOST:PORT"};
inline constexpr Option kSimdOption = {"simd", "on|off"};
inline constexpr Option kTicksOption = {.name = "ticks", .value = "N", .required = true};

bool WantsSimd();

// The HOST of HOST:PORT, or a usage error that names the flag.
absl::StatusOr<std::string_view> HostOf(std::string_view flag, std::string_view address);

}  // namespace tactus::cli
