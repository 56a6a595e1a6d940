#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "tests/bench/load/clients.h"
#include "tests/bench/load/subject.h"

namespace tactus::bench {

// What one number of matches cost a server.
struct Trial {
  // Whether the server did nearly all its work. Colyseus's timers slip by a few percent long before its core
  // is full.
  bool kept_up() const { return ticks >= 0.9 && updates >= 0.9 && updates >= 0.97 * ticks; }
  // Whether the matches kept their rate, and were punctual as far as the server says.
  bool held() const { return kept_up() && ticks >= 0.98 && on_time.value_or(1) >= 0.99; }

  int matches = 0;
  // Each of these five is a share of 1.
  std::optional<double> on_time;
  double ticks = 0;
  double updates = 1;
  double core = 0;
  double others = 0;
  // For one tick of one match.
  double cpu_us = 0;
  std::optional<double> step_us;
  double kb_per_match = 0;
  // What one client receives.
  double bytes_per_tick = 0;
};

// A subject, and the clients that play on it.
class Load {
 public:
  // `players` is how many join each match.
  Load(std::unique_ptr<Subject> subject, int players) : subject_(std::move(subject)), players_(players) {}

  // Goes to this many matches, lets them settle, and then measures for `length`.
  Trial Try(int matches, std::chrono::milliseconds length);

 private:
  struct Reading {
    std::optional<TickTotals> ticks;
    Traffic traffic;
    Clock::time_point time;
    double cpu_seconds = 0;
    double idle_seconds = 0;
  };

  Reading Read() const;
  void Resize(int matches);

  const std::unique_ptr<Subject> subject_;
  const int players_;
  const double empty_bytes_ = subject_->process().ResidentBytes();
  ClientPool clients_;
  int most_matches_ = 0;
};

}  // namespace tactus::bench
