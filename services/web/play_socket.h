// PlayService.Play over a WebSocket. docs/web-protocol.md gives the wire.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "services/web/http_message.h"
#include "services/web/site.h"
#include "services/web/socket.h"

namespace tactus::web {

inline constexpr std::string_view kPlayPath = "/tactus.v1.PlayService/Play";

// The refusal, unless the request asks for a WebSocket with the right subprotocol.
std::optional<Response> CheckPlayUpgrade(const Request& request);

// Answers a request that has passed, and carries the stream to its end.
void ServePlay(Site& site, std::shared_ptr<Socket> socket, const Request& request);

}  // namespace tactus::web
