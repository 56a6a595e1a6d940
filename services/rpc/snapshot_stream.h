#pragma once

#include "grpcpp/support/byte_buffer.h"
#include "grpcpp/support/server_callback.h"
#include "services/rpc/dispatcher.h"

namespace tactus::rpc {

// Serves one StreamSnapshots call. The reactor frees itself.
grpc::ServerWriteReactor<grpc::ByteBuffer>* StartSnapshotStream(Dispatcher& dispatcher,
                                                                const grpc::ByteBuffer& request);

}  // namespace tactus::rpc
