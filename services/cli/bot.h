#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "clients/cpp/client.h"
#include "services/cli/fair_semaphore.h"

namespace tactus::cli {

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

// Plays with random inputs until `stop` is set or the client is out, and then leaves. Each desync is printed
// on stderr as it is found. It holds `cores` for each frame.
BotRecord PlayAtRandom(tactus::Client& client, PlayerId player, uint64_t seed, FairSemaphore& cores,
                       const std::atomic<bool>& stop);

}  // namespace tactus::cli
