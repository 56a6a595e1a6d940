#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/client/ghost_world.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/netplay/client/client_clock.h"
#include "sim/netplay/client/session_types.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// A ghost client's end of a Play stream, with no socket and no clock: messages and the time go in, and
// messages come out. Each frame, call Receive for what has come, then Update, then TakeOutgoing.
// After an error, end the stream.
class GhostSession {
 public:
  // For the joined parts of one Welcome or snapshot.
  static constexpr size_t kMaxMessageBytes = size_t{1} << 29;
  // Between two updates. More are counted as missed.
  static constexpr size_t kMaxEvents = 16'384;
  static constexpr TimeSpan kPingInterval = TimeSpan::Milliseconds(500);

  explicit GhostSession(SessionOptions options) : options_(std::move(options)) {}

  Status Receive(ServerMessage message, TimeSpan arrived);
  // Moves the timelines and the world on.
  Status Update(TimeSpan now);
  // What to send now. It need not be called while the transport is busy: only the newest input, view
  // and acknowledgement wait here.
  std::vector<ClientMessage> TakeOutgoing(TimeSpan now);

  void SetView(const View& view) { view_ = view; }
  // It is sent for the predicted tick. Fails for a spectator, and for a value that the game does not allow.
  Status SetInput(const RecordValue& input);

  // Null for a thin client, and before the Welcome. A restore can replace it.
  const GhostWorld* world() const { return world_.get(); }
  // The newest. Null from a Welcome until the next.
  const std::shared_ptr<const GhostSnapshot>& snapshot() const { return snapshot_; }
  Timelines timelines() const { return clock_ ? clock_->timelines() : Timelines(); }
  // These two are of the last Update.
  std::span<const Event> events() const { return events_; }
  std::span<const GhostAppearance> appearances() const { return appearances_; }
  // Makes the next Update add to those two, for a caller that has not read them.
  void KeepNews() { keep_news_ = true; }
  void DropNews();
  SessionStats stats() const;

 private:
  Status Handle(Welcome& part, TimeSpan arrived);
  Status Handle(SnapshotPart& part, TimeSpan arrived);
  Status Handle(const Pong& pong, TimeSpan arrived);
  Status Start(const Welcome& welcome);
  Status ReplaceWorld(std::string_view content_image);
  Status Apply(const GhostUpdate& update, int64_t epoch, TimeSpan arrived);
  Hello MakeHello() const;
  // The least time between two inputs or two views, which keeps within the server's limit.
  TimeSpan SendInterval() const;

  SessionOptions options_;
  // These are set by the Welcome.
  PlayLimits limits_;
  TimeSpan tick_length_;
  std::optional<PackedDecoder> decoder_;
  std::optional<ClientClock> clock_;
  std::unique_ptr<GhostWorld> world_;

  // The parts so far.
  Welcome welcome_;
  std::string packed_;

  std::shared_ptr<const GhostSnapshot> snapshot_;
  int64_t epoch_ = 0;
  uint64_t received_ = 0;
  uint64_t acknowledged_ = 0;
  std::vector<Event> new_events_;
  std::vector<Event> events_;
  // From a world that was replaced since the last Update.
  std::vector<GhostAppearance> replaced_;
  std::vector<GhostAppearance> appearances_;
  bool keep_news_ = false;
  SessionStats stats_;

  bool said_hello_ = false;
  enum class FullState : uint8_t { kNotNeeded, kNeeded, kRequested } full_state_ = FullState::kNotNeeded;
  std::optional<View> view_;
  std::optional<std::vector<Lane>> input_;
  TimeSpan next_ping_ = TimeSpan::Min();
  TimeSpan next_view_ = TimeSpan::Min();
  TimeSpan next_input_ = TimeSpan::Min();
};

}  // namespace tactus::netplay
