#pragma once

#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace tactus {

// The token in the value of an `authorization` header. Empty if that is of another scheme.
inline std::string_view BearerToken(std::string_view authorization) {
  constexpr std::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(authorization, kScheme)) return {};
  return absl::StripAsciiWhitespace(authorization.substr(kScheme.size()));
}

}  // namespace tactus
