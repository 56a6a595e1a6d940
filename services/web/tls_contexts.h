#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "services/access/gate.h"
#include "services/web/socket.h"

namespace tactus::web {

// Follows a gate's certificates as they change. For one thread at a time.
class TlsContexts {
 public:
  explicit TlsContexts(const Gate& gate) : gate_(gate) {}

  // Takes up the gate's, if they are new. After an error the former ones stay in use.
  absl::Status Refresh();
  // For a new connection. Null for plain text.
  const TlsContext& current() const { return context_; }

 private:
  const Gate& gate_;
  std::optional<TlsIdentity> identity_;
  TlsContext context_;
};

}  // namespace tactus::web
