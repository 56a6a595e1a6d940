#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cpp/client.h"
#include "services/cli/bot.h"

namespace tactus::cli {

struct CrowdOptions {
  std::string address;
  // Each bot gets a player and a seed of its own in these two.
  ClientOptions client;
  ConnectOptions connect;
  int64_t count = 1;
  uint64_t seed = 1;
  // Empty takes the lowest numbers that are free.
  std::optional<PlayerId> first_player;
  // Asks the server who has a seat. Any thread may call it.
  std::function<absl::StatusOr<std::set<PlayerId>>()> seated_players;
  // From when the last has joined. Empty is until `interrupted`.
  std::optional<std::chrono::duration<double>> duration;
};

struct CrowdRecord {
  // Until the last had joined, and from then on.
  std::chrono::duration<double> joining{};
  std::chrono::duration<double> playing{};
  // In order of player.
  std::vector<BotRecord> bots;
};

// Each bot has a thread, so that all join and leave at once and none waits for another. If one cannot join,
// the others leave, and the error is its refusal. One that is lost later has the cause in its record.
absl::StatusOr<CrowdRecord> RunCrowd(const CrowdOptions& options, const std::atomic<bool>& interrupted);

}  // namespace tactus::cli
