// Between PlayService's messages and those of sim/netplay, for any transport that carries protobuf.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/host/connection.h"
#include "sim/netplay/host/session.h"
#include "sim/netplay/messages.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::rpc {

inline constexpr size_t kMaxPlayRequestBytes = size_t{64} << 10;

// Every error is kInvalidArgument. These check shapes and names; the session checks the rest.
absl::StatusOr<netplay::Watch> ReadWatch(const v1::StreamSnapshotsRequest& request);
// From a serialised v1::PlayRequest. The connection gives the content that an input's names belong to.
absl::StatusOr<netplay::ClientMessage> ReadPlayRequest(std::string_view bytes, Connection& connection);

// A serialised message.
struct OutgoingBytes {
  std::string own;
  // It follows, unless it is null.
  std::shared_ptr<const std::string> shared;
};

// As a v1::PlayResponse.
OutgoingBytes WritePlayResponse(netplay::ServerMessage message);

}  // namespace tactus::rpc
