#pragma once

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

  // As dump_layout.h describes.
  std::span<const Lane> lanes() const { return {lanes_.data(), size_}; }

 private:
  // Those past size_ are spare.
  std::vector<Lane> lanes_;
  size_t size_ = 0;
  uint64_t frame_ = 0;
};

}  // namespace tactus
