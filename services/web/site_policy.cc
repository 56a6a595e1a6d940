#include "services/web/site_policy.h"

#include <arpa/inet.h>

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "sim/base/text.h"

namespace tactus::web {
namespace {

constexpr std::string_view kAny = "*";
constexpr std::string_view kContentPolicy =
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; font-src 'self' data:; "
    "img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'";

bool IsAddress(std::string_view name) {
  in6_addr unused{};
  const bool is_v6 = absl::ConsumePrefix(&name, "[") && absl::ConsumeSuffix(&name, "]");
  return inet_pton(is_v6 ? AF_INET6 : AF_INET, std::string(name).c_str(), &unused) == 1;
}

// The NAME of NAME or NAME:PORT.
std::optional<std::string_view> NameIn(std::string_view host) {
  const size_t colon = host.rfind(':');
  if (colon != host.npos && !host.ends_with(']')) {
    const std::string_view port = host.substr(colon + 1);
    if (port.empty() || !std::ranges::all_of(port, absl::ascii_isdigit)) return std::nullopt;
    host = host.substr(0, colon);
  }
  const auto is_of_name = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_'; };
  const bool valid = host.starts_with('[') ? host.ends_with(']') && IsAddress(host)
                                           : !host.empty() && std::ranges::all_of(host, is_of_name);
  return valid ? std::optional(host) : std::nullopt;
}

// As a browser writes it.
std::optional<std::string> ReadOrigin(std::string_view typed) {
  const std::string lower = absl::AsciiStrToLower(absl::StripSuffix(typed, "/"));
  const size_t scheme_end = lower.find("://");
  if (scheme_end == 0 || scheme_end == lower.npos || !NameIn(std::string_view(lower).substr(scheme_end + 3)))
    return std::nullopt;
  if (lower.starts_with("http:")) return std::string(absl::StripSuffix(lower, ":80"));
  return lower.starts_with("https:") ? std::string(absl::StripSuffix(lower, ":443")) : lower;
}

bool Lists(const std::vector<std::string>& list, std::string_view item) {
  return std::ranges::any_of(
      list, [&](std::string_view listed) { return listed == kAny || absl::EqualsIgnoreCase(listed, item); });
}

}  // namespace

absl::StatusOr<SitePolicy> SitePolicy::Create(const WebOptions& options, bool has_tls, bool has_tokens) {
  SitePolicy policy;
  policy.has_tls_ = has_tls;
  policy.hosts_ = {"localhost", std::string(NameIn(options.listen).value_or("localhost"))};
  for (const std::string& host : options.allowed_hosts) {
    if (host != kAny && NameIn(host) != host) {
      return absl::InvalidArgumentError(
          absl::StrCat("--web-hosts takes names with no port, such as play.example, not ", Quote(host)));
    }
    policy.hosts_.push_back(host);
  }
  for (const std::string& typed : options.allowed_origins) {
    const std::optional<std::string> origin = typed == kAny ? typed : ReadOrigin(typed);
    if (!origin) {
      return absl::InvalidArgumentError(absl::StrCat(
          "--web-origins takes origins such as https://game.example or http://localhost:5173, not ",
          Quote(typed)));
    }
    policy.origins_.push_back(*origin);
  }
  if (!has_tokens && (Lists(policy.hosts_, kAny) || Lists(policy.origins_, kAny))) {
    return absl::InvalidArgumentError(
        "'*' in --web-hosts or --web-origins would let any site control this server, since it does not "
        "require tokens");
  }
  return policy;
}

absl::Status SitePolicy::Check(const Request& request) const {
  const std::string_view host = request.Header("host");
  const std::optional<std::string_view> name = NameIn(host);
  if (!name) return absl::InvalidArgumentError(absl::StrCat("the Host header is not valid: ", Quote(host)));
  // No site can make an address mean something else.
  if (!IsAddress(*name) && !Lists(hosts_, *name)) {
    return absl::PermissionDeniedError(
        absl::StrCat("this server does not go by the name ", Quote(*name), "; --web-hosts can allow it"));
  }
  const std::string_view origin = request.Header("origin");
  // A browser sends one with every POST and WebSocket. The rest only fetch public files.
  if (!request.headers.contains("origin") || IsOwnOrigin(origin, host) || Lists(origins_, origin))
    return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("pages of ", Quote(origin), " may not call this server; --web-origins can allow them"));
}

Headers SitePolicy::HeadersFor(const Request& request) const {
  Headers headers = {{"Content-Security-Policy", std::string(kContentPolicy)},
                     {"Cross-Origin-Opener-Policy", "same-origin"},
                     {"Cross-Origin-Resource-Policy", "same-origin"},
                     {"Referrer-Policy", "same-origin"},
                     {"X-Content-Type-Options", "nosniff"},
                     {"X-Frame-Options", "DENY"},
                     {"Vary", "Origin"}};
  if (const std::string_view origin = request.Header("origin"); !origin.empty() && Lists(origins_, origin))
    headers.emplace_back("Access-Control-Allow-Origin", origin);
  return headers;
}

Response SitePolicy::Preflight() {
  return {204,
          {{"Access-Control-Allow-Methods", "GET, POST"},
           {"Access-Control-Allow-Headers",
            "Authorization, Content-Type, Connect-Protocol-Version, Connect-Timeout-Ms, X-User-Agent"},
           {"Access-Control-Max-Age", "7200"}}};
}

// A proxy can add TLS to a server that has none.
bool SitePolicy::IsOwnOrigin(std::string_view origin, std::string_view host) const {
  return (absl::ConsumePrefix(&origin, "https://") ||
          (!has_tls_ && absl::ConsumePrefix(&origin, "http://"))) &&
         absl::EqualsIgnoreCase(origin, host);
}

}  // namespace tactus::web
