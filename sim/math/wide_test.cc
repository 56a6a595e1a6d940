#include "sim/math/wide.h"

#include <gtest/gtest.h>

#include <type_traits>

#include "sim/math/root.h"
#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

using internal::PortableUint128;

#ifdef TACTUS_NO_INT128
static_assert(std::is_same_v<internal::Uint128, PortableUint128>);
#endif
static_assert((PortableUint128(UINT64_MAX) * UINT64_MAX) / UINT64_MAX == UINT64_MAX);
static_assert(MulDiv(INT64_MAX, INT64_MAX, INT64_MAX) == INT64_MAX);

template <class Wide>
Wide Convert(auto value) {
  return (Wide(static_cast<uint64_t>(value >> 64)) << 64) + static_cast<uint64_t>(value);
}

__uint128_t AnyWide(Inputs& inputs) {
  const __uint128_t high = static_cast<uint64_t>(inputs.Raw());
  return high << 64 | static_cast<uint64_t>(inputs.Raw());
}

TEST(Wide, ThePortableIntegerAgreesWithTheNativeOne) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const __uint128_t a = AnyWide(inputs);
    const __uint128_t b = AnyWide(inputs);
    const auto x = Convert<PortableUint128>(a);
    const auto y = Convert<PortableUint128>(b);
    const uint64_t narrow = std::max<uint64_t>(inputs.Raw(), 1);
    const int bits = i % 128;
    ASSERT_EQ(Convert<__uint128_t>(x + y), a + b);
    ASSERT_EQ(Convert<__uint128_t>(x - y), a - b);
    ASSERT_EQ(Convert<__uint128_t>(x * narrow), a * narrow);
    ASSERT_EQ(Convert<__uint128_t>(x / narrow), a / narrow);
    ASSERT_EQ(Convert<__uint128_t>(x << bits), a << bits);
    ASSERT_EQ(Convert<__uint128_t>(x >> bits), a >> bits);
    ASSERT_EQ(x <=> y, a <=> b);
  }
}

TEST(Wide, MulDivRoundsOnceAndSaturates) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const int64_t a = inputs.Raw(), b = inputs.Raw(), divisor = inputs.Raw();
    const Exact product = Exact{a} * b;
    const Exact expected = divisor != 0 ? RoundedQuotient(product, divisor) : Exact{Saturated(product)} << 63;
    ASSERT_EQ(MulDiv(a, b, divisor), Saturated(expected)) << a << " * " << b << " / " << divisor;
  }
}

TEST(Wide, SumsWrapOrSaturateAsNamed) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const int64_t a = inputs.Raw(), b = inputs.Raw();
    ASSERT_EQ(WrappingAdd(a, b), Wrapped(Exact{a} + b));
    ASSERT_EQ(WrappingSub(a, b), Wrapped(Exact{a} - b));
    ASSERT_EQ(SaturatingAdd(a, b), Saturated(Exact{a} + b));
    ASSERT_EQ(SaturatingSub(a, b), Saturated(Exact{a} - b));
  }
}

TEST(Root, IntegerSqrtIsTheFloorEvenBesidePerfectSquares) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const uint64_t side = static_cast<uint32_t>(inputs.Raw(33));
    for (const uint64_t n : {side * side - 1, side * side, side * side + 1, inputs.Bits(), uint64_t{0} + i}) {
      const Exact root = IntegerSqrt(n);
      ASSERT_TRUE(root * root <= n && n < (root + 1) * (root + 1)) << n;
    }
  }
}

TEST(Root, WideRootsAreNearestEvenBesideHalfWayPoints) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const __uint128_t side = internal::Magnitude(inputs.Raw()) / 2 * 3 + i % 3;
    for (const __uint128_t n :
         {side * side, side * side + side, side * side + side + 1, AnyWide(inputs) / 4 * 3}) {
      ASSERT_TRUE(IsNearestRoot(internal::NearestWideRoot(Convert<internal::Uint128>(n)), n)) << i;
    }
  }
}

}  // namespace
}  // namespace tactus
