#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "sim/ecs/content.h"
#include "sim/math/random.h"
#include "sim/netplay/messages.h"
#include "tests/bench/load/wire.h"

namespace tactus::bench {

// Players that send what `tactus bots` sends, all from one thread. They simulate and decode nothing.
class Players {
 public:
  // `content` is that of every world, and must outlive them.
  Players(const Content& content, ClientMode mode, Protocol protocol, int port);
  ~Players();

  void Join(const std::string& world, PlayerId id);
  // Breaks the connections of all but the first `count`.
  void KeepFirst(size_t count);

  // Those that have had no update yet.
  size_t waiting() const;
  // Snapshots, or messages with frames, to all players so far.
  int64_t updates() const { return updates_; }

 private:
  class Player;

  void Poll();

  const Content& content_;
  const ClientMode mode_;
  const Protocol protocol_;
  const int port_;
  const int epoll_;
  std::atomic<int64_t> updates_ = 0;

  mutable std::mutex mutex_;
  Random random_{1, 1};
  std::vector<std::unique_ptr<Player>> players_;
  std::jthread thread_;
};

}  // namespace tactus::bench
