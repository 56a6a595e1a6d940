// The flags that commands in several files take.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/flags/declare.h"
#include "absl/flags/flag.h"
#include "services/cli/command.h"

ABSL_DECLARE_FLAG(std::string, server);
ABSL_DECLARE_FLAG(bool, tls);
ABSL_DECLARE_FLAG(std::string, tls_ca);
ABSL_DECLARE_FLAG(std::string, tls_client_cert);
ABSL_DECLARE_FLAG(std::string, tls_client_key);
ABSL_DECLARE_FLAG(std::string, tls_server_name);
ABSL_DECLARE_FLAG(std::string, token_file);
ABSL_DECLARE_FLAG(bool, insecure);
ABSL_DECLARE_FLAG(std::optional<int64_t>, count);
ABSL_DECLARE_FLAG(std::optional<int64_t>, player);
ABSL_DECLARE_FLAG(std::string, area);
ABSL_DECLARE_FLAG(int64_t, ticks);

namespace tactus::cli {

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7420";
inline constexpr int64_t kMaxThreads = 256;

inline constexpr Option kServerOption = {"server", "HOST:PORT"};
// Every command that takes --server takes these too.
inline constexpr auto kDialOptions = std::to_array<Option>({{"token-file", "FILE"},
                                                            {"tls"},
                                                            {"tls-ca", "FILE"},
                                                            {"tls-server-name", "NAME"},
                                                            {"tls-client-cert", "FILE"},
                                                            {"tls-client-key", "FILE"},
                                                            {"insecure"}});
inline constexpr Option kSimdOption = {"simd", "on|off"};
inline constexpr Option kTicksOption = {.name = "ticks", .value = "N", .required = true};

bool WantsSimd();

// The HOST of HOST:PORT, or a usage error that names the flag.
absl::StatusOr<std::string_view> HostOf(std::string_view flag, std::string_view address);

}  // namespace tactus::cli
