#include "services/host/broadcast.h"

#include <algorithm>
#include <utility>

#include "absl/log/log.h"
#include "services/host/connection.h"
#include "services/host/stream_memory.h"
#include "services/host/write_batch.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus {

Broadcast::Broadcast(const HostContext& context, Job& world, const std::string& world_id)
    : world_(world),
      meter_(std::make_shared<Meter>(context, world_id)),
      lender_(std::make_shared<StreamMemory>(context, world_id)),
      feed_(*context.clients.plain,
            {context.clients.check_serializers ? ReplicatorOptions::Serializers::kCheck
                                               : ReplicatorOptions::Serializers::kUse,
             lender_}) {}

Instant Broadcast::Offer(const World& world, const netplay::WorldStatus& status, Instant now) {
  using enum netplay::GhostFeed::Source;
  if (feed_.size() == 0) return kNever;
  const bool in_place = !meter_->is_slow && feed_.size() <= WriteBatch::kMaxInPlace &&
                        world.state().memory_bytes() <= netplay::kSmallWorldBytes;
  if (!in_place) WriteBatch::Flush();  // Frames need not wait for the copy.
  netplay::GhostFeed::Turn turn = feed_.Serve(world, status, in_place ? kWorld : kCopy, ToHostTime(now));
  if (turn.encoder == nullptr) return Instant(turn.next);

  if (in_place) {
    meter_->Encode(*turn.encoder, now);
    turn.encoder->Finish();
    return std::min(Instant(turn.next),
                    turn.encoder->has_postponed() ? now + netplay::Session::kMemoryRetry : kNever);
  }
  meter_->context.encoders.Post(
      [meter = meter_, encoder = std::move(turn.encoder), job = world_.weak_from_this()] {
        {
          const WriteBatch batch;
          meter->Encode(*encoder, meter->context.clock.Now());
        }
        encoder->Finish();
        if (const std::shared_ptr<Job> alive = job.lock()) meter->context.workers.Wake(*alive);
      });
  return Instant(turn.next);
}

void Broadcast::Meter::Encode(netplay::SnapshotEncoder& encoder, Instant start) {
  if (encoder.Encode(ToHostTime(start)) == 0) return;
  const Duration took = context.clock.Now() - start;
  context.metrics.encodings.Observe(took);
  is_slow = took > kMaxInPlace;
  if (!context.clients.check_serializers || fault_logged) return;
  const Status fault = encoder.serializer_fault();
  fault_logged = !fault.ok();
  LOG_IF(ERROR, fault_logged) << "world " << world_id << ": " << fault.message();
}

}  // namespace tactus
