#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/admin_log.h"
#include "services/host/clock.h"
#include "services/host/connection.h"
#include "services/host/host_context.h"
#include "services/host/hosted_world.h"
#include "services/host/limits.h"
#include "services/host/scheduler.h"
#include "services/host/world_info.h"
#include "services/store/store.h"
#include "services/telemetry/metrics.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_options.h"

namespace tactus {

struct HostOptions {
  // Threads that tick worlds. As many again encode snapshots.
  int threads = 1;
  WorldOptions world;
  Limits limits;
  StreamOptions clients;
};

// A game's worlds and saves: it makes, stores, restores and removes them. Safe from any thread but its own.
class Host {
 public:
  // Brings back the stored worlds. The references must outlive the host.
  static absl::StatusOr<std::unique_ptr<Host>> Start(std::shared_ptr<const Game> game, Store& store,
                                                     const Clock& clock, Metrics& metrics,
                                                     const HostOptions& options);
  ~Host();

  const std::shared_ptr<const Game>& game() const { return game_; }
  const Limits& limits() const { return context_.limits; }

  // Never blocks.
  absl::StatusOr<std::shared_ptr<HostedWorld>> Find(std::string_view id) const;

  // A Play client, or with `watch` one that only listens. Call Start or End on it. Never blocks.
  std::shared_ptr<Connection> Connect(Transport& transport, const std::optional<netplay::Watch>& watch) const;

  // The rest block, and change nothing if they fail. Lists go on from the first id above `after`.

  absl::StatusOr<WorldInfo> CreateWorld(const std::string& id, const Scene& scene, bool paused);
  std::vector<WorldInfo> ListWorlds(std::string_view after, size_t limit);
  absl::Status DeleteWorld(const std::string& id);
  absl::StatusOr<std::vector<LogRecord>> ReadLog(const std::string& id, std::string_view category,
                                                 int64_t after, int64_t limit);

  absl::StatusOr<SaveRecord> CreateSave(const std::string& id, const std::string& save_id);
  absl::StatusOr<std::vector<SaveRecord>> ListSaves(const std::string& id, std::string_view after,
                                                    int64_t limit);
  absl::StatusOr<WorldInfo> RestoreSave(const std::string& id, const std::string& save_id);
  absl::Status DeleteSave(const std::string& id, const std::string& save_id);

  // Ends every call and stream with kUnavailable, and checkpoints every world that has not failed. No
  // blocking call may be running, or come later. Calling it again does nothing.
  absl::Status Shutdown();

 private:
  Host(std::shared_ptr<const Game> game, Store& store, const Clock& clock, Metrics& metrics,
       const HostOptions& options);

  absl::Status Recover();
  absl::StatusOr<World> Load(const absl::StatusOr<std::string>& archive) const;
  // Stores a world in its next epoch, and then runs it in place of any other with its id.
  absl::StatusOr<WorldInfo> Install(const std::string& id, World world, std::string archive,
                                    const std::string& action);
  // Takes a world out of the store and of the host. The caller holds MutexFor.
  absl::StatusOr<std::future<HostedWorld::Remains>> Remove(const std::string& id, std::string_view how);
  void Expire(const std::string& id, int64_t epoch);
  absl::Status TakePlace();
  void FreePlace();
  std::shared_ptr<HostedWorld> Add(const std::string& id, int64_t epoch, absl::StatusOr<World> world);
  // Held by whoever changes what the store has under this id.
  std::mutex& MutexFor(std::string_view id);

  const std::shared_ptr<const Game> game_;
  const uint64_t types_hash_;
  const WorldOptions world_options_;
  Store& store_;
  Scheduler workers_;
  Scheduler encoders_;
  Scheduler disk_;
  const std::shared_ptr<AdminLog> log_;
  const HostContext context_;

  std::array<std::mutex, 64> id_mutexes_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<HostedWorld>, std::less<>> worlds_;
  // Counts worlds_, and those that are being stored for the first time.
  int64_t places_taken_ = 0;
  bool shut_down_ = false;
};

}  // namespace tactus
