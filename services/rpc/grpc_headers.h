#pragma once

#include "grpcpp/server_context.h"
#include "services/access/access_headers.h"

namespace tactus::rpc {

inline AccessHeaders AccessHeadersOf(const grpc::ServerContextBase& context) {
  AccessHeaders headers;
  for (const auto& [name, value] : context.client_metadata())
    headers.Add({name.data(), name.size()}, {value.data(), value.size()});
  return headers;
}

}  // namespace tactus::rpc
