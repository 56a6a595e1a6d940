// HTTP as the code that decides things sees it, with no sockets.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "services/access/access_headers.h"

namespace tactus::web {

// Without its body.
struct Request {
  std::string method;
  // Without the query.
  std::string path;
  // By name in lower case. The values of a repeated header are joined by commas.
  absl::flat_hash_map<std::string, std::string> headers;
  AccessHeaders access;

  // Empty if there is none.
  std::string_view Header(std::string_view name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  }
};

using Headers = std::vector<std::pair<std::string_view, std::string>>;

struct Response {
  int status = 200;
  Headers headers;
  std::string body;
};

// In the form of the Connect protocol, with the HTTP status that it gives the code, unless another is given.
Response ErrorResponse(const absl::Status& error, int http_status = 0);
Response WrongMethod(std::string_view allowed);

// The last message of a Play stream.
std::string EndingText(const absl::Status& status);

}  // namespace tactus::web
