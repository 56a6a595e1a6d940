#pragma once

#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/content/scene_loader.h"
#include "services/host/durability_options.h"
#include "services/host/limits.h"
#include "sim/ecs/game.h"
#include "sim/netplay/host/host_time.h"

namespace tactus {

struct ServerOptions {
  // HOST:PORT of the gRPC API. Port 0 takes any free one.
  std::string listen = "127.0.0.1:7420";
  // HOST:PORT of /metrics, or empty for none.
  std::string metrics = "127.0.0.1:7422";
  // Holds the database, and is made if it is missing. With none, nothing outlives the server.
  std::string data_folder;
  // A PostgreSQL URL, to use in its place. Servers with the same one share their worlds.
  std::string store_url;
  // HOST:PORT that other servers send clients to. Empty for `listen` as it is bound.
  std::string advertise;
  // Threads that tick worlds; 0 means one for each core.
  int worker_threads = 0;
  // As WorldOptions::simd.
  bool simd = true;
  Limits limits;
  // For Play clients.
  netplay::Timeouts timeouts;
  // Compares a game's own ghost serializers with the generic path, and logs where they differ.
  bool check_serializers = false;
  DurabilityOptions durability;
};

// Hosts one game's worlds behind the gRPC API.
class Server {
 public:
  // Returns once the stored worlds are back and both ports accept calls.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const Game> game,
                                                       const ServerOptions& options);

  // Shuts down, if that has not been done.
  virtual ~Server() = default;

  // HOST:PORT as bound. The second is empty if there are no metrics.
  virtual const std::string& address() const = 0;
  virtual const std::string& metrics_address() const = 0;

  // Creates a running world with this id, such as "demo", unless there is one. Blocks until it is stored.
  virtual absl::Status EnsureWorld(const std::string& id, const SceneSource& source) = 0;

  // Reports NOT_SERVING, stores every world, ends every call and closes the ports. An error means that
  // a world could not be stored. Further calls do nothing.
  virtual absl::Status Shutdown() = 0;
};

}  // namespace tactus
