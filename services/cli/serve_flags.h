#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "services/cli/command.h"
#include "services/server/server.h"

namespace tactus::cli {

// The flags of `tactus serve`.
struct ServeFlags {
  // Holds the flags that ServerOptions takes as they are typed. ReadServerOptions completes it.
  ServerOptions server = {.data_folder = "./tactus-data", .web = {.listen = "127.0.0.1:7421"}};
  std::string store_password_file;
  bool agones = false;
  int64_t max_lag_ms = server.durability.max_lag.count();
  int64_t checkpoint_seconds = server.durability.checkpoint_interval.count() / 1000;
  int64_t retain_seconds = server.durability.retention.count() / 1000;
  int64_t retain_mib = server.durability.retention_bytes >> 20;
  int64_t lease_ms = server.durability.lease.count();
  std::string simd = "on";

  // These are about the process, not the server in it.
  bool demo = false;
  std::string log_format = "text";
  std::string log_level = "info";
  int64_t drain_seconds = 0;
  int64_t shutdown_seconds = 20;

  void Declare(FlagSet& flags);
};

// Checks the flags against each other, and reads the files and variables that they need.
absl::StatusOr<ServerOptions> ReadServerOptions(const ServeFlags& flags, const Sources& sources);

}  // namespace tactus::cli
