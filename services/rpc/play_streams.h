#pragma once

#include <memory>

#include "services/rpc/dispatcher.h"

namespace grpc {
class ServerBuilder;
}

namespace tactus::rpc {

// PlayService's two calls, as gRPC transports for a Connection. They use completion queues, because the
// callback API hands the end of every write to another thread.
class PlayStreams {
 public:
  // The result must outlive the server that `builder` makes.
  static std::unique_ptr<PlayStreams> Register(Dispatcher& dispatcher, grpc::ServerBuilder& builder);

  virtual ~PlayStreams() = default;

  // Once the server has started.
  virtual void Start() = 0;
  // Once it has shut down, and before it is destroyed: waits until every call is gone.
  virtual void Join() = 0;
};

}  // namespace tactus::rpc
