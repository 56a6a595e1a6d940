#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "clients/cpp/credentials.h"

namespace grpc {
class Channel;
class ChannelArguments;
class ClientContext;
}  // namespace grpc

namespace tactus::internal {

// The way to one server, and the token that may go there.
struct Route {
  // Call on each context before its call starts.
  void Authorize(grpc::ClientContext& context) const;

  std::shared_ptr<grpc::Channel> channel;
  std::string token;
};

// `address` is HOST:PORT and nothing else. It does not connect yet, and uses no proxy for this machine.
absl::StatusOr<Route> OpenRoute(std::string_view address, const Credentials& credentials,
                                grpc::ChannelArguments arguments);

// Whether a client that was given the address `first` may go on to `next`. Another machine may not send it to
// this one, whose servers trust whoever reaches them.
absl::Status CheckRedirect(std::string_view first, std::string_view next);

}  // namespace tactus::internal
