#pragma once

#include <memory>
#include <optional>

#include "tests/bench/load/clients.h"
#include "tests/bench/load/pinned_process.h"

namespace tactus::bench {

// Of every subject's matches.
inline constexpr int kTickRate = 30;

struct MatchSize {
  int players = 0;
  // About how many of its entities move.
  int entities = 0;
};

// What a server says of its own ticks, since it started.
struct TickTotals {
  double count = 0;
  // Those that began within 5 ms.
  double on_time = 0;
  // Inside World::Step.
  double step_seconds = 0;
};

// A server whose cost is measured, and the kind of client that plays on it. Any failure ends the program.
class Subject {
 public:
  virtual ~Subject() = default;

  const PinnedProcess& process() const { return process_; }

  // Makes or deletes matches, until it has those below this index. Some servers make a match as it is joined.
  virtual void Resize(int /*matches*/) {}
  // The seats of a match are joined in order, and so are the matches.
  virtual std::unique_ptr<LoadClient> Join(int match, int seat) = 0;
  // With none, ticks are counted by the updates that clients get.
  virtual std::optional<TickTotals> ReadTicks() const { return std::nullopt; }

 protected:
  PinnedProcess process_;
};

}  // namespace tactus::bench
