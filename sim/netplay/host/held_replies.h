#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/netplay/host/peer.h"

namespace tactus::netplay {

// The Welcomes and command outcomes that must not reach their players before the frames so far are durable,
// since a player takes them as promises. Any thread can use it.
class HeldReplies {
 public:
  // For all that the stream holds at this moment.
  void Add(const PeerPtr& peer) {
    peer->Access([&](Session& session) { marks_.emplace_back(peer, session.outcomes().mark()); });
  }
  // For a stream that has ended, which needs nothing more unless it holds an outcome.
  void AddIfOwed(const PeerPtr& peer) {
    peer->Access([&](Session& session) {
      if (session.outcomes().has_held()) marks_.emplace_back(peer, session.outcomes().mark());
    });
  }
  bool empty() const { return marks_.empty(); }

  // The frames are durable. This also releases whatever the same streams held earlier.
  void Release() const {
    for (const auto& mark : marks_)
      mark.first->Access([&](Session& session) { session.ReleaseReplies(mark.second); });
  }
  // For streams that have ended. They close now, with their outcomes if the frames are durable.
  void Finish(bool durable) const {
    if (durable) Release();
    for (const auto& mark : marks_) {
      mark.first->Access([](Session& session) { session.outcomes().DropHeld(); });
      // It has its Ending already. This writes it without help from threads that may be about to stop.
      mark.first->End({EndReason::kWorldEnded});
    }
  }

 private:
  std::vector<std::pair<PeerPtr, uint64_t>> marks_;
};

}  // namespace tactus::netplay
