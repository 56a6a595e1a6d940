#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "sim/netplay/host/host_time.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

using SharedBytes = std::shared_ptr<const std::string>;

// What waits to be written to a client that gets frames or relay ticks: a full state, and then all that
// follows it. Clients share the bytes. One that falls too far behind gets another full state instead.
class FrameOutbox {
 public:
  static constexpr size_t kMaxWaitingFrames = 2048;
  static constexpr size_t kMaxWaitingBytes = size_t{32} << 20;

  // Drops all that has not been begun, and takes no frames until there is a state.
  void Restart();
  bool needs_state() const { return needs_state_; }
  // When it should get a state, or kNoTime. HoldState keeps full states apart.
  HostTime state_due() const { return needs_state_ ? next_state_ : kNoTime; }
  void HoldState(HostTime until) { next_state_ = until; }

  void Greet(Welcome welcome) { welcome_ = std::move(welcome); }
  // Goes on from what the client has.
  void Resume();
  void AddEvidence(SharedBytes dump, bool exact);
  // Keeps a place for the state, and takes frames again. Gives the number of that place.
  uint64_t AwaitState(int64_t epoch);
  // Each fills the place, unless a restart has dropped it. A relay's `ticks` are as in AddRelayTicks.
  void SetImage(uint64_t place, SharedBytes image);
  void SetRelayState(uint64_t place, int64_t tick, SharedBytes state, SharedBytes ticks);

  // From WriteConfirmedFrame.
  void AddFrame(SharedBytes frame) { AddCounted({Kind::kFrames, std::move(frame)}); }
  // Each tick's Frame::payload, written by ByteWriter::Text. The last is of `first` or a later tick.
  void AddRelayTicks(int64_t first, SharedBytes ticks) {
    AddCounted({.kind = Kind::kRelayTicks, .bytes = std::move(ticks), .tick = first});
  }

  bool HasNext() const { return welcome_ || (!parcels_.empty() && parcels_.front().bytes != nullptr); }
  std::optional<ServerMessage> Next();
  // The client has had the whole of its last state, or has resumed.
  bool has_started() const { return has_started_ && !welcome_ && !needs_state_; }
  bool is_in_parts() const { return !parcels_.empty() && parcels_.front().sent > 0; }

 private:
  enum class Kind : uint8_t { kImage, kFrames, kEvidence, kRelayState, kRelayTicks };
  struct Parcel {
    Kind kind = Kind::kFrames;
    // Null for a state that is still being made.
    SharedBytes bytes;
    size_t sent = 0;
    int64_t epoch = 0;
    int64_t tick = 0;
    bool exact = false;
    // It counts against the limits.
    bool counted = false;
  };

  void AddCounted(Parcel parcel);
  // The place that is kept for a state, or the end.
  std::deque<Parcel>::iterator Find(uint64_t place);
  // Appends the next part of the first parcel, and returns whether that has more.
  bool TakePart(std::string& out);
  void PopParcel();
  Frames NextFrames();
  RelayTicks NextRelayTicks();
  bool NextIs(Kind kind) const { return !parcels_.empty() && parcels_.front().kind == kind; }

  std::optional<Welcome> welcome_;
  std::deque<Parcel> parcels_;
  size_t waiting_bytes_ = 0;
  uint64_t place_ = 0;
  bool needs_state_ = true;
  HostTime next_state_{};
  bool has_started_ = false;
};

}  // namespace tactus::netplay
