#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "sim/netplay/messages.h"

namespace tactus::netplay {

// A player's own input for each tick, for a client that must say so for every one. Once a tick has its input,
// that is final. Only changes are kept and sent.
class InputSchedule {
 public:
  // What the ticks to come will get. Its tick and epoch are not read.
  void Set(Input input) { wanted_ = std::move(input); }
  // Gives every tick up to this its input. A change takes effect at this tick, the first that it can reach.
  void Extend(int64_t tick, Fixed view_lag);
  // For a paused world, in which a change takes effect at once.
  void Override(int64_t next_tick);
  // The last tick that has its input.
  int64_t through() const { return through_; }
  // Null before the first.
  const Input* At(int64_t tick) const;

  // Drops what ticks after this do not need.
  void Forget(int64_t confirmed_tick);
  // The world is in a new history, or the clock has been set back.
  void Restart();
  // There is a new stream, so all must be sent again.
  void Resend();
  // The server has run this tick. Changes that only concern such ticks are not sent, since they would bring
  // an old input back.
  void SkipPast(int64_t server_tick);
  void TakeOutgoing(int64_t epoch, std::vector<ClientMessage>& messages);

 private:
  struct Change {
    Input input;
    bool at_once = false;
    bool sent = false;
  };

  bool HasChanged() const;

  std::optional<Input> wanted_;
  // In order of tick.
  std::deque<Change> changes_;
  int64_t through_ = 0;
  int64_t sent_through_ = 0;
};

}  // namespace tactus::netplay
