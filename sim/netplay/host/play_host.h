#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/ecs/world.h"
#include "sim/netplay/host/frame_feed.h"
#include "sim/netplay/host/held_replies.h"
#include "sim/netplay/host/peer.h"
#include "sim/netplay/host/relay_host.h"
#include "sim/netplay/host/seating.h"

namespace tactus::netplay {

// The host's rules for one world: who may come, what goes into each frame, and what input and relay clients
// get. It has no socket, clock or lock. Its caller steps the world, and hands ghost clients to a GhostFeed.
//
// Each frame is Fill, World::Step and Settle. Serve follows any number of them, and so does taking the
// replies.
class PlayHost {
 public:
  class Observer : public HostObserver {
   public:
    // It is in, and has its seat if it wanted one.
    virtual void OnGhostAdmitted(const PeerPtr& peer) = 0;
    // Call its Ship soon, and best on another thread.
    virtual void OnShipment(StateShipment shipment) = 0;
  };

  // With a lender, what it holds for clients is borrowed first. One that is refused waits, as in
  // Session::Postpone.
  explicit PlayHost(Observer& observer, const std::shared_ptr<MemoryLender>& lender = nullptr)
      : observer_(observer),
        lender_(lender),
        seating_(observer),
        feed_(observer, lender),
        relay_(observer, lender) {}

  // For a world's first state. The seats that it has are held for their players. `notes` must be of the
  // frames up to this state, or empty.
  void Start(const WorldState& state, HostTime now, SeatNotes notes = {});
  // For a state that replaces the last, in a new epoch.
  void Restart(const WorldState& state, const WorldStatus& status);
  void EndAll(const Ending& ending);

  // Refuses the client, or lets it in: a new player after the next frame, and any other at once.
  void Admit(const PeerPtr& peer, const WorldState& state, const WorldStatus& status, HostTime now);
  // For a stream that has ended.
  void Release(const Peer& peer, const WorldState& state, HostTime now);

  const Seating& seating() const { return seating_; }
  // Of lockstep, rollback and relay clients.
  size_t stream_count() const { return feed_.size() + relay_.size(); }
  // Whether time should stand still because nobody plays.
  bool IsIdle(const WorldState& state) const;
  // When the world should be deleted because nobody plays, or kNoTime.
  HostTime ExpiresAt(const WorldState& state) const;
  // Whether a frame that does not advance time is needed, if no tick is coming.
  bool HasCommands(bool standing_still) const;
  HostTime TickReadyAt(const WorldState& state, HostTime now) { return seating_.TickReadyAt(state, now); }

  // As in Seating.
  void Fill(const WorldState& state, bool standing_still, Frame& frame);
  void Settle(const Frame& frame, const World& world, const WorldStatus& status);
  // After Settle: what to store in the same commit as the frame, for SeatNotes, or else nothing. A note that
  // is `whole` needs no earlier one.
  std::string TakeNote(bool whole) { return seating_.TakeNote(whole); }
  // Release them once the frames so far are durable, or at once if the world is not stored.
  [[nodiscard]] HeldReplies TakeHeldReplies() { return seating_.TakeHeldReplies(); }
  // Those of streams that have ended, which stay open until HeldReplies::Finish. Take them after EndAll too.
  [[nodiscard]] HeldReplies TakeLastReplies() { return seating_.TakeLastReplies(); }
  // Returns when to call again even if there is no new frame, or kNoTime.
  HostTime Serve(const World& world, const WorldStatus& status, HostTime now);

 private:
  // Refuses a client that this world does not take, and returns whether it takes it.
  bool CheckAllowed(const PeerPtr& peer, const WorldState& state);
  void LetIn(const PeerPtr& peer, const WorldState& state, const WorldStatus& status);

  Observer& observer_;
  std::shared_ptr<MemoryLender> lender_;
  Seating seating_;
  FrameFeed feed_;
  RelayHost relay_;
  std::optional<uint64_t> content_hash_;
  // While time stands still, players' commands make no more frames than the tick rate would.
  bool is_players_turn_ = false;
  HostTime next_players_turn_{};
  // kNoTime while there are players.
  HostTime empty_since_ = kNoTime;
};

}  // namespace tactus::netplay
