#include "services/cli/access/access_flags.h"

#include "services/cli/shared_flags.h"

ABSL_FLAG(std::string, tls_cert, "", "Serve TLS with this PEM certificate chain");
ABSL_FLAG(std::string, tls_key, "", "The PEM private key of that certificate");
ABSL_FLAG(std::string, tls_client_ca, "", "Take only clients with a certificate from these authorities");
ABSL_FLAG(std::string, token_keys, "", "Require tokens that are signed with one of these keys");
ABSL_FLAG(std::string, token_audience, "", "The audience of tokens, if it is not \"tactus\"");
ABSL_FLAG(std::string, token_issuer, "", "The issuer that tokens must name as their \"iss\"");
ABSL_FLAG(bool, behind_tls_proxy, false, "Take tokens in plain text on any address, since a proxy does TLS");

namespace tactus::cli {

std::vector<Option> AccessFlags() {
  return {{"tls-cert", "FILE"},
          {"tls-key", "FILE"},
          {"tls-client-ca", "FILE"},
          {"token-keys", "FILE"},
          {"token-audience", "TEXT"},
          {"token-issuer", "TEXT"},
          {"behind-tls-proxy"},
          {.name = "insecure",
           .help = "Serve on any address and through any proxy, even without access control"}};
}

absl::StatusOr<AccessOptions> ReadAccessFlags() {
  return AccessOptions{.tls_cert_file = absl::GetFlag(FLAGS_tls_cert),
                       .tls_key_file = absl::GetFlag(FLAGS_tls_key),
                       .tls_client_ca_file = absl::GetFlag(FLAGS_tls_client_ca),
                       .token_keys_file = absl::GetFlag(FLAGS_token_keys),
                       .token_audience = absl::GetFlag(FLAGS_token_audience),
                       .token_issuer = absl::GetFlag(FLAGS_token_issuer),
                       .behind_tls_proxy = absl::GetFlag(FLAGS_behind_tls_proxy),
                       .insecure = absl::GetFlag(FLAGS_insecure)};
}

}  // namespace tactus::cli
