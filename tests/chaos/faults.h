#pragma once

#include <deque>

#include "tests/chaos/cluster.h"
#include "tests/chaos/machine/disk.h"
#include "tests/chaos/network.h"
#include "tests/chaos/player.h"

namespace tactus::chaos {

// All that can suffer a fault.
struct Victims {
  DiskTrouble& disk;
  Cluster& cluster;
  Network& network;
  std::deque<Player>& players;
};

// Draws which kinds of fault there are and how often each comes, and causes them for this long. It returns
// once the last has worn off, though a stream that has gone silent for good stays so.
void RunStorm(const Victims& victims, Duration length);

}  // namespace tactus::chaos
