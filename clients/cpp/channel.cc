#include "clients/cpp/channel.h"

#include <netdb.h>
#include <netinet/in.h>

#include <algorithm>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/address.h"
#include "common/status.h"
#include "common/tls_identity.h"
#include "grpcpp/client_context.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "sim/base/text.h"

namespace tactus::internal {
namespace {

// With the other headers, this is within the 8 KiB that a gRPC server takes.
constexpr size_t kMaxTokenBytes = 7000;

// Dialling the address that stands for every interface reaches loopback.
bool IsThisMachine(std::string_view host) { return IsLoopback(host) || host == "0.0.0.0" || host == "[::]"; }

// Also by the rarer ways to write such an address. No name is looked up, since that could block a frame.
bool CanBeThisMachine(std::string_view host) {
  const std::string bare =
      absl::AsciiStrToLower(absl::StripSuffix(absl::StripSuffix(absl::StripPrefix(host, "["), "]"), "."));
  if (bare == "localhost" || bare.ends_with(".localhost")) return true;
  const addrinfo as_six{.ai_flags = AI_NUMERICHOST | AI_V4MAPPED, .ai_family = AF_INET6};
  addrinfo* found = nullptr;
  if (getaddrinfo(bare.c_str(), nullptr, &as_six, &found) != 0) return false;
  const in6_addr address = reinterpret_cast<const sockaddr_in6*>(found->ai_addr)->sin6_addr;
  freeaddrinfo(found);
  if (IN6_IS_ADDR_V4MAPPED(&address))
    return address.s6_addr[12] == IN_LOOPBACKNET || address.s6_addr[12] == 0;
  return IN6_IS_ADDR_LOOPBACK(&address) || IN6_IS_ADDR_UNSPECIFIED(&address);
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> TlsCredentials(const TlsOptions& tls) {
  if (!tls.authorities.empty())
    RETURN_IF_ERROR(CheckCertificates({"the list of authorities", tls.authorities}));
  if (!tls.certificate_chain.empty() || !tls.private_key.empty()) {
    RETURN_IF_ERROR(CheckKeyPair({"the client's certificate chain", tls.certificate_chain},
                                 {"the client's key", tls.private_key}));
  }
  return grpc::SslCredentials({tls.authorities, tls.private_key, tls.certificate_chain});
}

}  // namespace

void Route::Authorize(grpc::ClientContext& context) const {
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
}

absl::StatusOr<Route> OpenRoute(std::string_view address, const Credentials& credentials,
                                grpc::ChannelArguments arguments) {
  const std::optional<std::string_view> host = HostOfAddress(address);
  if (!host)
    return absl::InvalidArgumentError(absl::StrCat("an address must be HOST:PORT, not ", Quote(address)));
  Route route{.token = credentials.CurrentToken()};
  if (route.token.size() > kMaxTokenBytes || !std::ranges::all_of(route.token, absl::ascii_isgraph))
    return absl::InvalidArgumentError(
        "the token is too long, or has a space or a character that is not ASCII");
  if (!route.token.empty() && !credentials.tls && !credentials.allow_plain_text_token &&
      !IsThisMachine(*host)) {
    return absl::FailedPreconditionError(
        absl::StrCat("a token would go to ", Quote(address), " in plain text, so it was not sent; use TLS"));
  }
  if (IsThisMachine(*host)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  std::shared_ptr<grpc::ChannelCredentials> security = grpc::InsecureChannelCredentials();
  if (const std::optional<TlsOptions>& tls = credentials.tls) {
    ASSIGN_OR_RETURN(security, TlsCredentials(*tls));
    if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  }
  route.channel = grpc::CreateCustomChannel(absl::StrCat("dns:///", address), security, arguments);
  return route;
}

absl::Status CheckRedirect(std::string_view first, std::string_view next) {
  if (IsThisMachine(HostOfAddress(first).value_or("")) || !CanBeThisMachine(HostOfAddress(next).value_or("")))
    return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("the server at ", Quote(first), " points to ",
                                                    Quote(next),
                                                    ", which is this machine; check its --advertise"));
}

}  // namespace tactus::internal
