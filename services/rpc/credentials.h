#pragma once

#include <memory>

#include "services/access/gate.h"

namespace grpc {
class ServerCredentials;
}

namespace tactus::rpc {

// The gate must outlive them.
std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const Gate& gate);

}  // namespace tactus::rpc
