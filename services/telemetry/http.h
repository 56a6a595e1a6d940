// Plain HTTP/1.1 with one request to a connection: enough for probes, scrapes and a sidecar.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace tactus {

struct HttpRequest {
  std::string method = "GET";
  // A server gets it without the query.
  std::string path;
  std::string body;
  std::string content_type;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

class HttpServer {
 public:
  // Past this many, the oldest connection is closed, so that idle ones cannot keep a probe out.
  static constexpr size_t kMaxConnections = 64;
  // For the request's head, and for its body.
  static constexpr size_t kMaxRequestBytes = 16 << 10;
  // For a whole exchange.
  static constexpr std::chrono::seconds kTimeout{10};

  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Listens on HOST:PORT. The handler runs on the server's one thread.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const std::string& address, Handler handler);
  virtual ~HttpServer() = default;

  virtual int port() const = 0;
};

// Calls HOST:PORT, never through a proxy. It fails only if no whole response comes in time.
absl::StatusOr<HttpResponse> CallHttp(const std::string& address, const HttpRequest& request,
                                      std::chrono::milliseconds timeout);

}  // namespace tactus
