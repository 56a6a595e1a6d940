#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/ecs/schema/type_info.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"
#include "sim/math/wide.h"

namespace tactus {

enum class LaneKind : uint8_t { kPlain, kFixed, kAngle, kTime };

// Keeps the low `bits` bits of a value, as a signed number.
constexpr Lane WrapToBits(Lane value, int bits) {
  return static_cast<Lane>(static_cast<uint64_t>(value) << (64 - bits)) >> (64 - bits);
}

// Turns a lane into the number that a snapshot holds, and back. It rounds to the nearest step.
class Quantizer {
 public:
  static constexpr uint32_t kMaxSteps = 65'536;

  constexpr Quantizer() = default;
  // As in Field::Quantize; 0 steps is exact.
  constexpr Quantizer(LaneKind kind, uint32_t steps)
      : kind_(kind), steps_(kind == LaneKind::kPlain ? 0 : steps) {
    if (kind == LaneKind::kAngle) bits_ = steps == 0 ? 32 : std::countr_zero(steps);
  }

  static constexpr bool Allows(LaneKind kind, uint32_t steps) {
    return steps <= kMaxSteps &&
           (kind != LaneKind::kAngle || steps == 0 || (steps > 1 && std::has_single_bit(steps)));
  }

  constexpr LaneKind kind() const { return kind_; }
  constexpr uint32_t steps() const { return steps_; }
  // Quantised values, and differences between them, wrap at this many bits: an angle's at a full turn.
  constexpr int bits() const { return bits_; }

  constexpr Lane Quantize(Lane lane) const {
    if (kind_ == LaneKind::kAngle)
      return WrapToBits(WrappingAdd(lane, Lane{1} << (32 - bits_) >> 1) >> (32 - bits_), bits_);
    if (steps_ == 0) return lane;
    if (kind_ == LaneKind::kTime) return MulDiv(lane, steps_, TimeSpan::kUnitsPerSecond);
    // In two parts, so that nothing overflows.
    const Lane fraction = lane & (Fixed::kRawOne - 1);
    return (lane >> Fixed::kFractionBits) * steps_ +
           ((fraction * steps_ + Fixed::kRawOne / 2) >> Fixed::kFractionBits);
  }

  // Sets out[i] to Quantize(lane_of(i)), with the choice of method made once.
  template <class LaneOf>
  void QuantizeAll(LaneOf lane_of, std::span<Lane> out) const {
    const auto fill = [&](auto convert) {
      for (size_t i = 0; i < out.size(); ++i) out[i] = convert(lane_of(i));
    };
    if (kind_ == LaneKind::kAngle) {
      fill([drop = 32 - bits_](Lane lane) {
        return static_cast<int32_t>(static_cast<uint32_t>(lane) + (1u << drop >> 1)) >> drop;
      });
    } else if (kind_ == LaneKind::kFixed && steps_ < kMaxSteps && std::has_single_bit(steps_)) {
      fill([drop = Fixed::kFractionBits - std::countr_zero(steps_)](Lane lane) {
        return (lane >> drop) + (lane >> (drop - 1) & 1);
      });
    } else if (steps_ == 0) {
      fill([](Lane lane) { return lane; });
    } else {
      fill([self = *this](Lane lane) { return self.Quantize(lane); });
    }
  }

  constexpr Lane Restore(Lane value) const {
    if (kind_ == LaneKind::kAngle) return static_cast<uint32_t>(static_cast<uint64_t>(value) << (32 - bits_));
    if (steps_ == 0) return value;
    return MulDiv(value, kind_ == LaneKind::kTime ? TimeSpan::kUnitsPerSecond : Fixed::kRawOne, steps_);
  }

 private:
  LaneKind kind_ = LaneKind::kPlain;
  int bits_ = 64;
  uint32_t steps_ = 0;
};

}  // namespace tactus
