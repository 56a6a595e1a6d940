#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/host/clock.h"
#include "sim/ecs/frame.h"
#include "sim/systems/play_settings.h"

namespace tactus {

struct SystemTime {
  std::string name;
  // For one tick.
  Duration mean{};
};

// What carries a client's messages.
enum class Carrier : uint8_t { kGrpc, kWebSocket, kUdp };

// What a connection knows of itself.
struct ConnectionStats {
  Carrier carrier = Carrier::kGrpc;
  int64_t sent_bytes = 0;
  int64_t late_inputs = 0;
  // Of its datagram lane. The loss is from 0 to 1.
  Duration round_trip{};
  double loss = 0;
  int64_t fallbacks = 0;
};

struct StreamStats : ConnectionStats {
  std::optional<PlayerId> player;
  ClientMode mode = ClientMode::kGhost;
  bool watcher = false;
  Duration connected{};
};

// What one world costs. Totals count from when this server took it up.
struct WorldStats {
  static constexpr size_t kMaxClients = 1024;

  // Over the last whole second of the world's ticks, or over those so far.
  Duration mean_tick{};
  Duration max_tick{};
  Duration mean_lateness{};
  Duration max_lateness{};
  int64_t skipped_ticks = 0;
  int64_t sent_bytes = 0;
  // In the order that they run.
  std::vector<SystemTime> systems;
  // Players in order, and then the others from the oldest.
  std::vector<StreamStats> clients;
};

}  // namespace tactus
