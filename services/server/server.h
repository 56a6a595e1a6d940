#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/access/gate.h"
#include "services/content/scene_loader.h"
#include "services/host/durability_options.h"
#include "services/host/limits.h"
#include "services/web/web_options.h"
#include "sim/ecs/game.h"
#include "sim/netplay/host/host_time.h"

namespace tactus {

// `serve` checks the forms and ranges of these, flag by flag.
struct ServerOptions {
  // HOST:PORT of the gRPC API. Port 0 takes any free one.
  std::string listen = "127.0.0.1:7420";
  // HOST:PORT for datagrams, or "off". Empty takes the address and the port number of `listen`, if that is
  // free.
  std::string udp;
  // Where clients send them, as HOST:PORT, HOST or :PORT. With no host it is the one that a client's stream
  // has reached, and with no port that of `udp`.
  std::string udp_advertise;
  // HOST:PORT of /metrics, /healthz and /readyz, or empty for none.
  std::string metrics = "127.0.0.1:7422";
  // Holds the database, and is made if it is missing. With none, nothing outlives the server.
  std::string data_folder;
  // A PostgreSQL URL, to use in its place. Servers with the same one share their worlds.
  std::string store_url;
  // HOST:PORT that other servers send clients to. Empty for `listen` as it is bound.
  std::string advertise;
  // Threads that tick worlds; 0 means one for each core that it may use.
  int worker_threads = 0;
  // As WorldOptions::simd.
  bool simd = true;
  Limits limits;
  // The memory that the process may use. 0 is its cgroup's limit, or else the machine's memory.
  int64_t max_memory_bytes = 0;
  // For Play clients.
  netplay::Timeouts timeouts;
  // Compares a game's own ghost serializers with the generic path, and logs where they differ.
  bool check_serializers = false;
  DurabilityOptions durability;
  AccessOptions access;
  WebOptions web;
  // The loopback port of an Agones sidecar's REST API, to report to.
  std::optional<int> agones_port;
};

// Hosts one game's worlds behind the gRPC API.
class Server {
 public:
  // Returns once the ports accept calls. The server is live, and not ready until its stored worlds are back.
  static absl::StatusOr<std::unique_ptr<Server>> Open(std::shared_ptr<const Game> game,
                                                      const ServerOptions& options);
  // As Open, and waits for them.
  static absl::StatusOr<std::unique_ptr<Server>> Start(std::shared_ptr<const Game> game,
                                                       const ServerOptions& options);

  // Shuts down, if that has not been done.
  virtual ~Server() = default;

  // HOST:PORT as bound. The second is empty if there are no metrics.
  virtual const std::string& address() const = 0;
  virtual const std::string& metrics_address() const = 0;
  // Empty if it takes no datagrams.
  virtual const std::string& udp_address() const = 0;
  // Such as "http://127.0.0.1:7421", or empty if there is no web port.
  virtual const std::string& web_url() const = 0;

  // False if the stored worlds are not yet back after this long. The server is ready without the slow ones.
  virtual bool AwaitRecovery(std::chrono::milliseconds patience, bool slow_ones_too) = 0;

  // Creates a running world with this id, such as "demo", unless there is one. Blocks until it is stored.
  virtual absl::Status EnsureWorld(const std::string& id, const SceneSource& source) = 0;

  // Reports that it is not ready, and takes over no more worlds. It goes on serving.
  virtual void Drain() = 0;
  // Drains, stores every world, ends every call and closes the ports. An error means that
  // a world could not be stored. Further calls do nothing.
  virtual absl::Status Shutdown() = 0;
};

}  // namespace tactus
