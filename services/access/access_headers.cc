#include "services/access/access_headers.h"

#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace tactus {
namespace {

// The headers that proxies, tunnels and content networks add. A * stands for the rest of a name.
constexpr auto kProxyHeaders = std::to_array<std::string_view>({
    "forwarded",      "forwarded-for",       "via",
    "cdn-loop",       "x-forwarded",         "x-forwarded-for",
    "x-forwarded-*",  "x-original-*",        "x-real-ip",
    "x-client-ip",    "x-cluster-client-ip", "client-ip",
    "true-client-ip", "cf-connecting-ip",    "fastly-client-ip",
    "fly-client-ip",  "x-azure-clientip",    "x-envoy-*",
    "tailscale-*",
});

bool Matches(std::string_view pattern, std::string_view name) {
  return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

}  // namespace

void AccessHeaders::Add(std::string_view name, std::string_view value) {
  constexpr std::string_view kScheme = "Bearer ";
  if (name == "authorization" && token.empty() && absl::StartsWithIgnoreCase(value, kScheme))
    token = absl::StripAsciiWhitespace(value.substr(kScheme.size()));
  for (const std::string_view pattern : kProxyHeaders) {
    if (proxy_sign.empty() && Matches(pattern, name)) proxy_sign = absl::StrCat("the header ", pattern);
  }
}

}  // namespace tactus
