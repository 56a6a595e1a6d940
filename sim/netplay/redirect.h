// The answer of a server that does not have a world, when another does. Its wording is part of the API.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sim/base/status.h"
#include "sim/base/text.h"

namespace tactus::netplay {

// A world can move while a client follows it, but two servers must not pass the client round for ever.
inline constexpr int kMaxRedirects = 4;

inline Status WorldIsElsewhere(std::string_view world, std::string_view address) {
  return Unavailable(Concat("world '", world, "' is on the server at ", address));
}

// The HOST:PORT, if the status is from WorldIsElsewhere.
inline std::optional<std::string> RedirectOf(const Status& status) {
  constexpr std::string_view kStart = "world '";
  constexpr std::string_view kMiddle = "' is on the server at ";
  const std::string_view text = status.message();
  if (status.code() != ErrorCode::kUnavailable || !text.starts_with(kStart)) return std::nullopt;
  const size_t quote = text.find('\'', kStart.size());
  if (quote == std::string_view::npos || !text.substr(quote).starts_with(kMiddle)) return std::nullopt;
  return std::string(text.substr(quote + kMiddle.size()));
}

}  // namespace tactus::netplay
