#pragma once

#include <string>

#include "grpcpp/server_context.h"
#include "services/access/bearer.h"

namespace tactus::rpc {

// The caller's bearer token, or nothing.
inline std::string TokenOf(const grpc::ServerContextBase& context) {
  const auto& headers = context.client_metadata();
  const auto found = headers.find("authorization");
  return found == headers.end() ? "" : std::string(BearerToken({found->second.data(), found->second.size()}));
}

}  // namespace tactus::rpc
