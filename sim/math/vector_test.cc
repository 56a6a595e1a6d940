#include "sim/math/vector.h"

#include <gtest/gtest.h>

#include <cmath>
#include <optional>

#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

constexpr Fixed kMax = Fixed::Max();
constexpr Fixed kMin = Fixed::Min();
constexpr Fixed kTiny = Fixed::Epsilon();

// Empty if an axis alone is beyond the range of Fixed.
std::optional<__uint128_t> SquaredDistance(Vec3 a, Vec3 b) {
  __uint128_t sum = 0;
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const Exact gap = Exact{(a.*axis).raw()} - (b.*axis).raw();
    if (gap > INT64_MAX || gap < -INT64_MAX) return std::nullopt;
    sum += gap * gap;
  }
  return sum;
}

// In last places.
long double RescalingError(Vec3 v, Fixed length) {
  const Vec3 result = WithLength(v, length);
  const long double scale = Real(length) / std::hypot(Real(v.x), Real(v.y), Real(v.z));
  return std::max({std::abs(Real(result.x) - Real(v.x) * scale), std::abs(Real(result.y) - Real(v.y) * scale),
                   std::abs(Real(result.z) - Real(v.z) * scale)});
}

TEST(Vector, OperatorsWorkAxisByAxis) {
  Vec3 v{1, 2, 3};
  EXPECT_EQ((v += Vec3{1, 1, 1}), (Vec3{2, 3, 4}));
  EXPECT_EQ((v -= Vec3{0, 1, 8}), (Vec3{2, 2, -4}));
  EXPECT_EQ(v *= 1.5_fx, (Vec3{3, 3, -6}));
  EXPECT_EQ(v /= -3, (Vec3{-1, -1, 2}));
  EXPECT_EQ(2 * -v, (Vec3{2, 2, -4}));
  EXPECT_EQ((2 * -(Vec2{1, 2} + Vec2{4, 8} / 4 - Vec2{0, 1})), (Vec2{-4, -6}));
  EXPECT_EQ(Lerp(Vec3{0, 4, 8}, Vec3{4, 0, 0}, 0.25_fx), (Vec3{1, 3, 6}));
}

TEST(Vector, DotAndCrossRoundOnceAndSaturate) {
  Inputs inputs;
  const auto times = [](Fixed a, Fixed b) { return Exact{a.raw()} * b.raw(); };
  const auto rounded = [](Exact sum) {
    return Fixed::FromRaw(Saturated(RoundedQuotient(sum, Fixed::kRawOne)));
  };
  for (int i = 0; i < kCases; ++i) {
    const Vec3 a = inputs.Vector(), b = inputs.Vector() / 2;  // Halved so that the reference fits.
    ASSERT_EQ(Dot(a, b), rounded(times(a.x, b.x) + times(a.y, b.y) + times(a.z, b.z)));
    ASSERT_EQ(Cross(a, b),
              (Vec3{rounded(times(a.y, b.z) - times(a.z, b.y)), rounded(times(a.z, b.x) - times(a.x, b.z)),
                    rounded(times(a.x, b.y) - times(a.y, b.x))}));
  }
  EXPECT_EQ(LengthSquared(Vec3{kMin, kMin, kMin}), kMax);
  EXPECT_EQ(Dot(Vec3{kMin, kMin, kMin}, Vec3{kMax, kMax, kMax}), kMin);
  EXPECT_EQ(Dot(Vec3{kMax, kMax, 2}, Vec3{kMax, -kMax, 3}), 6);
}

TEST(Vector, DistanceIsNearestOrSaturated) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Vec3 a = inputs.Vector(), b = i % 2 == 0 ? Vec3{} : inputs.Vector();
    const auto square = SquaredDistance(a, b);
    const Fixed distance = Distance(a, b);
    if (square && *square <= __uint128_t{INT64_MAX} * INT64_MAX) {
      ASSERT_TRUE(IsNearestRoot(distance.raw(), *square)) << ToString(a) << ToString(b);
    } else {
      ASSERT_EQ(distance, kMax);
    }
  }
  EXPECT_EQ(Length(Vec2{3, -4}), 5);
  EXPECT_EQ(Length(Vec3{kMin, kMin, kMin}), kMax);
}

TEST(Vector, WithinDistanceIsExactAtTheBoundary) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Vec3 a = inputs.Vector(), b = inputs.Vector();
    const auto square = SquaredDistance(a, b);
    for (const Fixed radius : {Distance(a, b) - kTiny, Distance(a, b), inputs.Number()}) {
      const __uint128_t reach = Exact{radius.raw()} * radius.raw();
      ASSERT_EQ(WithinDistance(a, b, radius), radius >= 0 && square && *square <= reach);
    }
  }
  EXPECT_TRUE(WithinDistance(Vec2{1, 1}, Vec2{4, 5}, 5));
  EXPECT_FALSE(WithinDistance(Vec2{kMin, 0}, Vec2{kMax, 0}, kMax));
}

TEST(Vector, NormalizeHoldsAtTheExtremes) {
  const Fixed diagonal = Sqrt(0.5_fx);
  EXPECT_EQ(Normalize(Vec2{kMax, kMax}), (Vec2{diagonal, diagonal}));
  EXPECT_EQ(Normalize(Vec2{kMin, 0}), (Vec2{-1, 0}));
  EXPECT_EQ(Normalize(Vec2{kTiny, kTiny}), (Vec2{diagonal, diagonal}));
  EXPECT_EQ(Normalize(Vec2{}), Vec2{});
  EXPECT_EQ(Normalize(Vec3{kMin, kMin, kMin}), (Vec3{-0.57735_fx, -0.57735_fx, -0.57735_fx}));
}

TEST(Vector, WithLengthRoundsOnceForAnyVector) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Vec3 v = inputs.Vector();
    if (v == Vec3{}) continue;
    ASSERT_LE(RescalingError(v, 1), 0.501) << ToString(v);
    ASSERT_LE(RescalingError(v, inputs.Number(58)), 0.6) << ToString(v);
    // At this size long double has only one bit to spare, and errs as much as the result does.
    ASSERT_LE(RescalingError(v, inputs.Number()), 4) << ToString(v);
  }
}

TEST(Vector, AFlatVec3GivesTheVec2Result) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Vec2 v = inputs.Vector().xy();
    const Fixed length = inputs.Number();
    ASSERT_EQ(Length(ToVec3(v)), Length(v));
    ASSERT_EQ(ClampLength(ToVec3(v), length), ToVec3(ClampLength(v, length)));
    // Standing the vector upright takes it through the three-axis code.
    const Vec2 flat = WithLength(v, length);
    ASSERT_EQ(WithLength(Vec3{v.x, 0, v.y}, length), (Vec3{flat.x, 0, flat.y}));
  }
}

TEST(Vector, ClampLengthOnlyShortens) {
  EXPECT_EQ(ClampLength(Vec2{3, 4}, 6), (Vec2{3, 4}));
  EXPECT_EQ(ClampLength(Vec2{3, 4}, 2.5_fx), (Vec2{1.5_fx, 2}));
  EXPECT_EQ(ClampLength(Vec3{0, 0, kMin}, 7), (Vec3{0, 0, -7}));
  EXPECT_EQ(ClampLength(Vec3{1, 2, 3}, -1), Vec3{});
}

TEST(Box, ContainsItsFacesAndClampsOntoThem) {
  const Box box{{-1, -2, 0}, {1, 2, 0}};
  EXPECT_TRUE(box.Contains({1, -2, 0}));
  for (const Vec3 outside :
       {Vec3{2, 0, 0}, Vec3{-2, 0, 0}, Vec3{0, 3, 0}, Vec3{0, -3, 0}, Vec3{0, 0, kTiny}}) {
    EXPECT_FALSE(box.Contains(outside));
    EXPECT_TRUE(box.Contains(box.Clamp(outside)));
  }
  EXPECT_EQ(box.Clamp({kMin, 1, kMax}), (Vec3{-1, 1, 0}));
}

}  // namespace
}  // namespace tactus
