#include "services/web/tls_contexts.h"

#include <array>
#include <utility>

#include "absl/strings/str_cat.h"
#include "boost/asio/ssl/context.hpp"
#include "services/base/status.h"

namespace tactus::web {
namespace {

namespace ssl = boost::asio::ssl;

// For TLS 1.2, only those with forward secrecy and authenticated encryption. TLS 1.3 has no others.
constexpr const char* kCiphers = "ECDHE+AESGCM:ECDHE+CHACHA20";
// OpenSSL refuses to resume a session that had a client's certificate unless it has one of these.
constexpr std::array<unsigned char, 3> kSessionContext = {'w', 'e', 'b'};

absl::StatusOr<TlsContext> MakeContext(const TlsIdentity& identity) try {
  auto context = std::make_shared<ssl::context>(ssl::context::tls_server);
  SSL_CTX* const native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  SSL_CTX_set_options(native, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_cipher_list(native, kCiphers);
  SSL_CTX_set_session_id_context(native, kSessionContext.data(), kSessionContext.size());
  context->use_certificate_chain(boost::asio::buffer(identity.certificate_chain));
  context->use_private_key(boost::asio::buffer(identity.private_key), ssl::context::pem);
  if (!identity.client_authorities.empty()) {
    context->add_certificate_authority(boost::asio::buffer(identity.client_authorities));
    context->set_verify_mode(ssl::verify_peer | ssl::verify_fail_if_no_peer_cert);
  }
  return context;
} catch (const boost::system::system_error& error) {
  return absl::InvalidArgumentError(absl::StrCat("the web port cannot use the TLS files: ", error.what()));
}

}  // namespace

absl::Status TlsContexts::Refresh() {
  std::optional<TlsIdentity> identity = gate_.tls();
  if (identity == identity_) return absl::OkStatus();
  identity_ = std::move(identity);
  ASSIGN_OR_RETURN(context_, MakeContext(*identity_));
  return absl::OkStatus();
}

}  // namespace tactus::web
