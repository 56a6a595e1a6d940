#pragma once

#include <memory>

#include "services/web/site.h"
#include "services/web/socket.h"

namespace tactus::web {

// Answers a new connection's requests, one at a time, until it closes or becomes a WebSocket.
void ServeHttp(Site& site, std::shared_ptr<Socket> socket);

}  // namespace tactus::web
