#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "sim/ecs/world.h"
#include "sim/ghosts/server/event_screen.h"
#include "sim/netplay/host/event_history.h"
#include "sim/netplay/host/peer.h"
#include "sim/netplay/host/snapshot_encoder.h"

namespace tactus::netplay {

// Takes a world's snapshots and events to its ghost clients and watchers. It holds nothing while it has none.
// Only the world's thread may use it.
class GhostFeed {
 public:
  // Which state the snapshots are made from.
  enum class Source : uint8_t {
    kWorld,  // The world's own, so they must be made before it changes.
    kCopy,   // A copy, so that another thread can make them while the world goes on.
  };
  struct Turn {
    // Null unless some client is due. Call its Encode and then its Finish, and Serve again if that was on
    // another thread.
    std::shared_ptr<SnapshotEncoder> encoder;
    // When to call again even if there is no new frame, or kNoTime.
    HostTime next = kNoTime;
  };

  // The encoder must outlive it and its turns.
  explicit GhostFeed(const PlainEncoder& plain = kNoPlainEncoder, ReplicatorOptions options = {})
      : plain_(plain), options_(std::move(options)) {}

  size_t size() const { return clients_.size(); }

  // Before a world's first frame, and so on a restore too.
  void Restart(World& world, const WorldStatus& status);
  void Add(PeerPtr peer);
  void Remove(const Peer& peer);
  void EndAll(const Ending& ending);
  // Before EndAll, if the world was left to a thread that can still tell the feed of despawns.
  void LeaveScreen() { screen_ = std::make_shared<EventScreen>(EventScreen::Clients::kGhost); }

  // After every frame.
  void Record(const World& world);
  // After any number of frames. It gives no encoder while the last has not finished.
  Turn Serve(const World& world, const WorldStatus& status, Source source, HostTime now);

 private:
  struct Client {
    PeerPtr peer;
    EventScreen::ClientId id = 0;
    // How far it has been told.
    EventHistory::Mark events;
  };

  // Notes what the clients of the last turn have got. False if that has not finished.
  bool SettleTurn();
  void FreeIfUnwatched();

  const PlainEncoder& plain_;
  const ReplicatorOptions options_;
  // The world's, whose settings limit a view that has had no snapshot yet.
  std::shared_ptr<const Content> content_;
  // In order of id.
  std::vector<Client> clients_;
  EventScreen::ClientId last_id_ = 0;
  std::shared_ptr<EventScreen> screen_ = std::make_shared<EventScreen>(EventScreen::Clients::kGhost);
  EventHistory events_;
  // Where the events of the last turn end.
  EventHistory::Mark turn_end_;
  std::shared_ptr<SnapshotEncoder> encoder_;
};

}  // namespace tactus::netplay
