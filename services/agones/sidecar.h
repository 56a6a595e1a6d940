#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tactus::agones {

// The REST API of the Agones SDK server, which runs in the same pod. Each call blocks for up to a second.
class Sidecar {
 public:
  explicit Sidecar(int port);

  absl::Status Ready() const { return Post("/ready"); }
  absl::Status Allocate() const { return Post("/allocate"); }
  absl::Status Health() const { return Post("/health"); }
  absl::Status Shutdown() const { return Post("/shutdown"); }

  // `field` is "capacity", or "count", which must be within it. The GameServer must declare the counter.
  absl::Status UpdateCounter(std::string_view counter, std::string_view field, int64_t value) const;
  absl::StatusOr<int64_t> Count(std::string_view counter) const;

  // As Agones has it, such as "Ready".
  absl::StatusOr<std::string> State() const;
  // HOST:PORT at which clients reach the GameServer's port of this name, or nothing if it has no such port.
  absl::StatusOr<std::optional<std::string>> PublicAddress(std::string_view port_name) const;

 private:
  absl::Status Post(std::string path) const;
  absl::StatusOr<std::string> Call(std::string method, std::string path, std::string body) const;

  const std::string address_;
};

}  // namespace tactus::agones
