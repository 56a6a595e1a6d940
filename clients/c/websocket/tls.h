// A client's end of TLS, from the system's own library, which also knows whom the system trusts. It has no
// socket: bytes go in, and bytes come out.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "sim/base/status.h"

namespace tactus::capi {

// Whom the server's certificate must be for, and from.
struct TlsPeer {
  std::string host;
  // The 4 or 16 bytes of `host`, if that is an address and not a name.
  std::string address;
  // PEM text. Empty for those that the system trusts.
  std::string authorities;
};

class Tls {
 public:
  virtual ~Tls() = default;

  // Goes as far as `received` allows. It gives true once the handshake is over and the certificate is
  // verified, and can block while the system verifies it. Call the others only after that.
  virtual Result<bool> Handshake() = 0;
  // Appends to `plain` all that `received` has whole.
  virtual Status Decrypt(std::string& plain) = 0;
  virtual Status Encrypt(std::string_view plain) = 0;

  // The socket's two sides. Each function removes what it has used from the first, and appends to the second.
  std::string received;
  std::string to_send;
};

// It speaks TLS 1.2 or later. Each system has its own definition.
Result<std::unique_ptr<Tls>> StartTls(const TlsPeer& peer);

// The errors that all of them give. Trying again mends only the last.
inline Status NoAuthorities() {
  return InvalidArgument("the TLS authorities are not certificates in PEM form");
}
inline Status CertificateRefused(const std::string& cause) {
  return FailedPrecondition("the server's certificate is refused: " + cause);
}
inline Status HandshakeFailed(const std::string& cause) {
  return FailedPrecondition("the TLS handshake failed: " + cause);
}
inline Status TlsEnded(const std::string& cause) { return Unavailable("the TLS connection ended: " + cause); }

}  // namespace tactus::capi
