#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "sim/systems/movement/solid.h"

namespace tactus::internal {

// The vectors that go at least `least` along `normal`.
struct HalfSpace {
  FineUnit normal;
  Fixed least;
};

// What a few half-spaces have in common: the steps or velocities that some surfaces allow.
class HalfSpaces {
 public:
  static constexpr size_t kCapacity = 24;

  // Any beyond kCapacity are left out. Rounding depends on the order, so add them in a defined one.
  void Add(const HalfSpace& half) {
    if (size_ < kCapacity) halves_[size_++] = half;
  }

  // The vector in all of them that is nearest to `target`, to within a few last places. Empty if there is
  // none.
  std::optional<Vec3> Nearest(Vec3 target) const;

 private:
  std::array<HalfSpace, kCapacity> halves_;
  size_t size_ = 0;
};

}  // namespace tactus::internal
