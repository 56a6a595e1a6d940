// Integer arithmetic whose intermediate results need more than 64 bits. This is the only file that
// names the compiler's 128-bit type; -DTACTUS_NO_INT128 selects the fallback even where it exists.
#pragma once

#include <bit>
#include <compare>
#include <concepts>
#include <cstdint>

namespace tactus {

// Parameters of this kind refuse floats, which a plain int64_t would silently truncate.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

namespace internal {

// The part of `unsigned __int128` that sim/math uses, for compilers without it.
class PortableUint128 {
 public:
  constexpr PortableUint128() = default;
  constexpr PortableUint128(uint64_t low) : low_(low) {}
  explicit constexpr operator uint64_t() const { return low_; }

  friend constexpr auto operator<=>(PortableUint128, PortableUint128) = default;

  friend constexpr PortableUint128 operator+(PortableUint128 a, PortableUint128 b) {
    const uint64_t low = a.low_ + b.low_;
    return {a.high_ + b.high_ + (low < a.low_), low};
  }
  friend constexpr PortableUint128 operator-(PortableUint128 a, PortableUint128 b) {
    return {a.high_ - b.high_ - (a.low_ < b.low_), a.low_ - b.low_};
  }
  friend constexpr PortableUint128 operator*(PortableUint128 a, uint64_t b) {
    if ((a.high_ | (a.low_ | b) >> 32) == 0) return a.low_ * b;
    const uint64_t bottom = (a.low_ & kDigitMask) * (b & kDigitMask);
    const uint64_t left = (a.low_ >> 32) * (b & kDigitMask) + (bottom >> 32);
    const uint64_t right = (a.low_ & kDigitMask) * (b >> 32) + (left & kDigitMask);
    return {a.high_ * b + (a.low_ >> 32) * (b >> 32) + (left >> 32) + (right >> 32), a.low_ * b};
  }
  // Knuth's algorithm D in base 2^32.
  friend constexpr PortableUint128 operator/(PortableUint128 a, uint64_t divisor) {
    const int shift = std::countl_zero(divisor);
    const PortableUint128 rest = PortableUint128(a.high_ % divisor, a.low_) << shift;
    uint64_t remainder = rest.high_;
    const uint64_t upper = DivideDigit(remainder, rest.low_ >> 32, divisor << shift);
    const uint64_t lower = DivideDigit(remainder, rest.low_ & kDigitMask, divisor << shift);
    return {a.high_ / divisor, upper << 32 | lower};
  }
  friend constexpr PortableUint128 operator<<(PortableUint128 a, int bits) {
    if (bits == 0) return a;
    if (bits >= 64) return {a.low_ << (bits - 64), 0};
    return {a.high_ << bits | a.low_ >> (64 - bits), a.low_ << bits};
  }
  friend constexpr PortableUint128 operator>>(PortableUint128 a, int bits) {
    if (bits == 0) return a;
    if (bits >= 64) return {0, a.high_ >> (bits - 64)};
    return {a.high_ >> bits, a.low_ >> bits | a.high_ << (64 - bits)};
  }

 private:
  static constexpr uint64_t kDigitMask = 0xFFFF'FFFF;

  constexpr PortableUint128(uint64_t high, uint64_t low) : high_(high), low_(low) {}

  // Brings `digit` down and divides. The divisor has its top bit set and exceeds `remainder`.
  static constexpr uint64_t DivideDigit(uint64_t& remainder, uint64_t digit, uint64_t divisor) {
    const PortableUint128 dividend(remainder >> 32, remainder << 32 | digit);
    uint64_t quotient = remainder / (divisor >> 32);  // At most two too large.
    while (PortableUint128(quotient) * divisor > dividend) --quotient;
    remainder = dividend.low_ - quotient * divisor;
    return quotient;
  }

  uint64_t high_ = 0;  // First, for the defaulted comparison.
  uint64_t low_ = 0;
};

// SignedProduct gives a * b in two's complement. WebAssembly has the type, but multiplies it by a call.
// clang-cl has it too, but Microsoft's runtime lacks the function that divides it.
#if defined(__SIZEOF_INT128__) && !defined(TACTUS_NO_INT128) && !defined(__wasm__) && !defined(_MSC_VER)
using Uint128 = __uint128_t;
constexpr Uint128 SignedProduct(int64_t a, int64_t b) { return static_cast<Uint128>(__int128_t{a} * b); }
#else
using Uint128 = PortableUint128;
constexpr Uint128 SignedProduct(int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  return Uint128{x} * y - (Uint128{(a < 0 ? y : 0) + (b < 0 ? x : 0)} << 64);
}
#endif

constexpr uint64_t Low(Uint128 value) { return static_cast<uint64_t>(value); }
constexpr uint64_t High(Uint128 value) { return Low(value >> 64); }
constexpr Uint128 Product(uint64_t a, uint64_t b) { return Uint128{a} * b; }

constexpr bool IsNegative(Integer auto value) {
  return std::signed_integral<decltype(value)> && static_cast<int64_t>(value) < 0;
}

// The size of any integer, the most negative one included.
constexpr uint64_t Magnitude(Integer auto value) {
  const auto bits = static_cast<uint64_t>(value);
  return IsNegative(value) ? 0 - bits : bits;
}

// |a - b|, which always fits.
constexpr uint64_t Gap(int64_t a, int64_t b) {
  const uint64_t difference = static_cast<uint64_t>(a) - static_cast<uint64_t>(b);
  return a < b ? 0 - difference : difference;
}

// Wraps modulo 2^64.
constexpr int64_t WithSign(uint64_t magnitude, bool negative) {
  const uint64_t mask = 0 - uint64_t{negative};
  return static_cast<int64_t>((magnitude ^ mask) - mask);
}

constexpr int64_t Saturate(Uint128 magnitude, bool negative) {
  if (magnitude > uint64_t{INT64_MAX}) [[unlikely]] {
    return negative ? INT64_MIN : INT64_MAX;
  }
  return WithSign(Low(magnitude), negative);
}

// value / 2^bits and value / divisor, to nearest with ties up.
constexpr Uint128 ShiftRounded(Uint128 value, int bits) {
  return (value + (Uint128{1} << (bits - 1))) >> bits;
}
constexpr Uint128 DivideRounded(Uint128 value, uint64_t divisor) {
  const Uint128 biased = value + divisor / 2;
  return High(biased) == 0 ? Uint128{Low(biased) / divisor} : biased / divisor;
}

// a * b / 2^bits, to nearest with ties away from zero, modulo 2^64. `bits` is 1 to 63.
constexpr int64_t MulShift(int64_t a, int64_t b, int bits) {
  if constexpr (std::same_as<Uint128, PortableUint128>) {
    // Most operands fit 32 bits, and their product then needs one multiplication in place of four.
    if (a == static_cast<int32_t>(a) && b == static_cast<int32_t>(b) && bits < 63) [[likely]] {
      const int64_t narrow = a * b;
      return (narrow + (int64_t{1} << (bits - 1)) + (narrow >> 63)) >> bits;
    }
  }
  const Uint128 product = SignedProduct(a, b);
  const uint64_t bias = (uint64_t{1} << (bits - 1)) - (High(product) >> 63);
  return static_cast<int64_t>(Low((product + bias) >> bits));
}

// MulDiv for any mix of integer types.
constexpr int64_t Scale(Integer auto a, Integer auto b, Integer auto divisor) {
  const Uint128 product = Product(Magnitude(a), Magnitude(b));
  const bool negative = (IsNegative(a) != IsNegative(b)) != IsNegative(divisor);
  if (divisor == 0) [[unlikely]] {
    return product == 0 ? 0 : Saturate(UINT64_MAX, negative);
  }
  return Saturate(DivideRounded(product, Magnitude(divisor)), negative);
}

}  // namespace internal

// a * b / divisor with one rounding, to nearest with ties away from zero. Saturates. Dividing by
// zero saturates by the product's sign, and 0 / 0 is 0.
constexpr int64_t MulDiv(int64_t a, int64_t b, int64_t divisor) { return internal::Scale(a, b, divisor); }

constexpr int64_t WrappingAdd(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
constexpr int64_t WrappingSub(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}

constexpr int64_t SaturatingAdd(int64_t a, int64_t b) {
  const int64_t sum = WrappingAdd(a, b);
  if (((a ^ sum) & (b ^ sum)) >= 0) return sum;
  return a < 0 ? INT64_MIN : INT64_MAX;
}
constexpr int64_t SaturatingSub(int64_t a, int64_t b) {
  const int64_t difference = WrappingSub(a, b);
  if (((a ^ b) & (a ^ difference)) >= 0) return difference;
  return a < 0 ? INT64_MIN : INT64_MAX;
}

}  // namespace tactus
