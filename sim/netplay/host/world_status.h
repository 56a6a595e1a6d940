#pragma once

#include <chrono>
#include <cstdint>
#include <memory>

#include "sim/ecs/content.h"
#include "sim/netplay/host/host_time.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Where a world is.
struct WorldStatus {
  bool stands_still() const { return next_tick == kNoTime; }
  HostTime tick_length() const { return HostTime(std::chrono::seconds(1)) / content->settings().tick_rate; }

  std::shared_ptr<const Content> content;
  Version version;
  int64_t tick = 0;
  // When its next tick is due, or kNoTime while time stands still.
  HostTime next_tick = kNoTime;
  // That tick waits for an input or for the store.
  bool is_held_back = false;
};

}  // namespace tactus::netplay
