#include "sim/netplay/host/checksum_referee.h"

#include <utility>

namespace tactus::netplay {

void ChecksumReferee::Vote(PlayerId player, int64_t tick, uint64_t checksum) {
  Ballot& ballot = ballots_[tick];
  if (ballot.votes.try_emplace(player, Cast{checksum}).second) ballot.has_unjudged = true;
  if (ballots_.size() > kMaxBallots) ballots_.erase(ballots_.begin());
}

void ChecksumReferee::Withdraw(PlayerId player) {
  for (auto& [tick, ballot] : ballots_) {
    if (!ballot.decided) ballot.votes.erase(player);
  }
  std::erase_if(ballots_, [](const auto& entry) { return entry.second.votes.empty(); });
}

void ChecksumReferee::Count(Ballot& ballot, size_t players, bool closed) {
  const bool complete = closed || ballot.votes.size() >= players;
  const size_t electorate = complete ? ballot.votes.size() : players;
  std::map<uint64_t, size_t> counts;
  for (const auto& [player, vote] : ballot.votes) {
    if (2 * ++counts[vote.checksum] > electorate) ballot.majority = vote.checksum;
  }
  ballot.decided = complete || ballot.majority;
}

std::vector<ChecksumReferee::Verdict> ChecksumReferee::Decide(size_t players, int64_t closed_through) {
  std::vector<Verdict> verdicts;
  for (auto& [tick, ballot] : ballots_) {
    if (!ballot.decided) Count(ballot, players, tick <= closed_through);
    if (!ballot.decided || !std::exchange(ballot.has_unjudged, false)) continue;
    for (auto& [player, vote] : ballot.votes) {
      if (!std::exchange(vote.judged, true))
        verdicts.push_back({player, {tick, vote.checksum, ballot.majority}});
    }
  }
  return verdicts;
}

}  // namespace tactus::netplay
