#include "services/cli/read_credentials.h"

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "common/tls_identity.h"
#include "services/access/secret_file.h"
#include "services/base/status.h"
#include "services/cli/command.h"

namespace tactus::cli {
namespace {

absl::StatusOr<std::optional<TlsOptions>> ReadTls(const ConnectionFlags& flags) {
  const std::string& authorities = flags.tls_ca;
  const std::string& chain = flags.tls_client_cert;
  const std::string& key = flags.tls_client_key;
  if (chain.empty() != key.empty()) return UsageError("--tls-client-cert and --tls-client-key go together");
  TlsOptions tls{.server_name = flags.tls_server_name};
  if (!flags.tls && authorities.empty() && chain.empty() && tls.server_name.empty()) return std::nullopt;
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

absl::StatusOr<std::string> ReadToken(const std::string& file) {
  std::string token(absl::NullSafeStringView(std::getenv("TACTUS_TOKEN")));
  if (!file.empty()) {
    ASSIGN_OR_RETURN(token, ReadSecretFile(file));
  }
  absl::StripAsciiWhitespace(&token);
  return token;
}

absl::StatusOr<Credentials> ReadCredentials(const ConnectionFlags& flags) {
  Credentials credentials{.allow_plain_text_token = flags.insecure};
  ASSIGN_OR_RETURN(credentials.tls, ReadTls(flags));
  ASSIGN_OR_RETURN(credentials.token, ReadToken(flags.token_file));
  // Not a pipe, which can be read only once.
  if (std::error_code error; std::filesystem::is_regular_file(flags.token_file, error)) {
    credentials.token_source = [file = flags.token_file, first = credentials.token] {
      return ReadToken(file).value_or(first);
    };
  }
  return credentials;
}

}  // namespace tactus::cli
