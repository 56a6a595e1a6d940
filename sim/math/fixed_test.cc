#include "sim/math/fixed.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <type_traits>

#include "sim/math/random.h"
#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

constexpr Exact kOne = Fixed::kRawOne;

template <class... Types>
constexpr bool kAllPlain =
    (... && (std::is_trivially_copyable_v<Types> && std::has_unique_object_representations_v<Types>));
static_assert(kAllPlain<Fixed, Vec2, Vec3, Box, Angle, TimeSpan, Random>);

template <class T>
constexpr bool kMixesWithFixed =
    std::is_constructible_v<Fixed, T> || requires(T t) { Fixed() * t; } || requires(T t) { Fixed() / t; } ||
    requires(T t) { Fixed::Ratio(t, 1); } || requires(T t) { TimeSpan::Seconds(t); };
static_assert(kMixesWithFixed<int> && !kMixesWithFixed<double> && !kMixesWithFixed<float> &&
              !kMixesWithFixed<bool>);

TEST(Fixed, LiteralsAreTheNearestValue) {
  EXPECT_EQ((0.4_fx).raw(), 26214);
  EXPECT_EQ(-1.5_fx, Fixed::Ratio(-3, 2));
  EXPECT_EQ(1'000_fx, 1000);
  EXPECT_EQ(25e-2_fx, Fixed::Ratio(1, 4));
  EXPECT_EQ(140737488355327.99998_fx, Fixed::Max());
}

TEST(Fixed, ArithmeticMatchesExactResults) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed a = inputs.Number(), b = inputs.Number();
    const Exact x = a.raw(), y = b.raw();
    ASSERT_EQ((a + b).raw(), Wrapped(x + y));
    ASSERT_EQ((a - b).raw(), Wrapped(x - y));
    ASSERT_EQ((-a).raw(), Wrapped(-x));
    ASSERT_EQ((a * b).raw(), Wrapped(RoundedQuotient(x * y, kOne)));
    ASSERT_EQ((a * b.raw()).raw(), Wrapped(x * y));
    if (y == 0) continue;
    ASSERT_EQ((a / b).raw(), Saturated(RoundedQuotient(x * kOne, y)));
    ASSERT_EQ((a / b.raw()).raw(), Saturated(RoundedQuotient(x, y)));
  }
}

TEST(Fixed, TiesRoundAwayFromZero) {
  EXPECT_EQ(Fixed::Epsilon() * 0.5_fx, Fixed::Epsilon());
  EXPECT_EQ(-Fixed::Epsilon() * 0.5_fx, -Fixed::Epsilon());
  EXPECT_EQ(Fixed::Epsilon() / -2, -Fixed::Epsilon());
  EXPECT_EQ(Round(-2.5_fx), -3);
}

TEST(Fixed, DivisionByZeroSaturatesBySign) {
  EXPECT_EQ(Fixed::Epsilon() / Fixed(), Fixed::Max());
  EXPECT_EQ(Fixed(-3) / 0, Fixed::Min());
  EXPECT_EQ(Fixed() / Fixed(), 0);
  EXPECT_EQ(Fixed::Min() / -1, Fixed::Max());
}

TEST(Fixed, UnsignedOperandsAreNeverTakenAsNegative) {
  EXPECT_EQ(Fixed(-6) / size_t{4}, -1.5_fx);
  EXPECT_EQ(Fixed(-6) * 4U, -24);
  EXPECT_EQ(Fixed::Ratio(UINT64_MAX / 2, UINT64_MAX), 0.5_fx);
}

TEST(Fixed, CompoundAssignmentsMatchTheirOperators) {
  Fixed x = 1;
  EXPECT_EQ(x += 2.5_fx, 3.5_fx);
  EXPECT_EQ(x -= 1, 2.5_fx);
  EXPECT_EQ(x *= 4, 10);
  EXPECT_EQ(x *= 0.5_fx, 5);
  EXPECT_EQ(x /= 2, 2.5_fx);
  EXPECT_EQ(x /= 0.25_fx, 10);
}

TEST(Fixed, RoundingToIntegersHoldsOverTheWholeRange) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed a = inputs.Number();
    ASSERT_EQ(a.FloorToInt(), std::floor(Real(a) / Fixed::kRawOne));
    ASSERT_EQ(a.CeilToInt(), std::ceil(Real(a) / Fixed::kRawOne));
    ASSERT_EQ(a.RoundToInt(), std::round(Real(a) / Fixed::kRawOne));
    ASSERT_EQ(Abs(a).raw(), Saturated(std::max<Exact>(a.raw(), -Exact{a.raw()})));
  }
  EXPECT_EQ(Floor(-0.25_fx), -1);
  EXPECT_EQ(Ceil(0.25_fx), 1);
}

TEST(Fixed, LerpRoundsOnceHoweverFarApartItsEndsAre) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed a = inputs.Number(), b = inputs.Number(), t = inputs.Number(20);
    ASSERT_EQ(Lerp(a, b, t).raw(),
              Wrapped(a.raw() + RoundedQuotient((Exact{b.raw()} - a.raw()) * t.raw(), kOne)));
    ASSERT_EQ(Lerp(a, b, 1), b);
  }
}

TEST(Fixed, SqrtIsNearestWhateverTheHardwaresRoundingMode) {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    ASSERT_EQ(std::fesetround(mode), 0);
    Inputs inputs;
    int wrong = 0;
    for (int i = 0; i < kCases; ++i) {
      const Fixed side = inputs.Number(40);
      for (const Fixed x : {Abs(inputs.Number()), side * side, side * side + Fixed::Epsilon()}) {
        wrong += !IsNearestRoot(Sqrt(x).raw(), x.raw() * kOne);
      }
    }
    EXPECT_EQ(wrong, 0) << "mode " << mode;
  }
}

TEST(Fixed, SqrtGivesKnownValues) {
  EXPECT_NEAR(Sqrt(25000).ToDouble(), 158.1139, 0.00005);
  EXPECT_NEAR(Sqrt(20480).ToDouble(), 143.1084, 0.00006);
  EXPECT_EQ(Sqrt(2.25_fx), 1.5_fx);
  EXPECT_EQ(Sqrt(-4), 0);
  EXPECT_EQ(Sqrt(Fixed::Min()), 0);
}

}  // namespace
}  // namespace tactus
