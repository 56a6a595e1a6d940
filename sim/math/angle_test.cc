#include "sim/math/angle.h"

#include <gtest/gtest.h>

#include <cmath>

#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

// In last places, the short way round.
long double Error(Angle angle, long double radians) {
  return std::abs(std::remainder(angle.raw() - radians / kRadiansPerUnit, Angle::kUnitsPerTurn));
}

TEST(Angle, DegreesAndTurnsWrapAndRoundOverTheWholeRange) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed x = inputs.Number();
    const Exact units = Exact{x.raw()} * Fixed::kRawOne;
    ASSERT_EQ(Angle::Degrees(x).raw(), static_cast<uint32_t>(RoundedQuotient(units, 360)));
    ASSERT_EQ(Angle::Turns(x).raw(), static_cast<uint32_t>(units));
    const Fixed degrees = Fixed::FromRaw(Abs(x).raw() % Fixed(360).raw());
    ASSERT_EQ(Angle::Degrees(degrees).ToDegrees(), degrees);
  }
  EXPECT_EQ(Angle::FromRaw(UINT32_MAX).ToDegrees(), 0);
}

TEST(Angle, RadiansAreNearestOverTheWholeRange) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed x = inputs.Number();
    const long double radians = Real(x) / Fixed::kRawOne;
    // libm removes whole turns exactly, which dividing by a rounded pi would not.
    ASSERT_LE(Error(Angle::Radians(x), std::atan2(std::sin(radians), std::cos(radians))), 0.501)
        << ToString(x);
  }
}

TEST(Angle, TurningTakesTheShortWay) {
  EXPECT_EQ(ShortestTurn(Angle::Degrees(315), Angle::Degrees(45)), 1 << 30);
  EXPECT_EQ(ShortestTurn(Angle::Degrees(45), Angle::Degrees(315)), -(1 << 30));
  EXPECT_EQ(ShortestTurn(Angle(), Angle::Degrees(180)), INT32_MIN);
  EXPECT_EQ(Lerp(Angle::Degrees(315), Angle::Degrees(45), 0.75_fx), Angle::Degrees(22.5_fx));
  EXPECT_EQ(Lerp(Angle::Degrees(45), Angle::Degrees(315), 1), -Angle::Degrees(45));
}

TEST(Angle, SinAndCosAreWithinALastPlaceAndSymmetric) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Angle angle = inputs.AnyAngle();
    const long double radians = angle.raw() * kRadiansPerUnit;
    ASSERT_LE(std::abs(Real(Sin(angle)) - std::sin(radians) * Fixed::kRawOne), 0.58) << angle.raw();
    ASSERT_LE(std::abs(Real(Cos(angle)) - std::cos(radians) * Fixed::kRawOne), 0.58) << angle.raw();
    ASSERT_EQ(Sin(-angle), -Sin(angle));
    ASSERT_EQ(Cos(-angle), Cos(angle));
  }
}

TEST(Angle, QuarterTurnsAreExact) {
  Vec2 unit{1, 0};
  const Vec2 start{Fixed::Max(), -12.34_fx};
  Vec2 far = start;
  for (int degrees = 0; degrees <= 360; degrees += 90) {
    const Angle angle = Angle::Degrees(degrees);
    EXPECT_EQ(Direction(angle), unit);
    EXPECT_EQ(Heading(unit), angle);
    EXPECT_EQ(Rotate(start, angle), far);
    const Vec2 next{-unit.y, unit.x};
    EXPECT_EQ(Heading(unit + next), angle + Angle::Degrees(45));
    unit = next;
    far = {-far.y, far.x};
  }
}

TEST(Angle, Atan2IsWithinALastPlaceOverTheWholeRange) {
  Inputs inputs;
  for (int i = 0; i < 5 * kCases; ++i) {
    const Vec2 v = inputs.Vector().xy();
    ASSERT_LT(Error(Heading(v), std::atan2(Real(v.y), Real(v.x))), 1) << ToString(v);
    ASSERT_EQ(Atan2(-(v.y / 2), v.x), -Atan2(v.y / 2, v.x));
  }
}

TEST(Angle, Atan2GivesKnownValues) {
  EXPECT_NEAR(Atan2(1, Fixed::Epsilon()).ToDegrees().ToDouble(), 90, 0.001);
  EXPECT_EQ(Atan2(0, 0), Angle());
  EXPECT_NEAR(Atan2(72106, -39936).ToDegrees().ToDouble(), 118.98, 0.005);
  EXPECT_EQ(Atan2(Fixed::Min(), Fixed::Min()), Angle::Degrees(225));
}

TEST(Angle, RotateStaysWithinItsStatedError) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Vec2 v = inputs.Vector().xy() / 2;
    const Angle angle = inputs.AnyAngle();
    const long double sine = std::sin(angle.raw() * kRadiansPerUnit);
    const long double cosine = std::cos(angle.raw() * kRadiansPerUnit);
    const long double allowed = 1 + 2e-6L * Real(Length(v));
    const Vec2 turned = Rotate(v, angle);
    ASSERT_LE(std::abs(Real(turned.x) - (Real(v.x) * cosine - Real(v.y) * sine)), allowed);
    ASSERT_LE(std::abs(Real(turned.y) - (Real(v.x) * sine + Real(v.y) * cosine)), allowed);
  }
}

}  // namespace
}  // namespace tactus
