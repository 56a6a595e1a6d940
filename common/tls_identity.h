#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"

namespace tactus {

// PEM text.
struct TlsIdentity {
  std::string certificate_chain;
  std::string private_key;
  // If it is set, every client must show a certificate that one of these signed.
  std::string client_authorities;

  friend bool operator==(const TlsIdentity&, const TlsIdentity&) = default;
};

// PEM text, and what an error calls it.
struct NamedPem {
  std::string_view name;
  std::string_view text;
};

// It has at least one, and no damaged one.
absl::Status CheckCertificates(NamedPem certificates);
// The key is that of the chain's first certificate, and strong enough for TLS.
absl::Status CheckKeyPair(NamedPem chain, NamedPem private_key);

// Call before any use of TLS. gRPC's threads can outlast main, so OpenSSL must not be torn down at exit.
void KeepTlsUntilExit();

}  // namespace tactus
