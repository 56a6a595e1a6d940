#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Compares the checksums of a relay world's players. The majority is right.
class ChecksumReferee {
 public:
  // Past this many ticks with votes, the oldest is forgotten.
  static constexpr size_t kMaxBallots = 512;

  struct Verdict {
    PlayerId player = 0;
    RelayDesync desync;
  };

  void Clear() { ballots_.clear(); }
  // A player's first vote for a tick counts.
  void Vote(PlayerId player, int64_t tick, uint64_t checksum);
  // For a player who has left, or is known to be wrong: its votes no longer count towards any decision.
  void Withdraw(PlayerId player);
  // Gives each vote once, with what the majority had. A tick is decided when more than half of the `players`
  // agree, or all have voted, or it is no later than `closed_through`, when more than half of its votes are
  // enough.
  std::vector<Verdict> Decide(size_t players, int64_t closed_through);

 private:
  struct Cast {
    uint64_t checksum = 0;
    bool judged = false;
  };
  struct Ballot {
    std::map<PlayerId, Cast> votes;
    bool decided = false;
    bool has_unjudged = false;
    std::optional<uint64_t> majority;
  };

  static void Count(Ballot& ballot, size_t players, bool closed);

  std::map<int64_t, Ballot> ballots_;
};

}  // namespace tactus::netplay
