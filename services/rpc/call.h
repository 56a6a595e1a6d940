#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/host/host.h"
#include "services/host/task_pool.h"
#include "services/host/world_runner.h"

namespace tactus::rpc {

// One unary call, as its handler sees it. A handler must not block: it checks the request, and then
// returns an error, or the result of one of the methods below, which move the work to another thread.
// The request and the response last until the call is finished.
struct Call {
  using MakeCommand = std::function<absl::StatusOr<Command>(const Content&)>;
  using Respond = std::function<void(const WorldState&, std::span<const Entity> spawned)>;

  // Each of these finishes the call with what `work` returns.
  absl::Status InBackground(std::function<absl::Status(Host&)> work) const;
  absl::Status OnWorld(std::string_view world, std::function<absl::Status(WorldRunner&)> work) const;
  absl::Status Read(std::string_view world, std::function<absl::Status(const WorldState&)> work) const;

  // Puts a command in the world's next frame, and calls `respond` after it, unless it was refused.
  absl::Status Apply(std::string_view world, MakeCommand make, Respond respond) const;
  // The task must see that the call is finished.
  absl::Status Post(std::string_view world, HostedWorld::Task task) const;

  void Finish(const absl::Status& status) const { finish(status, 0); }

  Host& host;
  TaskPool& background;
  // Not to be used once the call is finished.
  std::function<bool()> cancelled;
  // How far earlier attempts with the same request id got. A call that fails part-way tells `finish`.
  int64_t progress = 0;
  std::function<void(const absl::Status&, int64_t progress)> finish;
};

}  // namespace tactus::rpc
