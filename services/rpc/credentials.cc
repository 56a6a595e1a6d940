#include "services/rpc/credentials.h"

#include <optional>

#include "grpc/credentials.h"
#include "grpcpp/security/server_credentials.h"

namespace tactus::rpc {
namespace {

// gRPC asks before each handshake.
grpc_ssl_certificate_config_reload_status FetchIdentity(void* gate,
                                                        grpc_ssl_server_certificate_config** config) {
  const std::optional<TlsIdentity> identity = static_cast<const Gate*>(gate)->TakeNewTls();
  if (!identity) return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
  const grpc_ssl_pem_key_cert_pair pair = {identity->private_key.c_str(),
                                           identity->certificate_chain.c_str()};
  const std::string& authorities = identity->client_authorities;
  *config = grpc_ssl_server_certificate_config_create(authorities.empty() ? nullptr : authorities.c_str(),
                                                      &pair, 1);
  return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
}

// The C++ API can only watch files itself, and would take up a certificate whose key has not come yet.
class RenewingCredentials final : public grpc::ServerCredentials {
 public:
  RenewingCredentials(const Gate& gate, grpc_ssl_client_certificate_request_type request)
      : ServerCredentials(grpc_ssl_server_credentials_create_with_options(
            grpc_ssl_server_credentials_create_options_using_config_fetcher(request, FetchIdentity,
                                                                            const_cast<Gate*>(&gate)))) {}
};

}  // namespace

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Gate& gate) {
  const std::optional<TlsIdentity> identity = gate.tls();
  if (!identity) return grpc::InsecureServerCredentials();
  return std::make_shared<RenewingCredentials>(
      gate, identity->client_authorities.empty()
                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
}

}  // namespace tactus::rpc
