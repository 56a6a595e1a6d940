#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// A flat, portable copy of all that WorldState::Hash covers, for DiffStates. It is read from the
// components themselves, so it also sees a write that went round the change stamps.
class StateDump {
 public:
  static constexpr size_t kDefaultMaxBytes = size_t{256} << 20;

  // Allocates only when the state is larger than any captured before.
  void Capture(const WorldState& state);
  // Becomes equal to another dump, and allocates as seldom as Capture does.
  void CopyFrom(const StateDump& source);

  // True until it is first filled.
  bool empty() const { return size_ == 0; }
  int64_t tick() const { return empty() ? 0 : lanes_[0]; }
  uint64_t frame() const { return frame_; }
  // In memory.
  size_t byte_size() const { return size_ * sizeof(Lane); }

  // Equal on every machine for equal states, whatever their frame numbers. It is not WorldState::Hash.
  uint64_t Fingerprint() const;

  std::string Encode() const;
  // Trusts nothing. Damage gives kDataLoss, and a byte_size() over `max_bytes` kResourceExhausted.
  static Result<StateDump> Decode(std::string_view bytes, size_t max_bytes = kDefaultMaxBytes);

  // The bytes with which ApplyDelta turns this dump into `target`. They are few if both were captured from
  // one world, a few frames apart. They are for this process alone, and ApplyDelta trusts them.
  std::string DeltaTo(const StateDump& target) const;
  StateDump ApplyDelta(std::string_view delta) const;

  // As dump_layout.h describes.
  std::span<const Lane> lanes() const { return {lanes_.data(), size_}; }

 private:
  class Writer;
  // A run of lanes that DeltaTo compares with the run that has the same key, wherever that has moved to.
  struct Part {
    uint32_t key = 0;
    size_t begin = 0;
  };

  // All the lanes are one part, unless they were captured.
  size_t part_count() const { return std::max<size_t>(parts_.size(), 1); }
  std::span<const Lane> LanesOf(size_t part) const;

  // Those past size_ are spare.
  std::vector<Lane> lanes_;
  size_t size_ = 0;
  std::vector<Part> parts_;
  uint64_t frame_ = 0;
};

}  // namespace tactus
