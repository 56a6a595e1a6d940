#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "clients/c/core/server_url.h"
#include "sim/base/status.h"
#include "sim/netplay/client/connection.h"
#include "sim/netplay/client/session_types.h"

namespace tactus::capi {

// What a program has chosen, by the TACTUS_OPTION numbers. A setter that fails changes nothing.
struct Options {
  static constexpr size_t kMaxTokenBytes = 7000;
  static constexpr size_t kMaxServers = 4096;

  Status SetText(int32_t option, std::string_view value);
  Status SetInteger(int32_t option, int64_t value);
  Status SetNumber(int32_t option, double value);
  Status AddServer(std::string_view address, std::string_view url);

  netplay::SessionOptions session;
  netplay::ConnectionOptions connection;
  // Empty to try each of the library's.
  std::string game;
  std::string token;
  std::string authorities;
  bool allow_plain_text_token = false;
  bool datagrams = true;
  bool paced = true;
  bool hidden_appearances = false;
  // Where a redirect may lead, by the server's gRPC address.
  std::map<std::string, ServerUrl, std::less<>> servers;
};

}  // namespace tactus::capi
