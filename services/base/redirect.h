// The answer of a server that does not have a world, when another does.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace tactus {

// The wording is part of the API.
inline absl::Status WorldIsElsewhere(std::string_view world, std::string_view address) {
  return absl::UnavailableError(absl::StrCat("world '", world, "' is on the server at ", address));
}

// The HOST:PORT, if the status is from WorldIsElsewhere.
inline std::optional<std::string> RedirectOf(const absl::Status& status) {
  constexpr std::string_view kStart = "world '";
  constexpr std::string_view kMiddle = "' is on the server at ";
  std::string_view rest = status.message();
  if (!absl::IsUnavailable(status) || !rest.starts_with(kStart)) return std::nullopt;
  const size_t quote = rest.find('\'', kStart.size());
  if (quote == rest.npos || !rest.substr(quote).starts_with(kMiddle)) return std::nullopt;
  return std::string(rest.substr(quote + kMiddle.size()));
}

// A world can move while a client follows it, but two servers must not pass the client round for ever.
inline constexpr int kMaxRedirects = 4;

}  // namespace tactus
