#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "services/host/host.h"
#include "tests/chaos/games.h"
#include "tests/chaos/machine/kernel.h"

namespace tactus::chaos {

// What the seed decides before a run starts. faults.cc draws the rates of faults.
struct Plan {
  static Plan Draw();
  std::string ToString() const;

  int64_t Ticks(Duration time) const { return time * tick_rate / 1s + 1; }

  GameKind game = GameKind::kBuiltIns;
  int64_t tick_rate = 0;
  // Top-level keys of every scene.
  std::string settings;
  // With more than one, they share the store.
  int64_t servers = 0;
  int64_t worlds = 0;
  int64_t clients_per_world = 0;
  HostOptions host;

  // One way.
  Duration latency{};
  Duration jitter{};
  // What a stream takes before a write has to wait for the reader.
  size_t window_bytes = 0;
  // Whether the servers offer datagrams, and how many of those go astray. 0 for none.
  bool has_udp = false;
  int64_t lose_one_in = 0;
  int64_t repeat_one_in = 0;
  Duration longest_sync{};
  Duration longest_step{};
  Preemption preemption;

  // For how long faults come.
  Duration storm{};
};

}  // namespace tactus::chaos
