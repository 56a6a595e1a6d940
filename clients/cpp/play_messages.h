// Between the Play stream's protobuf messages and those of sim/netplay, for a client.
#pragma once

#include <optional>

#include "sim/netplay/messages.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::internal {

v1::PlayRequest ToRequest(const netplay::ClientMessage& message);

// Moves the bytes out. Empty for a kind of message that this client does not know.
std::optional<netplay::ServerMessage> FromResponse(v1::PlayResponse& response);

}  // namespace tactus::internal
