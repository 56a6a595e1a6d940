#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "sim/netplay/client/client_session.h"
#include "sim/netplay/client/frame_presenter.h"
#include "sim/netplay/client/input_delay.h"
#include "sim/netplay/client/input_schedule.h"
#include "sim/netplay/client/rollback_world.h"
#include "sim/netplay/press_latch.h"

namespace tactus::netplay {

// A lockstep or rollback client: it runs the game's rules on the server's frames.
//
// Both give each input to the first tick that it can reach the server for. A lockstep client shows confirmed
// ticks only, at an even pace, so its input delay is what the network needs. A rollback client shows that
// first tick, and guesses that the other players' inputs stay as they were.
class FrameSession final : public ClientSession {
 public:
  // A client that has more than either left to run asks for the full state instead.
  static constexpr size_t kMaxWaitingFrames = 2048;
  static constexpr size_t kMaxWaitingBytes = size_t{64} << 20;

  // Fails unless the options have a game, and are in range.
  static Status Check(const SessionOptions& options);
  explicit FrameSession(const SessionOptions& options)
      : ClientSession(options), presenter_(options.ghosts), delay_(options.simulation) {}

  // Fails for a spectator, and for a value that the game does not allow.
  Status SetInput(const RecordValue& input);

  bool has_state() const override { return world_.has_value(); }
  const WorldState* state() const override { return world_ ? &world_->state() : nullptr; }
  DrawnWorld drawn() const override { return presenter_.drawn(); }
  // With no guess in it. Null before the first state.
  const WorldState* confirmed_state() const { return world_ ? &world_->confirmed() : nullptr; }
  SessionStats stats() const override;

 private:
  struct OwnCommand {
    int64_t tick = 0;
    GameCommand command;
  };

  // As it came, since a few bytes can stand for a great many lanes.
  struct WaitingFrame {
    std::string bytes;
    bool advance = false;
  };

  Status OnWelcome(const Welcome& welcome) override;
  Status OnMessage(ServerMessage& message, TimeSpan arrived) override;
  Status OnUpdate(TimeSpan now) override;
  void OnCommand(int64_t tick, GameCommand command) override;
  void OnReconnect() override;
  void OnClockSetBack() override { inputs_.Restart(); }
  void CompleteHello(Hello& hello) const override;
  void AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) override;

  Status Handle(const StatePart& part, TimeSpan arrived);
  Status Handle(const Frames& part, TimeSpan arrived);
  Status Handle(const DesyncEvidence& part);
  void Report(const DesyncEvidence& evidence);

  bool predicts() const { return options().mode == ClientMode::kRollback; }
  void RunConfirmed();
  void ScheduleInput(TimeSpan now);
  void RunAhead();
  void Present(bool rolled_back);
  // The tick that a rollback client would like to show, and the one that its window allows.
  int64_t WantedTick() const;
  int64_t AllowedTick() const;
  void Guess(const WorldState& before, Frame& frame) const;

  RollbackWorld::Counts world_counts_;
  SessionStats counts_;
  std::optional<RollbackWorld> world_;
  FramePresenter presenter_;
  InputDelay delay_;
  // The world is in another epoch than the presenter shows.
  bool is_new_history_ = false;
  // The parts so far of one message.
  std::string parts_;

  // Received, and not yet run.
  std::deque<WaitingFrame> waiting_;
  size_t waiting_bytes_ = 0;
  // Of the last frame that has been taken from there.
  int64_t confirmed_tick_ = 0;
  // Of the state after the last of them.
  uint64_t newest_frame_ = 0;
  int64_t newest_tick_ = 0;
  bool newest_paused_ = false;
  // Frames are dropped until the full state comes.
  bool fell_behind_ = false;

  // As the game last set it.
  std::optional<RecordValue> input_;
  PressLatch presses_;
  InputSchedule inputs_;
  // The ticks before it ran while the player was joining, so their inputs were not late.
  int64_t first_input_tick_ = INT64_MAX;
  TimeSpan next_override_ = TimeSpan::Min();
  // Until a confirmed frame has them.
  std::deque<OwnCommand> own_commands_;

  // From a mismatch until its evidence.
  std::optional<RollbackWorld::Mismatch> mismatch_;
  // From a mismatch until the full state.
  bool is_wrong_ = false;
  std::vector<ClientMessage> outgoing_;
  std::vector<Event> scratch_;
};

}  // namespace tactus::netplay
