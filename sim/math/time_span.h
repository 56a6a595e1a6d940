// Simulated time.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>

#include "sim/math/fixed.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus {

// A signed count of 1/705,600,000 s, in which a millisecond and a tick at every common rate are
// whole numbers. It reaches about 414 years. Everything saturates, so Max() can stand for "never".
class TimeSpan {
 public:
  static constexpr int64_t kUnitsPerSecond = 705'600'000;

  constexpr TimeSpan() = default;

  static constexpr TimeSpan FromRaw(int64_t raw) {
    TimeSpan span;
    span.raw_ = raw;
    return span;
  }
  static constexpr TimeSpan Milliseconds(Integer auto count) {
    return FromRaw(kUnitsPerSecond / 1000) * count;
  }
  static constexpr TimeSpan Seconds(Integer auto count) { return FromRaw(kUnitsPerSecond) * count; }
  static constexpr TimeSpan Seconds(Fixed seconds) {
    return FromRaw(MulDiv(seconds.raw(), kUnitsPerSecond, Fixed::kRawOne));
  }
  // A call of Seconds here would make Clang instantiate it before operator* is defined, and then refuse it in
  // constant expressions.
  static constexpr TimeSpan Minutes(Integer auto count) { return FromRaw(60 * kUnitsPerSecond) * count; }
  static constexpr TimeSpan Min() { return FromRaw(INT64_MIN); }
  static constexpr TimeSpan Max() { return FromRaw(INT64_MAX); }

  // Empty unless the rate, in ticks a second, is positive and divides a second exactly.
  static constexpr std::optional<TimeSpan> TickLength(int64_t tick_rate) {
    if (tick_rate <= 0 || kUnitsPerSecond % tick_rate != 0) return std::nullopt;
    return FromRaw(kUnitsPerSecond / tick_rate);
  }

  constexpr int64_t raw() const { return raw_; }
  // Rounds to 1/65,536 s. To apply a rate, Over is more precise.
  constexpr Fixed ToSeconds() const { return Fixed::Ratio(raw_, kUnitsPerSecond); }

  friend constexpr auto operator<=>(TimeSpan, TimeSpan) = default;

  constexpr TimeSpan operator-() const { return TimeSpan() - *this; }
  friend constexpr TimeSpan operator+(TimeSpan a, TimeSpan b) {
    return FromRaw(SaturatingAdd(a.raw_, b.raw_));
  }
  friend constexpr TimeSpan operator-(TimeSpan a, TimeSpan b) {
    return FromRaw(SaturatingSub(a.raw_, b.raw_));
  }
  friend constexpr TimeSpan operator*(TimeSpan a, Integer auto b) {
    return FromRaw(internal::Scale(a.raw_, b, 1));
  }
  friend constexpr TimeSpan operator*(Integer auto a, TimeSpan b) { return b * a; }
  // Rounds, and treats zero, as MulDiv does.
  friend constexpr TimeSpan operator/(TimeSpan a, Integer auto b) {
    return FromRaw(internal::Scale(a.raw_, 1, b));
  }

  constexpr TimeSpan& operator+=(TimeSpan other) { return *this = *this + other; }
  constexpr TimeSpan& operator-=(TimeSpan other) { return *this = *this - other; }
  constexpr TimeSpan& operator*=(Integer auto other) { return *this = *this * other; }
  constexpr TimeSpan& operator/=(Integer auto other) { return *this = *this / other; }

 private:
  int64_t raw_ = 0;
};

// What a rate amounts to in `span`, with one rounding: position += Over(velocity, tick_length).
constexpr Fixed Over(Fixed per_second, TimeSpan span) {
  return Fixed::FromRaw(MulDiv(per_second.raw(), span.raw(), TimeSpan::kUnitsPerSecond));
}
constexpr Vec2 Over(Vec2 per_second, TimeSpan span) {
  return {Over(per_second.x, span), Over(per_second.y, span)};
}
constexpr Vec3 Over(Vec3 per_second, TimeSpan span) {
  return ToVec3(Over(per_second.xy(), span), Over(per_second.z, span));
}

}  // namespace tactus
