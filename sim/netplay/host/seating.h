#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/ecs/frame.h"
#include "sim/ecs/frame_report.h"
#include "sim/ecs/world_state.h"
#include "sim/netplay/host/held_replies.h"
#include "sim/netplay/host/peer.h"
#include "sim/netplay/host/player_input_channel.h"
#include "sim/netplay/host/seat_notes.h"

namespace tactus::netplay {

struct PlayerInfo {
  PlayerId player = 0;
  // Empty while the seat is held for it.
  std::optional<ClientMode> mode;
};

// Keeps a world's seats equal to its players, and orders their joins, leaves, commands and inputs into
// frames.
class Seating {
 public:
  explicit Seating(HostObserver& observer) : observer_(observer) {}

  // For a state that was loaded. Its seats are held for whoever comes for them first.
  void Hold(const WorldState& state, SeatNotes notes, HostTime now);
  // For a state that replaces another: seats with no player are given up, and the reverse.
  void Restart(const WorldState& state);

  // Gives true if the player has resumed a seat, and false if it joins in the next frame.
  Result<bool> Add(const PeerPtr& peer, const WorldState& state, HostTime now);
  // For a stream that has ended. If it has a seat, that is held, or given up in the next frame.
  void Remove(const Peer& peer, const WorldState& state, HostTime now);
  // Gives up the seats that have been held for too long. Returns when the next will have been, or kNoTime.
  HostTime Expire(HostTime now);
  void EndAll(const Ending& ending);
  // These three are as in PlayHost.
  std::string TakeNote(bool whole);
  HeldReplies TakeHeldReplies();
  HeldReplies TakeLastReplies() { return std::exchange(last_replies_, {}); }

  bool empty() const { return players_.empty(); }
  std::vector<PlayerInfo> players() const;
  std::vector<PeerPtr> peers() const;
  bool holds_seats() const;
  // Joins and leaves, and the last commands of those who leave.
  size_t waiting_commands() const { return commands_.size(); }
  bool HasPlayerCommands() const;

  // When the next tick can run: at once, unless the world is strict and an input is missing.
  HostTime TickReadyAt(const WorldState& state, HostTime now);
  // Adds to the frame's own commands, and sets the rest of it. `standing_still` takes commands whatever their
  // tick.
  void Fill(const WorldState& state, bool standing_still, Frame& frame);
  // After that frame. Ends those who got no seat, and gives those who have just got their first.
  std::vector<PeerPtr> Settle(const Frame& frame, const FrameReport& report);

 private:
  struct Player {
    PlayerInputChannel channel;
    std::optional<TeamId> team;
    // Empty for a seat that was loaded with the world, and for a player who cannot resume.
    std::string token;
    // It has had a seat, if only before a restore.
    bool seated = false;
    HostTime held_until = kNoTime;
    // Hello::owns_seat of its last stream.
    bool owned = false;
  };
  using Players = std::map<PlayerId, Player>;

  // Whether this client may have a seat that is taken or held.
  static Status CheckClaim(const Player& player, const Hello& hello);
  void Join(PlayerId player, std::optional<TeamId> team);
  Players::iterator GiveUp(Players::iterator player);
  void Resume(Player& player, const PeerPtr& peer);
  void SettleJoin(Players::iterator player, const Status& status, std::vector<PeerPtr>& admitted);

  HostObserver& observer_;
  Players players_;
  std::vector<Command> commands_;
  HeldReplies last_replies_;
  // Where the commands of the last Fill begin in its frame.
  size_t first_command_ = 0;
  // The refusals that the game's screens made in it, by the command's place.
  std::map<size_t, Status> screened_;
  std::optional<HostTime> waiting_since_;
  // Until then a resuming player who has no seat gets one, because of SeatNotes::may_lack_seats.
  std::optional<HostTime> reseat_until_;
  // Whether the last note said so.
  bool noted_reseating_ = false;
};

}  // namespace tactus::netplay
