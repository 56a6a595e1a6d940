#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/ecs/frame.h"
#include "sim/ecs/world_state.h"
#include "sim/netplay/host/held_replies.h"
#include "sim/netplay/host/outcome_log.h"
#include "sim/netplay/host/peer.h"

namespace tactus::netplay {

// Brings one player's inputs and commands into frames. It outlives the streams that the player uses.
class PlayerInputChannel {
 public:
  explicit PlayerInputChannel(PlayerId player) : player_(player) {}
  // For a player who had a seat on an earlier server.
  PlayerInputChannel(PlayerId player, OutcomeLog loaded)
      : player_(player), outcomes_(std::move(loaded)), last_loaded_(outcomes_.last()) {}

  // Null while the seat is held for the player.
  const PeerPtr& peer() const { return peer_; }
  ClientMode mode() const { return mode_; }
  // An input belongs to the stream that sent it, so the default stands until this one sends its own.
  void Attach(PeerPtr peer);
  void Detach() { peer_ = nullptr; }
  // The world is in a new history.
  void Restart();

  // Whether a strict world can run this tick as far as this player goes. If not, the input wakes the world.
  bool IsReady(int64_t tick);
  // The wait is over: the player is not waited for again until an input of its own comes in time.
  void StopWaiting() { timed_out_ = absent_ = true; }
  bool HasCommands() const;
  // New commands are refused with this reason, until it is cleared.
  void RefuseCommands(std::optional<std::string_view> reason) { refusal_ = reason; }

  // Adds the commands that are due by `tick`. Those that were applied before are answered instead.
  void AddCommands(int64_t tick, size_t most, std::vector<Command>& commands);
  // For a frame that advances from `before`. In a relay world the input goes to `relay`.
  void AddInput(const WorldState& before, Frame& frame, RelayTick& relay);
  void Answer(uint64_t sequence, const Status& status);
  // Adds the stream, if it has begun to hold a reply since the last call.
  void TakeHeldReplies(HeldReplies& replies);
  OutcomeLog& outcomes() { return outcomes_; }

 private:
  void SendOutcome(const CommandOutcome& outcome);
  // Returns whether the player's input for the tick is missing.
  bool TrackLateness(int64_t ready_through, const WorldState& before);

  PlayerId player_;
  PeerPtr peer_;
  ClientMode mode_ = ClientMode::kGhost;
  // OutcomeLog::ClientOf its stream.
  uint32_t client_ = 0;
  bool has_new_replies_ = false;

  // The last input of the present stream, or of the one that broke.
  std::optional<Input> last_input_;
  int64_t ready_through_ = 0;
  int64_t silent_ticks_ = 0;
  bool timed_out_ = false;
  // The default input stands in for it.
  bool absent_ = false;

  OutcomeLog outcomes_;
  // The last command that an earlier server took.
  std::optional<uint64_t> last_loaded_;
  // Up to this one they may have reached an earlier server. The loaded state lacks those above last_loaded_,
  // but a save need not, so they are not applied to a restored one.
  uint64_t last_sent_before_load_ = 0;
  bool was_restored_ = false;
  std::optional<std::string_view> refusal_;
};

}  // namespace tactus::netplay
