#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/base/status.h"

namespace tactus {

// What a late joiner of a relay world needs: a state that a client uploaded, and the ticks since. It is
// world state, so saves, forks and recovery keep it.
class RelayLog {
 public:
  static constexpr size_t kMaxStateBytes = size_t{16} << 20;
  // Past this the ticks are dropped, and nobody can join until the next upload.
  static constexpr size_t kMaxTickBytes = size_t{64} << 20;

  bool empty() const { return state_ == nullptr && ticks_.empty(); }
  // Null before the first upload, when the game starts from its own tick 0.
  const std::shared_ptr<const std::string>& state() const { return state_; }
  int64_t state_tick() const { return state_tick_; }
  // The Frame::relay of each tick, up to the world's own.
  const std::vector<std::string>& ticks() const { return ticks_; }
  // Whether the ticks go back as far as the state.
  bool IsWhole(int64_t world_tick) const { return world_tick - std::ssize(ticks_) == state_tick_; }

  void Append(const std::string& tick);
  // Takes the game's state after `tick`, and drops the ticks up to there.
  Status SetState(int64_t tick, std::shared_ptr<const std::string> state, int64_t world_tick);

  void Write(ByteWriter& out) const;
  // Marks `in` as bad unless it holds a log that a world at this tick can have.
  static RelayLog Read(ByteReader& in, int64_t world_tick);

 private:
  // What a tick counts for, so that empty ones are bounded too.
  static size_t CostOf(const std::string& tick) { return tick.size() + 32; }

  std::shared_ptr<const std::string> state_;
  int64_t state_tick_ = 0;
  std::vector<std::string> ticks_;
  size_t tick_bytes_ = 0;
};

}  // namespace tactus
