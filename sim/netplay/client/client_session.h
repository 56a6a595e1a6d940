#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/netplay/client/client_clock.h"
#include "sim/netplay/client/drawn_world.h"
#include "sim/netplay/client/event_ledger.h"
#include "sim/netplay/client/session_types.h"
#include "sim/netplay/messages.h"
#include "sim/netplay/snapshot_receipts.h"

namespace tactus::netplay {

// A client's end of a Play stream, with no socket and no clock: messages and the time go in, and messages
// come out. This is what all modes share: the greeting, the clock, heartbeats, commands and resuming.
//
// Each frame, call Receive for what has come, then Update, then TakeOutgoing. After an error, end the stream.
class ClientSession {
 public:
  // For the joined parts of one message.
  static constexpr size_t kMaxMessageBytes = size_t{1} << 29;
  static constexpr TimeSpan kPingInterval = TimeSpan::Milliseconds(500);
  static constexpr TimeSpan kSilenceTimeout = TimeSpan::Seconds(5);

  explicit ClientSession(SessionOptions options) : options_(std::move(options)) {}
  ClientSession(const ClientSession&) = delete;
  ClientSession& operator=(const ClientSession&) = delete;
  virtual ~ClientSession() = default;

  Status Receive(ServerMessage message, TimeSpan arrived);
  // Moves the timelines and the world on.
  Status Update(TimeSpan now);
  // For when nothing more will come: it holds no tick back, and cancels the events that were only predicted.
  Status LastUpdate(TimeSpan now);
  // What to send now. It need not be called while the transport is busy, since what waits here is bounded.
  std::vector<ClientMessage> TakeOutgoing(TimeSpan now);

  // When TakeOutgoing can next have something to give, unless the session is used before then.
  TimeSpan NextSend(TimeSpan now) const;

  // For a client that is about to leave: TakeOutgoing then holds nothing back, once there is a Welcome.
  virtual void Hurry() { command_debt_until_ = TimeSpan::Min(); }
  size_t unsent_commands() const { return commands_.size() - commands_sent_; }

  // Whether the server has left a Hello or a Ping unanswered for so long that the stream must be dead.
  bool IsServerSilent(TimeSpan now) const {
    return unanswered_since_ && now - *unanswered_since_ > kSilenceTimeout;
  }
  // For a datagram lane. The first gives the snapshots of this stream that were decoded. The second says how
  // many more times each input is sent, so that the clock leaves time for the last.
  virtual SnapshotReceipts receipts() const { return {}; }
  void SetInputCopies(int copies);
  // The stream has broken, and what follows is on a new one. It needs SessionOptions::resume_token.
  void Reconnect();
  // The present stream has had its Welcome.
  bool welcomed() const { return welcomed_; }
  // Of the last Welcome.
  const PlayLimits& limits() const { return limits_; }
  // Empty for a spectator. If the options named none, the Welcome can, from the player's token.
  std::optional<PlayerId> player() const { return options_.player; }
  // Both are 0 before the first Welcome.
  int64_t epoch() const { return epoch_; }
  int32_t tick_rate() const {
    return clock_ ? static_cast<int32_t>(TimeSpan::kUnitsPerSecond / tick_length_.raw()) : 0;
  }
  // As in ClientClock.
  int64_t input_tick() const { return clock_ ? clock_->input_tick() : 0; }

  // Gives the sequence number that its outcome will have. It fails for a spectator, for a value that the game
  // does not allow, before the first Welcome, and while kMaxOpenCommands have no outcome.
  Result<uint64_t> SendCommand(const RecordValue& command);

  // Whether the first state has come.
  virtual bool has_state() const = 0;
  // Null for a client that keeps no world, and before the first state. Any Receive can replace it.
  virtual const WorldState* state() const = 0;
  // What the last Update showed. It lasts until the next, whatever is received meanwhile.
  virtual DrawnWorld drawn() const { return {}; }
  Timelines timelines() const { return clock_ ? clock_->timelines() : Timelines(); }
  virtual SessionStats stats() const = 0;

  // What the last Update brought.
  struct News {
    std::vector<ClientEvent> events;
    std::vector<CommandOutcome> outcomes;
    std::vector<GhostAppearance> appearances;
    std::vector<Desync> desyncs;
  };
  const News& news() const { return news_; }
  // Makes the next Update add to the news, for a caller that has not read it.
  void KeepNews() { keep_news_ = true; }
  void DropNews() { news_ = {}; }
  // Takes the outcomes that have come since the last Update, which the news will then not have.
  std::vector<CommandOutcome> TakeOutcomes() { return std::exchange(coming_.outcomes, {}); }

 protected:
  // The whole of it. By then limits() and clock() suit it.
  virtual Status OnWelcome(const Welcome& welcome) = 0;
  // Any message that is not for every mode.
  virtual Status OnMessage(ServerMessage& message, TimeSpan arrived) = 0;
  // Once there is a state, with the clock moved on.
  virtual Status OnUpdate(TimeSpan now) = 0;
  virtual void OnCommand(int64_t tick, GameCommand command) = 0;
  virtual void OnReconnect() = 0;
  // Before OnWelcome, if the timelines had run on past a world that stood still. Ticks that they had passed
  // are to come again.
  virtual void OnClockSetBack() {}
  virtual void CompleteHello(Hello& hello) const = 0;
  virtual void AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) = 0;
  // When AddOutgoing will give what it has held back.
  virtual TimeSpan HeldUntil() const { return TimeSpan::Max(); }

  static Status Join(std::string& whole, std::string_view part);
  // Whether the time has come, in which case the next is set.
  static bool TakeTurn(TimeSpan& next, TimeSpan now, TimeSpan interval);
  // The clock's, and the reconnects.
  void AddSharedStats(SessionStats& stats) const;
  Status CheckInput(const RecordValue& input) const;
  // The least time between two messages of one kind, which keeps within the server's limit.
  TimeSpan SendInterval() const;
  // Returns whether it is another than before, in which case the clock starts again.
  bool EnterEpoch(int64_t epoch);

  const SessionOptions& options() const { return options_; }
  // It is in LastUpdate.
  bool is_ending() const { return is_ending_; }
  // Only after the first Welcome.
  ClientClock& clock() { return *clock_; }
  const ClientClock& clock() const { return *clock_; }
  // What the next Update will bring.
  News& coming() { return coming_; }
  EventLedger& ledger() { return ledger_; }

 private:
  Status Greet(Welcome& part, TimeSpan arrived);
  void Settle(CommandOutcome outcome);
  Hello MakeHello() const;
  void AddCommands(TimeSpan now, std::vector<ClientMessage>& messages);

  SessionOptions options_;
  bool said_hello_ = false;
  bool welcomed_ = false;
  uint64_t reconnects_ = 0;
  // The parts so far.
  Welcome welcome_;

  // These are set by a Welcome.
  PlayLimits limits_;
  TimeSpan tick_length_;
  std::optional<ClientClock> clock_;
  int64_t epoch_ = 0;

  TimeSpan next_ping_ = TimeSpan::Min();
  std::optional<TimeSpan> unanswered_since_;

  // Those with no outcome yet, and how many of them this stream has had.
  std::deque<PlayerCommand> commands_;
  size_t commands_sent_ = 0;
  uint64_t last_sequence_ = 0;
  // On any stream.
  uint64_t last_sent_ = 0;
  // When it will have no command counted against its rate.
  TimeSpan command_debt_until_ = TimeSpan::Min();

  EventLedger ledger_;
  News coming_;
  News news_;
  bool keep_news_ = false;
  bool is_ending_ = false;
};

}  // namespace tactus::netplay
