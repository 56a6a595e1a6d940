#include "services/rpc/plain_snapshots.h"

#include <algorithm>

#include "services/rpc/plain_ghosts.h"
#include "services/rpc/value_writer.h"
#include "tactus/v1/resources.pb.h"

namespace tactus::rpc {
namespace {

v1::Snapshot EventPiece(const Content& content, const netplay::TimedEvent& timed) {
  v1::Snapshot piece;
  v1::Event& event = *piece.add_events();
  event.set_type(content.game().NameOf(*timed.value.type));
  event.set_tick(timed.tick);
  if (timed.recipient) event.set_player(*timed.recipient);
  ValueWriter(content).WriteFields(*timed.value.type, timed.value.lanes, *event.mutable_fields());
  return piece;
}

class Encoder final : public netplay::PlainEncoder {
 public:
  std::vector<std::string> EncodeGhosts(const netplay::PlainChange& change) const override {
    return EncodePlainGhosts(change);
  }

  std::vector<std::string> EncodeHeads(const netplay::PlainChange& change, size_t ghost_parts,
                                       const netplay::EventBatch& events) const override {
    // Events start in the last message that has ghosts.
    std::vector<std::string> heads(std::max<size_t>(ghost_parts, 1));
    for (const auto& event : events.events) {
      if (heads.back().size() >= netplay::kPartBytes) heads.emplace_back();
      EventPiece(change.content, *event).AppendToString(&heads.back());
    }
    v1::Snapshot header;
    header.set_epoch(change.epoch);
    header.set_frame(static_cast<int64_t>(change.snapshot.frame));
    header.set_tick(change.snapshot.tick);
    header.set_paused(change.snapshot.paused);
    header.set_full(change.baseline == nullptr);
    for (std::string& head : heads) {
      const bool last = &head == &heads.back();
      header.set_more(!last);
      header.set_missed_events(last ? events.missed : 0);
      header.AppendToString(&head);
    }
    return heads;
  }
};

}  // namespace

const netplay::PlainEncoder& ProtobufPlainEncoder() {
  static const Encoder encoder;
  return encoder;
}

}  // namespace tactus::rpc
