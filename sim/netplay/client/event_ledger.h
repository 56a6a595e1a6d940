#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "sim/netplay/client/session_types.h"

namespace tactus::netplay {

// Tells the game of each event once, however often its tick is run. Events are the same if their types and
// values are, even if a correction has moved one to another tick.
class EventLedger {
 public:
  // A predicted event can be confirmed this many ticks late, as it is after a late input.
  static constexpr int64_t kGraceTicks = 2;

  // Each appends what the game should hear to `news`.

  void Confirm(Event event, std::vector<ClientEvent>& news);
  // `expected` is all that the present prediction has after `confirmed_tick`.
  void Predict(std::span<const Event> expected, int64_t confirmed_tick, std::vector<ClientEvent>& news);
  void CancelAll(std::vector<ClientEvent>& news);

 private:
  using Key = std::tuple<std::string, std::vector<Lane>, std::optional<PlayerId>>;
  // An event that the game has heard as predicted.
  struct Open {
    uint64_t id = 0;
    int64_t tick = 0;
    // The present prediction has it.
    bool expected = false;
  };

  static Key KeyOf(const Event& event) { return {event.type, event.lanes, event.player}; }
  // Of those that are not expected yet; the end if there is none.
  static std::vector<Open>::iterator Nearest(std::vector<Open>& open, int64_t tick);
  void CancelThrough(int64_t tick, std::vector<ClientEvent>& news);

  std::map<Key, std::vector<Open>> open_;
  uint64_t last_id_ = 0;
};

}  // namespace tactus::netplay
