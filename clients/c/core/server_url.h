#pragma once

#include <string>
#include <string_view>

#include "sim/base/status.h"

namespace tactus::capi {

// Where a server's Play WebSocket is.
struct ServerUrl {
  // From the address of a web port: http, https, ws or wss, a host, and any port and path.
  static Result<ServerUrl> Parse(std::string_view url);

  // Such as "wss://game.example/tactus.v1.PlayService/Play".
  std::string ToString() const;
  // "localhost", 127.0.0.0/8 or [::1]. No name is looked up.
  bool IsLoopback() const;

  bool tls = false;
  // In lower case. One of IPv6 has no brackets.
  std::string host;
  std::string port;
  std::string path;
};

}  // namespace tactus::capi
