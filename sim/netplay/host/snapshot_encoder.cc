#include "sim/netplay/host/snapshot_encoder.h"

#include <utility>

#include "sim/base/text.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus::netplay {
namespace {

void EndUnreplicable(Peer& peer, const Status& cause) {
  if (cause.code() == ErrorCode::kResourceExhausted) return peer.End({EndReason::kNoMemory, cause.message()});
  Refuse(peer, FailedPrecondition(Concat("the world cannot be sent: ", cause.message())));
}

}  // namespace

Status SnapshotEncoder::Borrow(size_t bytes, MemoryLoan& loan) const {
  if (state_bytes_ > kSmallWorldBytes) return loan.Resize(bytes);
  loan.Set(bytes);
  return {};
}

Status SnapshotEncoder::Load(const World& world, Version version, bool copies) {
  const bool has_copy = state_ != nullptr && state_ == copy_.get();
  if (state_ == nullptr || version != version_ || (copies && !has_copy)) {
    state_ = nullptr;
    is_published_ = false;
    state_bytes_ = world.state().memory_bytes();
    if (copies) {
      TACTUS_RETURN_IF_ERROR(Borrow(state_bytes_, copy_memory_));
      if (copy_ == nullptr) copy_ = std::make_unique<WorldState>();
      world.Save(*copy_);
    }
    state_ = copies ? copy_.get() : &world.state();
    version_ = version;
  }
  TACTUS_RETURN_IF_ERROR(Borrow(state_->entity_count() * Replicator::kBytesPerEntity, index_memory_));
  is_loaded_.store(true, std::memory_order_relaxed);
  return {};
}

Status SnapshotEncoder::Publish() {
  // A paused state can be sent any number of times, so what is kept for sharing must not pile up.
  if (is_published_ && !state_->paused()) return {};
  if (!publisher_ || publisher_->content() != state_->shared_content()) {
    TACTUS_ASSIGN_OR_RETURN(publisher_, Publisher::Create(state_->shared_content(), plain_, options_));
  }
  publisher_->SetState(*state_, version_.epoch);
  is_published_ = true;
  return {};
}

size_t SnapshotEncoder::Encode(HostTime now) {
  has_postponed_ = false;
  if (const Status status = Publish(); !status.ok()) {
    for (const Order& order : orders_) EndUnreplicable(*order.peer, status);
    return 0;
  }
  for (Order& order : orders_) Make(order, now);

  // Sent together, clients are ready together, and then share their next baseline.
  size_t count = 0;
  for (Order& order : orders_) {
    if (!order.made) continue;
    ++count;
    if (!order.made->ok()) EndUnreplicable(*order.peer, order.made->status());
    order.peer->Access(
        [&](Session& session) { session.Deliver(order.made->ok() ? **std::move(order.made) : Shipment()); });
  }
  return count;
}

void SnapshotEncoder::Make(Order& order, HostTime now) {
  // It lasts only while the snapshot is made. What stays of that has loans of its own.
  MemoryLoan room;
  std::optional<SnapshotOrder> wanted;
  SnapshotMaker* maker = nullptr;
  order.peer->Access([&](Session& session) {
    maker = &session.maker();
    if (state_bytes_ > kSmallWorldBytes || !session.is_player()) {
      room = MemoryLoan(options_.lender);
      // A snapshot's ghosts take no more than the state that they come from.
      if (const Status status = room.Resize(state_bytes_ + maker->expected_bytes()); !status.ok()) {
        has_postponed_ = true;
        return session.Postpone(status, now);
      }
    }
    wanted = session.TakeOrder(version_, order.input_tick, now);
  });
  if (!wanted) return;
  order.made = maker->Make(*wanted, *publisher_, order.events);
  if (order.made->ok()) order.viewer = maker->viewer();
}

}  // namespace tactus::netplay
