#pragma once

#include <chrono>

namespace grpc {
class Server;
}

namespace tactus {

// Gives calls `grace` to end, and then breaks their connections, whatever the peers do. `port` is the one
// that the server listens on.
void StopGrpc(grpc::Server& server, int port, std::chrono::milliseconds grace);

}  // namespace tactus
