#include "common/tls_identity.h"

#include <openssl/ssl.h>

#include "absl/strings/str_cat.h"
#include "common/openssl.h"
#include "common/status.h"

namespace tactus {
namespace {

openssl::Certificate NextCertificate(const openssl::Bio& pem) {
  return openssl::Certificate(PEM_read_bio_X509(pem.get(), nullptr, openssl::NoPassword, nullptr));
}

absl::Status Fault(NamedPem pem, std::string_view fault) {
  return absl::InvalidArgumentError(absl::StrCat(pem.name, " ", fault));
}

}  // namespace

void KeepTlsUntilExit() { OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr); }

absl::Status CheckCertificates(NamedPem certificates) {
  const openssl::ErrorScope errors;
  if (certificates.text.empty()) return Fault(certificates, "is empty");
  const openssl::Bio pem = openssl::Reading(certificates.text);
  int count = 0;
  while (NextCertificate(pem) != nullptr) ++count;
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    return Fault(certificates, absl::StrCat("is damaged at certificate ", count + 1));
  return count > 0 ? absl::OkStatus() : Fault(certificates, "has no PEM certificate");
}

absl::Status CheckKeyPair(NamedPem chain, NamedPem private_key) {
  RETURN_IF_ERROR(CheckCertificates(chain));
  const openssl::ErrorScope errors;
  const openssl::Key key = openssl::ReadPrivateKey(private_key.text);
  if (key == nullptr) {
    const bool encrypted = private_key.text.find("ENCRYPTED") != std::string_view::npos;
    return Fault(private_key,
                 encrypted ? "is encrypted; give one with no password" : "has no PEM private key");
  }
  const openssl::Certificate leaf = NextCertificate(openssl::Reading(chain.text));
  if (X509_check_private_key(leaf.get(), key.get()) != 1)
    return Fault(private_key, absl::StrCat("is not the key of the first certificate in ", chain.name));
  const openssl::Owned<SSL_CTX, SSL_CTX_free> context(SSL_CTX_new(TLS_method()));
  if (SSL_CTX_use_certificate(context.get(), leaf.get()) == 1) return absl::OkStatus();
  const char* const reason = ERR_reason_error_string(ERR_peek_last_error());
  return Fault(chain, absl::StrCat("cannot be used for TLS: ", absl::NullSafeStringView(reason)));
}

}  // namespace tactus
