#include "services/cli/shared_flags.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "sim/base/text.h"

ABSL_FLAG(std::string, server, std::string(tactus::cli::kDefaultAddress), "The server to call");
ABSL_FLAG(std::string, token_file, "", "The file with the token; otherwise it is TACTUS_TOKEN");
ABSL_FLAG(bool, tls, false, "Use TLS, as every other --tls flag implies");
ABSL_FLAG(std::string, tls_ca, "", "Trust these authorities, in place of the system's");
ABSL_FLAG(std::string, tls_server_name, "",
          "The name that the server's certificate must have; otherwise its host");
ABSL_FLAG(std::string, tls_client_cert, "", "Show the server this certificate chain");
ABSL_FLAG(std::string, tls_client_key, "", "The private key of that certificate");
ABSL_FLAG(bool, insecure, false, "Send the token in plain text even to another machine");
ABSL_FLAG(std::string, simd, "on", "Whether to use vector instructions; results are the same");
ABSL_FLAG(std::optional<int64_t>, count, std::nullopt, "How many");
ABSL_FLAG(std::optional<int64_t>, player, std::nullopt, "The player's number");
ABSL_FLAG(std::string, area, "", "Only those in this box: X,Y[,Z]:X,Y[,Z]");
ABSL_FLAG(int64_t, ticks, 0, "How many ticks to run");

namespace tactus::cli {

bool WantsSimd() { return absl::GetFlag(FLAGS_simd) == "on"; }

absl::StatusOr<std::string_view> HostOf(std::string_view flag, std::string_view address) {
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || colon == 0 || !absl::SimpleAtoi(address.substr(colon + 1), &port) ||
      port > UINT16_MAX) {
    return UsageError(absl::StrCat(flag, " takes HOST:PORT, not ", Quote(address)));
  }
  return address.substr(0, colon);
}

}  // namespace tactus::cli
