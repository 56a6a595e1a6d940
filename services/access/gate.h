#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/tls_identity.h"
#include "services/access/access_headers.h"
#include "services/access/caller.h"
#include "services/access/ticker.h"

namespace tactus {

class TokenVerifier;

// As the flags of `tactus serve` in docs/security.md. An empty path is a file that is not given.
struct AccessOptions {
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string tls_client_ca_file;
  std::string token_keys_file;
  // Empty for kDefaultAudience.
  std::string token_audience;
  // Empty for any.
  std::string token_issuer;
  bool behind_tls_proxy = false;
  bool insecure = false;
  // How often the files are read again, and the tokens of open streams are checked again.
  absl::Duration recheck_interval = absl::Seconds(1);
  // What tokens expire by. Any thread may call it.
  std::function<absl::Time()> clock = absl::Now;
};

// Decides who may reach a server, and says who a caller is. It follows changes to its files, and keeps what
// it has while they are unusable. A key set is usable even if none of its keys is, and a key
// file that stays unusable for a minute ends the old keys. Safe from any thread.
class Gate {
 public:
  static absl::StatusOr<std::unique_ptr<Gate>> Open(const AccessOptions& options);

  // Whether the API may be served at this HOST:PORT. `flag` names it in the error.
  absl::Status CheckExposure(std::string_view flag, std::string_view address) const;

  // Empty for plain text.
  std::optional<TlsIdentity> tls() const;
  // Gives each identity once. It is for gRPC's listener, which has nowhere to keep the last one.
  std::optional<TlsIdentity> TakeNewTls() const;

  bool requires_tokens() const { return !options_.token_keys_file.empty(); }
  // A missing or bad token gives kUnauthenticated. If it requires none, everyone is an admin, but a request
  // that a proxy has forwarded gives kPermissionDenied unless the server is `insecure`.
  absl::StatusOr<Caller> Authenticate(const AccessHeaders& headers) const;
  // Whether a caller's token has expired since, or its key has been withdrawn.
  absl::Status Recheck(const Caller& caller) const;

  absl::Duration recheck_interval() const { return options_.recheck_interval; }
  absl::Time now() const { return options_.clock(); }

 private:
  explicit Gate(AccessOptions options) : options_(std::move(options)) {}

  // Each gives whether anything has changed.
  absl::StatusOr<bool> LoadTls();
  absl::StatusOr<bool> LoadKeys();
  // As LoadKeys, for a server that is running.
  absl::StatusOr<bool> ReloadKeys();
  std::shared_ptr<const TokenVerifier> verifier() const;

  const AccessOptions options_;
  std::string keys_text_;
  // When the key file was last found usable.
  absl::Time keys_read_at_ = now();

  mutable std::mutex mutex_;
  std::optional<TlsIdentity> tls_;
  mutable bool tls_is_new_ = false;
  std::shared_ptr<const TokenVerifier> verifier_;

  std::optional<Ticker> reloader_;
};

}  // namespace tactus
