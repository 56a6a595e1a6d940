#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cpp/client.h"
#include "clients/cpp/play_stream.h"

namespace tactus::cli {

struct CrowdOptions {
  // Makes one bot's dialer. Any thread may call it.
  std::function<absl::StatusOr<std::unique_ptr<internal::Dialer>>()> new_dialer;
  // The games that the world may be of. Each bot tries them in turn.
  std::vector<std::shared_ptr<const Game>> games;
  // Each bot gets a game, a player and a seed of its own in these two.
  ClientOptions client;
  ConnectOptions connect;
  int64_t count = 1;
  // So many keep a world. Each such bot has up to some dozens of copies of it, and it grows with the crowd.
  // The rest are thin clients, which cost the server the same.
  int64_t simulated = 32;
  uint64_t seed = 1;
  // Empty takes the lowest numbers that are free.
  std::optional<PlayerId> first_player;
  // Asks the server who has a seat. Any thread may call it.
  std::function<absl::StatusOr<std::set<PlayerId>>()> seated_players;
  // From when the last has joined. Empty is until `interrupted`.
  std::optional<std::chrono::duration<double>> duration;
};

// What one bot saw.
struct BotRecord {
  static constexpr size_t kMaxDesyncReports = 20;

  PlayerId player = 0;
  // How many of the server's ticks reached it.
  int64_t ticks = 0;
  // How often it changed its input.
  uint64_t inputs = 0;
  ClientStats stats;
  // The first ones.
  std::vector<std::string> desync_reports;
  // An error if it was out before it was told to stop.
  absl::Status status;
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
