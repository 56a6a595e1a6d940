// Applies a rate one tick at a time, without drift.
#pragma once

#include <cstdint>

#include "sim/base/inlining.h"
#include "sim/ecs/world_state.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus {

// What a rate amounts to in one tick: the rounded total at the tick's end, less that at its start. So the
// amounts of any run of ticks add up to the rate times their time, to within a last place, and those of whole
// seconds do so exactly. That holds for rates under 2^34 a second. Opposite rates give opposite amounts.
//
//   const PerTick per_tick(world().state());
//   world().Each([&](Fuel& fuel) { fuel.left -= per_tick(fuel.burn_rate); });
class PerTick {
 public:
  // For the tick that a world is running.
  explicit PerTick(const WorldState& state) : PerTick(state.content().settings().tick_rate, state.tick()) {}
  // A world's first tick is number 1.
  PerTick(int32_t tick_rate, int64_t tick)
      : length_((kSecond - 1) / static_cast<uint64_t>(tick_rate) + 1),
        start_(length_ * static_cast<uint64_t>((tick % tick_rate + tick_rate - 1) % tick_rate)) {}

  TACTUS_FLATTEN Fixed operator()(Fixed per_second) const {
    const auto bits = static_cast<uint64_t>(per_second.raw());
    // What rounding has held back in the earlier ticks of this second. The sign bit turns ties away from
    // zero.
    const uint64_t carried = (bits * start_ + kSecond / 2 - (bits >> 63)) % kSecond;
    const auto total = internal::SignedProduct(per_second.raw(), static_cast<int64_t>(length_)) + carried;
    return Fixed::FromRaw(static_cast<int64_t>(internal::Low(total >> kBits)));
  }
  Vec2 operator()(Vec2 per_second) const { return {(*this)(per_second.x), (*this)(per_second.y)}; }
  Vec3 operator()(Vec3 per_second) const { return ToVec3((*this)(per_second.xy()), (*this)(per_second.z)); }

 private:
  static constexpr int kBits = 62;
  static constexpr uint64_t kSecond = uint64_t{1} << kBits;

  // The tick's length, and its start within its second, in parts of kSecond. They are rounded up, so that
  // exact halves still round away from zero.
  uint64_t length_;
  uint64_t start_;
};

}  // namespace tactus
