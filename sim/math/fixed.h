// The simulation's real number. docs/numbers.md gives the rounding and overflow rules.
#pragma once

#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/math/decimal.h"
#include "sim/math/root.h"
#include "sim/math/wide.h"

namespace tactus {

// Q48.16: steps of 1/65,536 up to about 1.4e14. + - * wrap and / saturates. * and / round to
// nearest with ties away from zero, so mirrored inputs give mirrored results.
class Fixed {
 public:
  static constexpr int kFractionBits = 16;
  static constexpr int64_t kRawOne = int64_t{1} << kFractionBits;

  constexpr Fixed() = default;
  // Wraps outside the range. Floats do not convert: write 0.4_fx or Ratio(2, 5).
  constexpr Fixed(Integer auto whole)
      : raw_(static_cast<int64_t>(static_cast<uint64_t>(whole) << kFractionBits)) {}

  static constexpr Fixed FromRaw(int64_t raw) {
    Fixed value;
    value.raw_ = raw;
    return value;
  }
  static constexpr Fixed Ratio(Integer auto numerator, Integer auto denominator) {
    return FromRaw(internal::Scale(numerator, kRawOne, denominator));
  }
  static constexpr Fixed Min() { return FromRaw(INT64_MIN); }
  static constexpr Fixed Max() { return FromRaw(INT64_MAX); }
  static constexpr Fixed Epsilon() { return FromRaw(1); }

  constexpr int64_t raw() const { return raw_; }
  constexpr int64_t FloorToInt() const { return raw_ >> kFractionBits; }
  constexpr int64_t CeilToInt() const { return FloorToInt() + (raw_ % kRawOne != 0); }
  constexpr int64_t RoundToInt() const { return internal::MulShift(raw_, 1, kFractionBits); }
  // For display only: nothing in a simulation may depend on it.
  constexpr double ToDouble() const { return static_cast<double>(raw_) / kRawOne; }

  friend constexpr auto operator<=>(Fixed, Fixed) = default;

  constexpr Fixed operator-() const { return FromRaw(WrappingSub(0, raw_)); }
  friend constexpr Fixed operator+(Fixed a, Fixed b) { return FromRaw(WrappingAdd(a.raw_, b.raw_)); }
  friend constexpr Fixed operator-(Fixed a, Fixed b) { return FromRaw(WrappingSub(a.raw_, b.raw_)); }
  friend constexpr Fixed operator*(Fixed a, Fixed b) {
    return FromRaw(internal::MulShift(a.raw_, b.raw_, kFractionBits));
  }
  // x / 0 saturates by the sign of x, and 0 / 0 is 0.
  friend constexpr Fixed operator/(Fixed a, Fixed b) { return Ratio(a.raw_, b.raw_); }

  friend constexpr Fixed operator*(Fixed a, Integer auto b) {
    return FromRaw(static_cast<int64_t>(static_cast<uint64_t>(a.raw_) * static_cast<uint64_t>(b)));
  }
  friend constexpr Fixed operator*(Integer auto a, Fixed b) { return b * a; }
  friend constexpr Fixed operator/(Fixed a, Integer auto b) { return FromRaw(internal::Scale(a.raw_, 1, b)); }

  constexpr Fixed& operator+=(Fixed other) { return *this = *this + other; }
  constexpr Fixed& operator-=(Fixed other) { return *this = *this - other; }
  constexpr Fixed& operator*=(Fixed other) { return *this = *this * other; }
  constexpr Fixed& operator/=(Fixed other) { return *this = *this / other; }
  constexpr Fixed& operator*=(Integer auto other) { return *this = *this * other; }
  constexpr Fixed& operator/=(Integer auto other) { return *this = *this / other; }

 private:
  int64_t raw_ = 0;
};

// Never negative: Abs(Min()) is Max().
constexpr Fixed Abs(Fixed x) { return x < 0 ? Fixed::FromRaw(SaturatingSub(0, x.raw())) : x; }
constexpr Fixed Floor(Fixed x) { return x.FloorToInt(); }
constexpr Fixed Ceil(Fixed x) { return x.CeilToInt(); }
constexpr Fixed Round(Fixed x) { return x.RoundToInt(); }

// Exactly `from` at t = 0 and `to` at t = 1, however far apart they are. Other t extrapolate.
constexpr Fixed Lerp(Fixed from, Fixed to, Fixed t) {
  const auto product = internal::Product(internal::Gap(from.raw(), to.raw()), internal::Magnitude(t.raw()));
  const uint64_t step = internal::Low(internal::ShiftRounded(product, Fixed::kFractionBits));
  return from + Fixed::FromRaw(internal::WithSign(step, (to < from) != (t < 0)));
}

// Rounds to nearest. The root of a negative number is 0.
inline Fixed Sqrt(Fixed x) {
  if (x <= 0) return 0;
  constexpr int kRootOfRawOne = 1 << (Fixed::kFractionBits / 2);
  const double guess = std::sqrt(static_cast<double>(x.raw())) * kRootOfRawOne;
  const uint64_t square = static_cast<uint64_t>(x.raw()) << Fixed::kFractionBits;
  return Fixed::FromRaw(static_cast<int64_t>(internal::CorrectRoot(square, guess)));
}

namespace internal {
// Not constexpr, so that the compiler's error names it.
void FixedLiteralMustBeDecimalAndInRange();
}  // namespace internal

inline namespace literals {

// 0.4_fx is the Fixed nearest to 0.4, the same one that ParseFixed gives.
consteval Fixed operator""_fx(const char* literal) {
  char digits[kMaxNumberLength] = {};
  size_t length = 0;
  for (const char character : std::string_view(literal)) {
    if (character != '\'') digits[length++] = character;
  }
  std::string_view text(digits, length);
  const std::optional<internal::Uint128> raw = internal::Decimal::Take(text)->Rounded(Fixed::kRawOne);
  if (!text.empty() || !raw || *raw > uint64_t{INT64_MAX}) internal::FixedLiteralMustBeDecimalAndInRange();
  return Fixed::FromRaw(static_cast<int64_t>(internal::Low(*raw)));
}

}  // namespace literals
}  // namespace tactus
