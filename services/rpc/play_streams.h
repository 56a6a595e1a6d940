// PlayService's two calls, as gRPC transports for a Connection. Each reactor frees itself.
#pragma once

#include "grpcpp/server_context.h"
#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "services/rpc/dispatcher.h"

namespace tactus::rpc {

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartSnapshotStream(Dispatcher& dispatcher,
                                                                grpc::CallbackServerContext& context,
                                                                const grpc::ByteBuffer& request);

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* StartPlayStream(
    Dispatcher& dispatcher, grpc::CallbackServerContext& context);

}  // namespace tactus::rpc
