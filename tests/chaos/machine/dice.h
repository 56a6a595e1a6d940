// The one source of chance in a run.
#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>

#include "sim/math/random.h"

namespace tactus::chaos {

using Duration = std::chrono::nanoseconds;

inline Random& Dice() {
  static Random dice;
  return dice;
}

// Never, for 0.
inline bool OneIn(int64_t n) { return n != 0 && Dice().Below(n) == 0; }

// Both ends are included.
inline int64_t Between(int64_t low, int64_t high) { return Dice().IntBetween(low, high); }
inline Duration Between(Duration low, Duration high) { return Duration(Between(low.count(), high.count())); }

// Short spans come as often as long ones: each halving, down to a 64th, is as likely.
inline Duration UpTo(Duration longest) {
  const Duration scale = longest / (1 << Between(0, 5));
  return Between(scale / 2, scale);
}

template <class T>
T Pick(std::initializer_list<T> choices) {
  return choices.begin()[Dice().Below(choices.size())];
}

}  // namespace tactus::chaos
