// How a runner lets clients in and out.
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/host/one_off_job.h"
#include "services/host/world_runner.h"

namespace tactus {

void WorldRunner::Admit(const std::shared_ptr<Connection>& client) {
  if (client->has_ended()) return;
  const bool takes_seat = !client->watching() && client->hello().player;
  absl::Status status = takes_seat ? CheckRoom(play_.seating().waiting_commands()) : refusal_;
  if (expire_again_) status = absl::NotFoundError(absl::StrCat("world '", id_, "' has expired"));
  if (!status.ok()) return client->End(netplay::EndReason::kRefused, status);
  clients_.Add(client);
  VLOG(1) << "world " << id_ << ": " << DescribeClient(*client) << " has come";
  if (client->watching()) return broadcast_.Add(client);
  play_.Admit(client, world_->state(), world_status(), ToHostTime(context_.clock.Now()));
}

void WorldRunner::OnGhostAdmitted(const netplay::PeerPtr& peer) {
  broadcast_.Add(std::static_pointer_cast<Connection>(peer));
}

void WorldRunner::OnShipment(netplay::StateShipment shipment) {
  RunOnce(context_.encoders,
          [shared = std::make_shared<netplay::StateShipment>(std::move(shipment))] { shared->Ship(); });
}

void WorldRunner::OnDesync() {
  ++desync_count_;
  context_.metrics.RecordDesync();
  LOG_EVERY_N_SEC(WARNING, 10) << "world " << id_
                               << ": a client's state is wrong; the admin log has the report";
}

void WorldRunner::Release(const Connection& client) {
  if (refusal_.ok()) play_.Release(client, world_->state(), ToHostTime(context_.clock.Now()));
  broadcast_.Remove(client);
  if (clients_.Remove(client)) VLOG(1) << "world " << id_ << ": " << DescribeClient(client) << " has gone";
}

void WorldRunner::SendRepliesWhenDurable() {
  if (netplay::HeldReplies held = play_.TakeHeldReplies(); !held.empty())
    journal_.AfterCommit([held = std::move(held)] { held.Release(); });
  // Their streams stay open until they are answered, so these must hear of a commit that fails too.
  if (netplay::HeldReplies last = play_.TakeLastReplies(); !last.empty())
    journal_.WhenDurable([last = std::move(last)](const absl::Status& stored) { last.Finish(stored.ok()); });
}

netplay::WorldStatus WorldRunner::world_status() const {
  const WorldState& state = world_->state();
  const bool stalled = stalled_since_ && context_.clock.Now() - *stalled_since_ >= kLongStall;
  return {state.shared_content(),
          {epoch_, state.frame()},
          state.tick(),
          ToHostTime(pacer_ && !stalled ? pacer_->due() : kNever)};
}

}  // namespace tactus
