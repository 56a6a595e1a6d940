#include "sim/netplay/host/snapshot_maker.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "sim/netplay/host/stream_bytes.h"
#include "sim/netplay/identity.h"

namespace tactus::netplay {
namespace {

// The most that a varint takes.
constexpr size_t kMaxLaneBytes = 10;

GhostStreamOptions StreamOptionsOf(const Hello& hello) {
  GhostStreamOptions options{.player = hello.player, .ordered = !CanUseDatagrams(hello)};
  if (hello.max_snapshot_bytes != 0) options.max_snapshot_bytes = hello.max_snapshot_bytes;
  return options;
}

// Takes up to `most` bytes off the front.
std::string Cut(std::string_view& bytes, size_t most) {
  const std::string_view front = bytes.substr(0, most);
  bytes.remove_prefix(front.size());
  return std::string(front);
}

// To the last message, which is a SnapshotPart, and to as many more as they need.
void AddEvents(const Game& game, const EventBatch& batch, std::vector<ServerMessage>& messages) {
  auto* part = &std::get<SnapshotPart>(messages.back());
  size_t bytes = part->packed.size();
  for (const auto& event : batch.events) {
    if (bytes >= kPartBytes) {
      part = &std::get<SnapshotPart>(messages.emplace_back(SnapshotPart{.sequence = part->sequence}));
      bytes = 0;
    }
    const RecordValue& value = event->value;
    part->events.push_back({game.NameOf(*value.type), event->tick, value.lanes, event->recipient});
    bytes += part->events.back().type.size() + (value.lanes.size() + 3) * kMaxLaneBytes;
  }
  part->missed_events = batch.missed;
}

}  // namespace

SnapshotMaker::SnapshotMaker(const Hello& hello)
    : player_(hello.player),
      encoding_(hello.encoding),
      wants_content_(hello.wants_content),
      is_ordered_(!CanUseDatagrams(hello)),
      stream_(StreamOptionsOf(hello)) {}

Result<Shipment> SnapshotMaker::Make(const SnapshotOrder& order, Publisher& publisher,
                                     const EventBatch& events) {
  Shipment shipment;
  std::vector<ServerMessage>& messages = shipment.messages;
  if (order.limits) TACTUS_RETURN_IF_ERROR(AddWelcome(*order.limits, publisher, messages));
  const size_t first_part = messages.size();
  const bool stands_alone = first_part > 0 || epoch_ != publisher.epoch() || order.full;
  epoch_ = publisher.epoch();
  if (stands_alone) stream_.Reset();
  stream_.SetView(order.view);
  stream_.SetLinkBudget(order.max_bytes);
  // The session has checked that each was sent.
  if (!is_ordered_)
    order.receipts.ForEach([&](uint64_t sequence) { static_cast<void>(stream_.Acknowledge(sequence)); });

  if (encoding_ == Encoding::kPacked) {
    AddPacked(publisher, events, messages);
  } else {
    TACTUS_RETURN_IF_ERROR(AddPlain(publisher, events, messages));
  }
  for (ServerMessage& message : std::span(messages).subspan(first_part)) {
    auto& part = std::get<SnapshotPart>(message);
    part.epoch = epoch_;
    part.input_tick = order.input_tick;
    part.more = &message != &messages.back();
    part.may_be_lost = !is_ordered_ && order.may_be_lost && !stands_alone && messages.size() == 1;
  }
  shipment.has_waiting_ghosts = stream_.has_waiting_ghosts();

  const std::shared_ptr<MemoryLender>& lender = publisher.replicator().lender();
  if (!own_memory_) own_memory_.emplace(lender);
  own_memory_->Set(stream_.own_bytes());
  size_t bytes = 0;
  for (const ServerMessage& message : shipment.messages) bytes += OwnBytes(message);
  if (bytes >= MemoryLoan::kUnit) {
    shipment.memory = MemoryLoan(lender);
    shipment.memory.Set(bytes);
  }
  return shipment;
}

void SnapshotMaker::Forget() {
  stream_ = GhostStream({});
  own_memory_.reset();
}

Status SnapshotMaker::BorrowUnexpected(size_t bytes, MemoryLoan& extra) const {
  return extra.Resize(bytes - std::min(bytes, expected_bytes_));
}

Status SnapshotMaker::AddWelcome(const PlayLimits& limits, Publisher& publisher,
                                 std::vector<ServerMessage>& messages) {
  const Result<Publisher::Greeting>& greeting = publisher.greeting();
  if (!greeting.ok()) return greeting.status();
  if (std::exchange(greeted_with_, greeting->hash) == greeting->hash) return {};
  std::string_view schema = encoding_ == Encoding::kPacked ? greeting->schema : std::string_view();
  MemoryLoan extra(publisher.replicator().lender());
  // The image, and the parts that it is cut into.
  TACTUS_RETURN_IF_ERROR(
      BorrowUnexpected(schema.size() + (wants_content_ ? 2 * greeting->content.size() : 0), extra));
  Result<std::string> image = std::string();
  if (wants_content_) image = player_ ? ClientContentImage(*publisher.content(), player_) : greeting->content;
  if (!image.ok()) return image.status();
  std::string_view content = *image;
  for (bool more = true; more;) {
    Welcome part{publisher.epoch(), publisher.content()->settings().tick_rate, limits};
    part.schema = Cut(schema, kPartBytes);
    part.content = Cut(content, kPartBytes - part.schema.size());
    more = part.more = !schema.empty() || !content.empty();
    messages.emplace_back(std::move(part));
  }
  return {};
}

void SnapshotMaker::AddPacked(Publisher& publisher, const EventBatch& events,
                              std::vector<ServerMessage>& messages) {
  GhostStream::Packed packed = stream_.NextPacked(publisher.replicator());
  if (packed.bytes.size() <= kPartBytes) {
    messages.emplace_back(SnapshotPart{.sequence = packed.sequence, .packed = std::move(packed.bytes)});
  } else {
    for (std::string_view rest = packed.bytes; !rest.empty();)
      messages.emplace_back(SnapshotPart{.sequence = packed.sequence, .packed = Cut(rest, kPartBytes)});
  }
  AddEvents(publisher.content()->game(), events, messages);
}

Status SnapshotMaker::AddPlain(Publisher& publisher, const EventBatch& events,
                               std::vector<ServerMessage>& messages) {
  MemoryLoan extra(publisher.replicator().lender());
  size_t needed = 0;
  const auto make_room = [&](const GhostSnapshot& snapshot) {
    needed = std::max(needed, EstimatePlainBytes(snapshot));
    return BorrowUnexpected(needed, extra);
  };
  Status room;
  const auto measure = [&](const GhostSnapshot* baseline, const GhostSnapshot& snapshot) {
    size_t bytes = 0;
    if (room.ok()) room = make_room(snapshot);
    if (!room.ok()) return bytes;  // That fits, so the search ends.
    for (const std::string& part : publisher.plain().EncodeGhosts(publisher.ChangeOf(baseline, snapshot)))
      bytes += part.size();
    return bytes;
  };
  const GhostStream::Plain plain = stream_.NextPlain(publisher.replicator(), measure);
  TACTUS_RETURN_IF_ERROR(room);
  TACTUS_ASSIGN_OR_RETURN(
      Publisher::PlainParts ghosts,
      publisher.PlainGhosts(plain.baseline, plain.snapshot, [&] { return make_room(*plain.snapshot); }));
  // Another client may have had it encoded this time, and a world can grow a little.
  needed = std::max(needed, EstimatePlainBytes(*plain.snapshot));
  expected_bytes_ = std::max(kLeastExpectedBytes, needed + needed / 8);
  const PlainChange change = publisher.ChangeOf(plain.baseline.get(), *plain.snapshot);
  auto shared = ghosts.begin();
  for (std::string& head : publisher.plain().EncodeHeads(change, ghosts.size(), events)) {
    SnapshotPart part{.sequence = plain.sequence, .plain_head = std::move(head)};
    if (shared != ghosts.end()) part.plain = std::move(*shared++);
    messages.emplace_back(std::move(part));
  }
  return {};
}

}  // namespace tactus::netplay
