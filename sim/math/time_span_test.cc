#include "sim/math/time_span.h"

#include <gtest/gtest.h>

#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

TEST(TimeSpan, TicksAtCommonRatesAddUpToASecond) {
  for (const int rate : {1, 20, 24, 25, 30, 50, 60, 64, 90, 120, 128, 144, 1000}) {
    EXPECT_EQ(TimeSpan::TickLength(rate).value() * rate, TimeSpan::Seconds(1));
  }
}

TEST(TimeSpan, RatesThatDoNotDivideASecondHaveNoTickLength) {
  for (const int64_t rate : {int64_t{0}, int64_t{-30}, int64_t{11}, INT64_MAX, INT64_MIN}) {
    EXPECT_EQ(TimeSpan::TickLength(rate), std::nullopt);
  }
}

TEST(TimeSpan, UnitsAgree) {
  EXPECT_EQ(TimeSpan::Milliseconds(250), TimeSpan::Seconds(0.25_fx));
  EXPECT_EQ(TimeSpan::Minutes(-2), -TimeSpan::Seconds(120));
  EXPECT_EQ(TimeSpan::Milliseconds(1500).ToSeconds(), 1.5_fx);
  EXPECT_EQ(TimeSpan::Seconds(1) / 8, TimeSpan::Milliseconds(125));
}

TEST(TimeSpan, ArithmeticSaturates) {
  TimeSpan never = TimeSpan::Max();
  EXPECT_EQ(never += TimeSpan::Seconds(1), TimeSpan::Max());
  EXPECT_EQ(never *= -2, TimeSpan::Min());
  EXPECT_EQ(never -= TimeSpan::Seconds(1), TimeSpan::Min());
  EXPECT_EQ(-never, TimeSpan::Max());
  EXPECT_EQ(TimeSpan::Minutes(UINT64_MAX), TimeSpan::Max());
  EXPECT_EQ(TimeSpan::Seconds(Fixed::Min()), TimeSpan::Min());
  EXPECT_EQ(TimeSpan::Seconds(1) / 0, TimeSpan::Max());
}

TEST(TimeSpan, OverRoundsOnce) {
  Inputs inputs;
  for (int i = 0; i < kCases; ++i) {
    const Fixed rate = inputs.Number();
    const int64_t span = inputs.Raw();
    ASSERT_EQ(Over(rate, TimeSpan::FromRaw(span)).raw(),
              Saturated(RoundedQuotient(Exact{rate.raw()} * span, TimeSpan::kUnitsPerSecond)));
  }
  EXPECT_EQ(Over(Vec3{30, -60, 3000}, *TimeSpan::TickLength(30)), (Vec3{1, -2, 100}));
}

}  // namespace
}  // namespace tactus
