#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/access/gate.h"
#include "services/rpc/dispatcher.h"
#include "services/web/web_options.h"

namespace tactus {

// The door for browsers.
class WebServer {
 public:
  // The dispatcher and the gate must outlive the result.
  static absl::StatusOr<std::unique_ptr<WebServer>> Start(const WebOptions& options,
                                                          rpc::Dispatcher& dispatcher, const Gate& gate);

  // Closes every connection. The dispatcher and the host must have been stopped.
  virtual ~WebServer() = default;

  // Such as "http://127.0.0.1:7421", with the port as bound.
  virtual const std::string& url() const = 0;
};

}  // namespace tactus
