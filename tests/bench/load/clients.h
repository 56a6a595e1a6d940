#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "sim/math/random.h"

namespace tactus::bench {

using Clock = std::chrono::steady_clock;

// How often every kind of client changes its input, and how often ours ping.
inline constexpr std::chrono::milliseconds kInputPeriod(200);
inline constexpr std::chrono::milliseconds kPingPeriod(500);

// What clients have received.
struct Traffic {
  // Snapshots, patches or messages with frames: one for each client in each tick.
  int64_t updates = 0;
  // All that was read from sockets, so with the protocol's framing and without the headers of TCP, UDP and
  // IP.
  int64_t bytes = 0;
};

// Something that is due once in each period.
class Beat {
 public:
  explicit Beat(Clock::duration period) : period_(period) {}

  Clock::time_point next() const { return next_; }
  // Whether it is due, in which case it moves on. The first call picks a phase at random, since real clients
  // do not act in step, and a server that is woken once for many messages would seem cheaper than it is.
  bool Take(Clock::time_point now, Random& random);

 private:
  const Clock::duration period_;
  Clock::time_point next_;
};

// One client of any subject. It simulates and decodes no game, so that one core can play for thousands.
class LoadClient {
 public:
  virtual ~LoadClient() = default;

  // Those that it will ever read.
  virtual std::vector<int> sockets() const = 0;
  // Reads from one of them, which is readable, and adds what came to `traffic`.
  virtual void Receive(int socket, Traffic& traffic) = 0;
  // Returns when it next has something to send. It is also called after each Receive, from the first update
  // on.
  virtual Clock::time_point SendWhatIsDue(Clock::time_point now, Random& random) = 0;
};

// Runs clients, all on one thread of its own.
class ClientPool {
 public:
  ClientPool();
  ~ClientPool();

  void Add(std::unique_ptr<LoadClient> client);
  // Breaks the connections of all but the first `count`.
  void KeepFirst(size_t count);

  size_t size() const;
  // Those that have had no update yet.
  size_t waiting() const;
  // Of all clients so far.
  Traffic traffic() const;

 private:
  struct Entry {
    std::unique_ptr<LoadClient> client;
    bool is_waiting = true;
    Clock::time_point due = Clock::time_point::max();
  };

  void Poll();

  const int epoll_;
  mutable std::mutex mutex_;
  Random random_{1, 1};
  Traffic traffic_;
  std::vector<Entry> entries_;
  std::jthread thread_;
};

}  // namespace tactus::bench
