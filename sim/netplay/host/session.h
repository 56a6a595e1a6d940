#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/netplay/host/ending.h"
#include "sim/netplay/host/frame_outbox.h"
#include "sim/netplay/host/ghost_sender.h"
#include "sim/netplay/host/host_time.h"
#include "sim/netplay/host/intake.h"
#include "sim/netplay/host/liveness.h"
#include "sim/netplay/host/outcome_queue.h"
#include "sim/netplay/host/rate_limit.h"
#include "sim/netplay/host/snapshot_maker.h"
#include "sim/netplay/host/world_status.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// A client that only listens. It takes no seat, gets no Welcome, and acknowledges nothing.
struct Watch {
  // Whose eyes it sees with, and how.
  Hello hello;
  // It gets at most one snapshot in each such period of the clock.
  HostTime period{};
  // 0 for no end.
  uint64_t max_snapshots = 0;
};

// The host's rules for one client. It has no socket, clock or lock: messages and the time go in, and
// things for the transport to do come out.
class Session {
 public:
  // Receive the client's next message.
  struct Read {};
  // Cut the stream without a word, since the client does not take the write that is in flight.
  struct Abort {};
  // A ServerMessage is to be written, and an Ending closes the stream. Nothing follows an Ending.
  using Action = std::variant<Read, ServerMessage, Abort, Ending>;

  // How often a stream asks again for memory that it was refused, and for how long.
  static constexpr HostTime kMemoryRetry = std::chrono::milliseconds(250);
  static constexpr HostTime kMemoryPatience = std::chrono::seconds(5);

  Session(const Timeouts& timeouts, HostTime now);
  Session(const Timeouts& timeouts, const Watch& watch);

  // Messages a second, from 1 to 1,000,000, in place of what suits the world's tick rate. 0 keeps that.
  void LimitRate(int32_t rate) { rate_ = rate; }

  // For the transport.

  // Call until it gives nothing, after every other call. At most one read and one write are in flight.
  std::optional<Action> NextAction(HostTime now);
  // Answers a Read. Gives what became of the message's input, if it had one.
  std::optional<InputFate> Receive(ClientMessage message, HostTime now);
  // Answers a Read: the client will send no more.
  void ReceiveClose();
  void OnWritten(GhostSender::Carriage carriage = GhostSender::Carriage::kReliable);
  // Only the first reason counts. Outcomes go first, so the Ending waits while any is held.
  void End(Ending ending);
  const std::optional<Ending>& ending() const { return ending_; }
  // When to call NextAction even if nothing else happens, or kNoTime. A new deadline is never less than
  // Timeouts::stall away, or than Timeouts::silence from the start.
  HostTime deadline() const { return liveness_.deadline(); }

  // For a datagram lane.

  // As Receive, for a message that answers no Read. It must come after the Hello and SetWorld.
  std::optional<InputFate> ReceiveAside(ClientMessage message, HostTime now);
  void ReceiveReceipts(SnapshotReceipts receipts);
  // Makes the next message an empty Repeat, for the lane to fill.
  void RequestRepeat() { wants_repeat_ = !ending_ || wants_repeat_; }
  // Makes one come before the Ending too.
  void RepeatAtEnd() { repeats_at_end_ = true; }
  void PaceSnapshots(const SnapshotPace& pace);

  // For the world.

  bool watching() const { return watching_; }
  // Once this is set, the host finds the world and the seat, and then calls SetWorld.
  const std::optional<Hello>& hello() const { return hello_; }
  // Call whenever any of it has changed.
  void SetWorld(const WorldStatus& world);
  const WorldStatus& world() const { return world_; }
  // From now on, its unsent messages count with the lender until OnWritten.
  void SetLender(std::shared_ptr<MemoryLender> lender) { memory_ = MemoryLoan(std::move(lender)); }
  // There is no memory for the snapshot or the state that is due. That is put off for kMemoryRetry, and the
  // stream ends with `cause` once it has waited for kMemoryPatience.
  void Postpone(const Status& cause, HostTime now);
  // Whether it has a seat, or is about to.
  bool is_player() const { return !watching_ && hello_->player.has_value(); }
  Intake& intake() { return intake_; }
  // For any client but a ghost client.
  FrameOutbox& frames() { return frames_; }
  // Whether a full state should be started now, with BeginState.
  HostTime StateDue() const;
  // Gives the number that FrameOutbox::SetImage takes.
  uint64_t BeginState(HostTime now);
  // Starts a stream that needs no full state.
  void BeginResumed();
  // A small message that goes ahead of snapshots and frames. Each answers one of the client's, or is rare.
  void Tell(ServerMessage message) { notices_.push_back(std::move(message)); }
  // The client has a seat, which has taken commands up to this one. Its Welcome says both, and so nothing is
  // written until ReleaseReplies.
  void Seat(uint64_t last_command);
  OutcomeQueue& outcomes() { return outcomes_; }
  // Lets the Welcome go, and the outcomes up to an OutcomeQueue::mark.
  void ReleaseReplies(uint64_t mark);
  // Whether NextAction has a message to write, or an Ending that no longer waits.
  bool HasOutput() const;

  // For whoever encodes.

  // When the client should get a snapshot of the world as it is now. kNoTime if it has no room for one, or
  // there is nothing to tell it.
  HostTime SnapshotDue() const { return DueFor(world_.version); }
  // Empty unless a snapshot of this state is due. `input_tick` is as it was in that state.
  std::optional<SnapshotOrder> TakeOrder(Version version, int64_t input_tick, HostTime now);
  // Between TakeOrder and Deliver, another thread can use this while the session goes on. Once the
  // stream has ended, it has no baselines.
  SnapshotMaker& maker() { return ghosts_->maker(); }
  void Deliver(Shipment shipment);

 private:
  enum class Reading : uint8_t { kIdle, kInFlight, kClosed };

  void Accept(Hello hello);
  Status Apply(ClientMessage& message, std::optional<InputFate>& fate);
  Status Acknowledge(uint64_t sequence);
  void NoteHeard(HostTime now);
  // Clears the deadline of a window that is no longer full.
  void CheckWindow();
  std::optional<Action> NextClosingAction(HostTime now);
  std::optional<ServerMessage> NextMessage(HostTime now);
  ServerMessage NextOfShipment(HostTime now);
  void Greet();
  void CountMemory() { memory_.Set((ghosts_ ? ghosts_->waiting_bytes() : 0) + writing_bytes_); }
  Pong MakePong(Ping ping, HostTime now) const;
  HostTime DueFor(Version version) const;

  const bool watching_;
  std::optional<Hello> hello_;
  WorldStatus world_;
  PlayLimits limits_;
  int32_t rate_ = 0;
  RateLimit messages_;
  Liveness liveness_;
  Intake intake_;
  std::optional<Ending> ending_;

  // The transport.
  Reading reading_ = Reading::kIdle;
  bool writing_ = false;
  bool welcomed_ = false;
  bool finished_ = false;

  // What waits to be written, most urgent first. A ghost client has `ghosts_`, and any other uses `frames_`.
  bool wants_repeat_ = false;
  bool repeats_at_end_ = false;
  std::optional<Ping> ping_;
  OutcomeQueue outcomes_;
  std::vector<ServerMessage> notices_;
  std::optional<GhostSender> ghosts_;
  FrameOutbox frames_;
  // Set for a player until its seat is durable.
  bool holds_welcome_ = false;
  uint64_t last_command_ = 0;

  // It covers the OwnBytes of the snapshot that waits, and of the write in flight.
  MemoryLoan memory_;
  size_t writing_bytes_ = 0;
  // Set while it waits for memory.
  std::optional<HostTime> postponed_since_;
  HostTime postponed_until_{};
};

}  // namespace tactus::netplay
