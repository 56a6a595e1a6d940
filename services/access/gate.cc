#include "services/access/gate.h"

#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/address.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "services/access/token.h"
#include "services/base/status.h"

namespace tactus {
namespace {

// Long enough for a file to be rewritten. An edit that was meant to withdraw a key must not leave it valid.
constexpr absl::Duration kKeyFileGrace = absl::Minutes(1);

absl::Status CheckOptions(const AccessOptions& options) {
  if (options.tls_cert_file.empty() != options.tls_key_file.empty())
    return absl::InvalidArgumentError("--tls-cert and --tls-key go together");
  if (!options.tls_client_ca_file.empty() && options.tls_cert_file.empty())
    return absl::InvalidArgumentError("--tls-client-ca needs --tls-cert and --tls-key");
  if (!options.token_audience.empty() && options.token_keys_file.empty())
    return absl::InvalidArgumentError("--token-audience needs --token-keys");
  if (!options.token_issuer.empty() && options.token_keys_file.empty())
    return absl::InvalidArgumentError("--token-issuer needs --token-keys");
  return absl::OkStatus();
}

absl::StatusOr<std::string> Read(std::string_view flag, const std::string& path) {
  if (path.empty()) return "";
  return About(flag, ReadSecretFile(path));
}

// Logs each fault once, however long it lasts.
void Report(std::string_view what, const absl::StatusOr<bool>& changed, absl::Status& last_fault) {
  if (changed.value_or(false)) LOG(INFO) << "now using the new " << what;
  if (!changed.ok() && changed.status() != last_fault)
    LOG(WARNING) << "keeping the old " << what << ": " << changed.status().message();
  last_fault = changed.status();
}

}  // namespace

absl::StatusOr<std::unique_ptr<Gate>> Gate::Open(const AccessOptions& options) {
  RETURN_IF_ERROR(CheckOptions(options));
  std::unique_ptr<Gate> gate(new Gate(options));
  ASSIGN_OR_RETURN(const bool has_tls, gate->LoadTls());
  ASSIGN_OR_RETURN(const bool has_keys, gate->LoadKeys());
  if (!has_tls && !has_keys) return gate;
  gate->reloader_.emplace(options.recheck_interval,
                          [self = gate.get(), tls = absl::Status(), keys = absl::Status()]() mutable {
                            Report("TLS files", self->LoadTls(), tls);
                            Report("token keys", self->ReloadKeys(), keys);
                          });
  return gate;
}

absl::StatusOr<bool> Gate::LoadTls() {
  if (options_.tls_cert_file.empty()) return false;
  TlsIdentity identity;
  ASSIGN_OR_RETURN(identity.certificate_chain, Read("--tls-cert", options_.tls_cert_file));
  ASSIGN_OR_RETURN(identity.private_key, Read("--tls-key", options_.tls_key_file));
  ASSIGN_OR_RETURN(identity.client_authorities, Read("--tls-client-ca", options_.tls_client_ca_file));
  if (identity == tls()) return false;
  RETURN_IF_ERROR(CheckKeyPair({"--tls-cert " + options_.tls_cert_file, identity.certificate_chain},
                               {"--tls-key " + options_.tls_key_file, identity.private_key}));
  if (!options_.tls_client_ca_file.empty())
    RETURN_IF_ERROR(
        CheckCertificates({"--tls-client-ca " + options_.tls_client_ca_file, identity.client_authorities}));
  const std::lock_guard lock(mutex_);
  tls_ = std::move(identity);
  tls_is_new_ = true;
  return true;
}

absl::StatusOr<bool> Gate::LoadKeys() {
  ASSIGN_OR_RETURN(std::string text, Read("--token-keys", options_.token_keys_file));
  if (text == keys_text_) return false;
  const std::string file = "--token-keys " + options_.token_keys_file;
  ASSIGN_OR_RETURN(const KeySet set, About(file, ParseKeySet(text)));
  // At the start that is a mistake to report. Later it must still end the old keys.
  if (verifier() == nullptr && set.keys.empty() && !set.skipped.empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat(file, " has no key that can be used: ", absl::StrJoin(set.skipped, "; ")));
  }
  for (const std::string& reason : set.skipped) LOG(WARNING) << file << ": skipping " << reason;
  LOG_IF(WARNING, set.keys.empty()) << file << " has no key that can be used, so every token is refused";
  auto verifier = std::make_shared<const TokenVerifier>(
      set.keys, options_.token_audience.empty() ? std::string(kDefaultAudience) : options_.token_audience,
      options_.token_issuer);
  keys_text_ = std::move(text);
  const std::lock_guard lock(mutex_);
  verifier_ = std::move(verifier);
  return true;
}

absl::StatusOr<bool> Gate::ReloadKeys() {
  absl::StatusOr<bool> changed = LoadKeys();
  if (changed.ok()) keys_read_at_ = now();
  if (now() - keys_read_at_ < kKeyFileGrace || changed.ok()) return changed;
  if (keys_text_.empty()) return false;
  LOG(ERROR) << "every token is refused until the key file is mended: " << changed.status().message();
  keys_text_.clear();
  const std::lock_guard lock(mutex_);
  verifier_ = std::make_shared<const TokenVerifier>(std::span<const TokenKey>(), "");
  return false;
}

absl::Status Gate::CheckExposure(std::string_view flag, std::string_view address) const {
  if (IsLoopback(HostOfAddress(address).value_or(""))) {
    if (!options_.behind_tls_proxy || requires_tokens() || options_.insecure) return absl::OkStatus();
    return absl::FailedPreconditionError(
        "with --behind-tls-proxy, anyone who reaches the proxy is an admin. Give --token-keys; or --insecure "
        "to allow that");
  }
  std::string_view fault;
  std::string_view remedy;
  if (!requires_tokens() && options_.tls_client_ca_file.empty()) {
    fault = "anyone who reaches it is an admin";
    remedy = "--token-keys with --tls-cert and --tls-key";
  } else if (options_.tls_cert_file.empty() && !options_.behind_tls_proxy) {
    fault = "tokens reach it in plain text";
    remedy = "--tls-cert and --tls-key, or --behind-tls-proxy";
  } else {
    return absl::OkStatus();
  }
  const std::string danger = absl::StrCat(flag, " ", address, " is not a loopback address, and ", fault);
  if (!options_.insecure)
    return absl::FailedPreconditionError(
        absl::StrCat(danger, ". Give ", remedy, "; or --insecure to allow that"));
  LOG(WARNING) << danger;
  return absl::OkStatus();
}

std::optional<TlsIdentity> Gate::tls() const {
  const std::lock_guard lock(mutex_);
  return tls_;
}

std::optional<TlsIdentity> Gate::TakeNewTls() const {
  const std::lock_guard lock(mutex_);
  return std::exchange(tls_is_new_, false) ? tls_ : std::nullopt;
}

std::shared_ptr<const TokenVerifier> Gate::verifier() const {
  const std::lock_guard lock(mutex_);
  return verifier_;
}

absl::StatusOr<Caller> Gate::Authenticate(const AccessHeaders& headers) const {
  if (!requires_tokens()) {
    // Loopback or a client certificate vouches for the proxy, and not for those whom it lets in.
    if (headers.proxy_sign.empty() || options_.insecure) return Caller{{.role = Role::kAdmin}};
    return absl::PermissionDeniedError(absl::StrCat(
        "this request was forwarded by a proxy (it has ", headers.proxy_sign,
        "), and this server has no tokens, so the proxy's callers would all be admins. Start the server with "
        "--token-keys; or with --insecure if the proxy lets only admins in"));
  }
  if (headers.token.empty())
    return absl::UnauthenticatedError(
        "this server needs a token, as the header `authorization: Bearer TOKEN`");
  return verifier()->Verify(headers.token, now());
}

absl::Status Gate::Recheck(const Caller& caller) const {
  return requires_tokens() ? verifier()->Recheck(caller, now()) : absl::OkStatus();
}

}  // namespace tactus
