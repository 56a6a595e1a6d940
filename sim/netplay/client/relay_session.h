#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/netplay/client/client_session.h"
#include "sim/netplay/client/input_schedule.h"

namespace tactus::netplay {

// What one update brought a relay client, to be taken in this order.
struct RelayNews {
  // The game must load it. It comes on joining, after a restore and after a desync.
  std::optional<RelayState> state;
  // The game must run these.
  std::vector<RelayTick> ticks;
  // The game should then upload its state.
  bool wants_state = false;
  std::vector<RelayDesync> desyncs;
};

// A client of a relay world: it has a lockstep client's clock and inputs, and leaves the rules to the game.
class RelaySession final : public ClientSession {
 public:
  // Of the ticks that wait for Update. More is an error.
  static constexpr size_t kMaxWaitingBytes = size_t{256} << 20;
  static constexpr size_t kMaxUnsentChecksums = 256;

  // Unless `paced`, ticks are handed over as they come, which suits a game that rolls back by itself.
  RelaySession(SessionOptions options, bool paced) : ClientSession(std::move(options)), paced_(paced) {}

  // Each fails for a spectator, and for too many bytes.
  Status SetInput(std::string_view bytes);
  Status SendChecksum(int64_t tick, uint64_t value);
  // It goes a part at a time, between the inputs. One that comes meanwhile is dropped.
  Status UploadState(int64_t tick, std::string state);

  // The player's own input for a tick up to Timelines::predicted_tick that is not confirmed yet.
  std::string_view InputAt(int64_t tick) const;
  // Gives what has come since the last call.
  RelayNews TakeRelayNews() { return std::exchange(relay_news_, {}); }

  bool has_state() const override { return newest_tick_.has_value(); }
  const WorldState* state() const override { return nullptr; }
  SessionStats stats() const override;

 private:
  Status OnWelcome(const Welcome& welcome) override;
  Status OnMessage(ServerMessage& message, TimeSpan arrived) override;
  Status OnUpdate(TimeSpan now) override;
  void OnCommand(int64_t /*tick*/, GameCommand /*command*/) override {}
  void OnReconnect() override;
  void OnClockSetBack() override { inputs_.Restart(); }
  void CompleteHello(Hello& hello) const override;
  void AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) override;
  TimeSpan HeldUntil() const override { return upload_ ? next_part_ : TimeSpan::Max(); }

  Status Handle(RelayState& part, TimeSpan arrived);
  Status Handle(RelayTicks& message, TimeSpan arrived);
  Status CheckSize(std::string_view what, size_t bytes, size_t most) const;

  bool paced_;
  SessionStats counts_;
  RelayNews relay_news_;
  // The parts so far of a state.
  std::string parts_;
  // The world's tick at the last Welcome, which the log that follows a state leads up to.
  int64_t welcome_tick_ = 0;
  std::optional<int64_t> newest_tick_;
  std::deque<RelayTick> waiting_;
  size_t waiting_bytes_ = 0;
  // It knows that it is wrong, so a new stream must bring a state.
  bool is_wrong_ = false;

  InputSchedule inputs_;
  TimeSpan next_override_ = TimeSpan::Min();
  std::deque<Checksum> checksums_;
  std::optional<RelayState> upload_;
  size_t uploaded_ = 0;
  TimeSpan next_part_ = TimeSpan::Min();
};

}  // namespace tactus::netplay
