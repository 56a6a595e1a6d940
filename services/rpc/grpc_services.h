#pragma once

#include <memory>
#include <vector>

#include "grpcpp/impl/service_type.h"
#include "services/rpc/dispatcher.h"

namespace tactus::rpc {

// Every service of tactus.v1 but PlayService, on gRPC's callback API.
std::vector<std::unique_ptr<grpc::Service>> MakeServices(Dispatcher& dispatcher);

}  // namespace tactus::rpc
