#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/web/http_message.h"
#include "services/web/web_options.h"

namespace tactus::web {

// Keeps other sites from driving the server through a visitor's browser. Origin tells which site a page is
// of. Host shows up a site that has pointed its own name at the server's address, to pass as the same origin.
class SitePolicy {
 public:
  // "*" needs tokens, since these checks are all that guards a server without them.
  static absl::StatusOr<SitePolicy> Create(const WebOptions& options, bool has_tls, bool has_tokens);

  absl::Status Check(const Request& request) const;
  // What every response to this request carries, whether or not the check passed.
  Headers HeadersFor(const Request& request) const;
  // To an OPTIONS request that has passed.
  static Response Preflight();

 private:
  bool IsOwnOrigin(std::string_view origin, std::string_view host) const;

  std::vector<std::string> hosts_;
  std::vector<std::string> origins_;
  bool has_tls_ = false;
};

}  // namespace tactus::web
