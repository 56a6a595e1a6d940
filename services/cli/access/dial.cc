#include "services/cli/access/dial.h"

#include <cstdlib>
#include <filesystem>
#include <string_view>
#include <system_error>

#include "absl/strings/ascii.h"
#include "services/access/secret_file.h"
#include "services/access/tls_identity.h"
#include "services/base/status.h"
#include "services/cli/shared_flags.h"

namespace tactus::cli {
namespace {

absl::StatusOr<std::optional<TlsOptions>> ReadTls() {
  const std::string authorities = absl::GetFlag(FLAGS_tls_ca);
  const std::string chain = absl::GetFlag(FLAGS_tls_client_cert);
  const std::string key = absl::GetFlag(FLAGS_tls_client_key);
  if (chain.empty() != key.empty()) return UsageError("--tls-client-cert and --tls-client-key go together");
  TlsOptions tls{.server_name = absl::GetFlag(FLAGS_tls_server_name)};
  if (!absl::GetFlag(FLAGS_tls) && authorities.empty() && chain.empty() && tls.server_name.empty())
    return std::nullopt;
  if (!authorities.empty()) {
    ASSIGN_OR_RETURN(tls.authorities, ReadSecretFile(authorities));
    RETURN_IF_ERROR(CheckCertificates({"--tls-ca " + authorities, tls.authorities}));
  }
  if (!chain.empty()) {
    ASSIGN_OR_RETURN(tls.certificate_chain, ReadSecretFile(chain));
    ASSIGN_OR_RETURN(tls.private_key, ReadSecretFile(key));
    RETURN_IF_ERROR(CheckKeyPair({"--tls-client-cert " + chain, tls.certificate_chain},
                                 {"--tls-client-key " + key, tls.private_key}));
  }
  return tls;
}

}  // namespace

absl::StatusOr<std::string> ReadToken() {
  std::string token(absl::NullSafeStringView(std::getenv("TACTUS_TOKEN")));
  if (const std::string file = absl::GetFlag(FLAGS_token_file); !file.empty()) {
    ASSIGN_OR_RETURN(token, ReadSecretFile(file));
  }
  absl::StripAsciiWhitespace(&token);
  return token;
}

absl::StatusOr<Credentials> ReadCredentials() {
  Credentials credentials{.allow_plain_text_token = absl::GetFlag(FLAGS_insecure)};
  ASSIGN_OR_RETURN(credentials.tls, ReadTls());
  ASSIGN_OR_RETURN(credentials.token, ReadToken());
  // Not a pipe, which can be read only once.
  if (std::error_code error; std::filesystem::is_regular_file(absl::GetFlag(FLAGS_token_file), error))
    credentials.token_source = [first = credentials.token] { return ReadToken().value_or(first); };
  return credentials;
}

}  // namespace tactus::cli
