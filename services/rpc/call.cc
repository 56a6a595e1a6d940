#include "services/rpc/call.h"

#include <utility>

#include "services/base/status.h"

namespace tactus::rpc {

absl::Status Call::InBackground(std::function<absl::Status(Host&)> work) const {
  background.Run([&host = host, work = std::move(work)] { return work(host); },
                 [call = *this](const absl::Status& status) { call.Finish(status); });
  return absl::OkStatus();
}

absl::Status Call::Post(std::string_view world, HostedWorld::Task task) const {
  ASSIGN_OR_RETURN(const std::shared_ptr<HostedWorld> hosted, host.Find(world));
  return hosted->Post(std::move(task));
}

absl::Status Call::OnWorld(std::string_view world, std::function<absl::Status(WorldRunner&)> work) const {
  return Post(world,
              [call = *this, work = std::move(work)](WorldRunner& runner) { call.Finish(work(runner)); });
}

absl::Status Call::Read(std::string_view world, std::function<absl::Status(const WorldState&)> work) const {
  return OnWorld(world, [work = std::move(work)](WorldRunner& runner) {
    ASSIGN_OR_RETURN(const WorldState* state, runner.State());
    return work(*state);
  });
}

absl::Status Call::Apply(std::string_view world, MakeCommand make, Respond respond) const {
  return Post(world, [call = *this, make = std::move(make),
                      respond = std::move(respond)](WorldRunner& runner) {
    const absl::StatusOr<const WorldState*> before = runner.State();
    absl::StatusOr<Command> command = before.ok() ? make((*before)->content()) : before.status();
    if (!command.ok()) return call.Finish(command.status());
    runner.Submit(*std::move(command), [call, respond](const absl::Status& status, const WorldState* after,
                                                       std::span<const Entity> spawned) {
      if (status.ok()) respond(*after, spawned);
      call.Finish(status);
    });
  });
}

}  // namespace tactus::rpc
