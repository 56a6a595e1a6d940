#include "sim/netplay/host/frame_outbox.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "sim/base/bytes.h"

namespace tactus::netplay {

void FrameOutbox::Restart() {
  // Parts must be seen through, but relay ticks stand alone.
  parcels_.resize(is_in_parts() && !NextIs(Kind::kRelayTicks) ? 1 : 0);
  if (!parcels_.empty()) parcels_.front().counted = false;
  waiting_bytes_ = 0;
  needs_state_ = true;
}

void FrameOutbox::Resume() {
  needs_state_ = false;
  has_started_ = true;
}

void FrameOutbox::AddEvidence(SharedBytes dump, bool exact) {
  parcels_.push_back({.kind = Kind::kEvidence, .bytes = std::move(dump), .exact = exact});
}

uint64_t FrameOutbox::AwaitState(int64_t epoch) {
  needs_state_ = has_started_ = false;
  parcels_.push_back({.kind = Kind::kImage, .epoch = epoch});
  return ++place_;
}

std::deque<FrameOutbox::Parcel>::iterator FrameOutbox::Find(uint64_t place) {
  return place == place_ ? std::ranges::find(parcels_, nullptr, &Parcel::bytes) : parcels_.end();
}

void FrameOutbox::SetImage(uint64_t place, SharedBytes image) {
  if (const auto parcel = Find(place); parcel != parcels_.end()) parcel->bytes = std::move(image);
}

void FrameOutbox::SetRelayState(uint64_t place, int64_t tick, SharedBytes state, SharedBytes ticks) {
  const auto parcel = Find(place);
  if (parcel == parcels_.end()) return;
  *parcel = {.kind = Kind::kRelayState, .bytes = std::move(state), .epoch = parcel->epoch, .tick = tick};
  if (!ticks->empty())
    parcels_.insert(parcel + 1, {.kind = Kind::kRelayTicks, .bytes = std::move(ticks), .tick = tick + 1});
}

void FrameOutbox::AddCounted(Parcel parcel) {
  if (needs_state_ || parcel.bytes->empty()) return;
  if (parcels_.size() >= kMaxWaitingFrames || waiting_bytes_ >= kMaxWaitingBytes) return Restart();
  waiting_bytes_ += parcel.bytes->size();
  parcel.counted = true;
  parcels_.push_back(std::move(parcel));
}

std::optional<ServerMessage> FrameOutbox::Next() {
  if (!HasNext()) return std::nullopt;
  if (welcome_ && !is_in_parts()) return *std::exchange(welcome_, std::nullopt);
  if (NextIs(Kind::kFrames)) return NextFrames();
  if (NextIs(Kind::kRelayTicks)) return NextRelayTicks();
  const Parcel parcel = parcels_.front();
  std::string part;
  const bool more = TakePart(part);
  if (parcel.kind == Kind::kEvidence) return DesyncEvidence{std::move(part), parcel.exact, more};
  has_started_ = has_started_ || !more;
  if (parcel.kind == Kind::kImage) return StatePart{parcel.epoch, std::move(part), more};
  return RelayState{parcel.epoch, parcel.tick, std::move(part), more};
}

bool FrameOutbox::TakePart(std::string& out) {
  Parcel& parcel = parcels_.front();
  const std::string_view part = std::string_view(*parcel.bytes).substr(parcel.sent, kPartBytes);
  out += part;
  parcel.sent += part.size();
  if (parcel.sent < parcel.bytes->size()) return true;
  PopParcel();
  return false;
}

void FrameOutbox::PopParcel() {
  if (parcels_.front().counted) waiting_bytes_ -= parcels_.front().bytes->size();
  parcels_.pop_front();
}

Frames FrameOutbox::NextFrames() {
  Frames frames;
  while (NextIs(Kind::kFrames) && frames.data.size() < kPartBytes) frames.more = TakePart(frames.data);
  return frames;
}

RelayTicks FrameOutbox::NextRelayTicks() {
  constexpr size_t kTickOverhead = 16;
  RelayTicks message;
  for (size_t bytes = 0; NextIs(Kind::kRelayTicks) && bytes < kPartBytes;) {
    Parcel& parcel = parcels_.front();
    ByteReader in(std::string_view(*parcel.bytes).substr(parcel.sent));
    const std::string_view tick = in.Text();
    message.ticks.push_back(RelayTick::Decode(parcel.tick++, tick));
    bytes += 3 * tick.size() + kTickOverhead;  // At most, as protobuf.
    parcel.sent = parcel.bytes->size() - in.rest().size();
    if (in.rest().empty()) PopParcel();
  }
  return message;
}

}  // namespace tactus::netplay
