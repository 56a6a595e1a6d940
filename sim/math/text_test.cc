#include "sim/math/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

using ::testing::HasSubstr;

template <class T>
std::string Error(const Result<T>& result) {
  EXPECT_EQ(result.status().code(), ErrorCode::kInvalidArgument);
  return result.status().message();
}

TEST(Text, ParseFixedTakesEveryUsualSpelling) {
  for (const char* text : {"0.5", "+.5", " 0.50\t\n", "5e-1", "5.E-1", "0.005e+2", "000.5"}) {
    EXPECT_EQ(*ParseFixed(text), 0.5_fx) << text;
  }
  for (const char* text : {"-0", "0e99999999999999999999", "1e-99999999999999999999"}) {
    EXPECT_EQ(*ParseFixed(text), 0) << text;
  }
  EXPECT_EQ(*ParseFixed("0." + std::string(200, '0') + "7e201"), 7);
}

TEST(Text, ParseFixedRoundsOnTheVeryLastDigit) {
  const std::string nines(200, '9');
  EXPECT_EQ(*ParseFixed("0.00000762939453125"), Fixed::Epsilon());  // Exactly half a last place.
  EXPECT_EQ(*ParseFixed("-0.00000762939453125"), -Fixed::Epsilon());
  EXPECT_EQ(*ParseFixed("0.00000762939453124" + nines), 0);
  EXPECT_EQ(*ParseFixed("0." + nines), 1);
}

TEST(Text, ParsersMatchExactResults) {
  Inputs inputs;
  for (int i = 0; i < kCases / 10; ++i) {
    const int64_t digits = inputs.Raw();
    const int decimals = 9 + i % 16;
    Exact scale = 1;
    for (int place = 0; place < decimals; ++place) scale *= 10;
    const std::string text = std::to_string(digits) + "e-" + std::to_string(decimals);
    const auto times = [&](Exact units, int per) {
      return Wrapped(RoundedQuotient(digits * units, scale * per));
    };
    ASSERT_EQ(ParseFixed(text)->raw(), times(Fixed::kRawOne, 1)) << text;
    ASSERT_EQ(ParseAngle(text)->raw(), static_cast<uint32_t>(times(Angle::kUnitsPerTurn, 360))) << text;
    ASSERT_EQ(ParseTimeSpan(text + "us")->raw(), times(TimeSpan::kUnitsPerSecond, 1'000'000)) << text;
  }
}

TEST(Text, EveryValueSurvivesARoundTrip) {
  Inputs inputs;
  for (int i = 0; i < kCases / 10; ++i) {
    const Fixed number = inputs.Number();
    const Angle angle = inputs.AnyAngle();
    const TimeSpan span = TimeSpan::FromRaw(inputs.Raw());
    ASSERT_EQ(ParseFixed(ToString(number))->raw(), number.raw());
    ASSERT_EQ(ParseAngle(ToString(angle))->raw(), angle.raw());
    ASSERT_EQ(ParseTimeSpan(ToString(span))->raw(), span.raw());
  }
}

TEST(Text, ShortDecimalsPrintAsTheyWereWritten) {
  for (int i = 1; i < 10'000; ++i) {
    std::string text = "7." + std::to_string(10'000 + i).substr(1);
    text.erase(text.find_last_not_of('0') + 1);
    ASSERT_EQ(ToString(*ParseFixed(text)), text);
    ASSERT_EQ(ToString(*ParseAngle(text)), text);
    ASSERT_EQ(ToString(*ParseTimeSpan(text)), text + "s");
  }
}

TEST(Text, ExtremesAndVectorsPrintExactly) {
  EXPECT_EQ(ToString(Fixed::Min()), "-140737488355328");
  EXPECT_EQ(ToString(Fixed::Max()), "140737488355327.99998");
  EXPECT_EQ(ToString(-0.5_fx), "-0.5");
  for (const Fixed x : {Fixed::Min(), Fixed::Max(), -0.5_fx}) EXPECT_EQ(*ParseFixed(ToString(x)), x);
  EXPECT_EQ(ToString(Angle::FromRaw(UINT32_MAX)), "359.9999999");
  EXPECT_EQ(ToString(TimeSpan()), "0s");
  EXPECT_EQ(ToString(Vec2{1, 2.5_fx}), "[1, 2.5]");
  EXPECT_EQ(ToString(Vec3{0, -1, 0.1_fx}), "[0, -1, 0.1]");
}

TEST(Text, ErrorsQuoteTheTextAndNameTheCause) {
  EXPECT_EQ(Error(ParseFixed("")), "'' is not a number: it is empty");
  EXPECT_EQ(Error(ParseFixed("1,5")), "'1,5' is not a number: use a point for decimals, and no commas");
  EXPECT_EQ(Error(ParseFixed("1.5.2")), "'1.5.2' is not a number: unexpected '.2'");
  EXPECT_THAT(Error(ParseFixed("-")), HasSubstr("no digits"));
  for (const char* text : {".", "e5", "1e", "--1", "- 1", "1 2", "nan", "inf", "0x10", "1_000"}) {
    EXPECT_THAT(Error(ParseFixed(text)), HasSubstr("unexpected")) << text;
  }
  for (const char* text : {"1234567890123456789012345678901234567890", "140737488355327.999993",
                           "-140737488355328.00001", "1e99999999999"}) {
    EXPECT_THAT(Error(ParseFixed(text)), HasSubstr("from -140737488355328 to 140737488355327.99998")) << text;
  }
}

TEST(Text, ErrorsStayShortAndPrintable) {
  const std::string error = Error(ParseFixed(std::string(100'000, '0')));
  EXPECT_THAT(error, HasSubstr("longer than 256 bytes"));
  EXPECT_LT(error.size(), 150U);
  EXPECT_TRUE(ParseFixed(std::string(kMaxNumberLength, '0')).ok());
  EXPECT_THAT(Error(ParseFixed("a\n\"\xff")), HasSubstr(R"('a\x0a"\xff')"));
}

TEST(Text, WholeNumbersTakeAnySpellingWithoutAFraction) {
  for (const char* text : {"1000", "+1000", "1e3", "1000.0", "10000e-1", "0x3E8", " 0X3e8 "}) {
    EXPECT_EQ(*ParseInteger(text), 1000) << text;
    EXPECT_EQ(*ParseUnsigned(text), 1000U) << text;
  }
  for (const char* text : {"1.5", "1e-1", "1.0000000000000000000000001"}) {
    EXPECT_THAT(Error(ParseInteger(text)), HasSubstr("has a fraction")) << text;
  }
  for (const char* text : {"0x", "0x-1", "0x1G", "0x1.8"}) EXPECT_FALSE(ParseInteger(text).ok()) << text;
}

TEST(Text, WholeNumbersReachExactlyTheEndsOfTheirTypes) {
  EXPECT_EQ(*ParseInteger("-9223372036854775808"), INT64_MIN);
  EXPECT_EQ(*ParseInteger("0x7fffffffffffffff"), INT64_MAX);
  EXPECT_EQ(*ParseUnsigned("18446744073709551615"), UINT64_MAX);
  EXPECT_EQ(*ParseUnsigned("-0"), 0U);
  for (const char* text : {"9223372036854775808", "-9223372036854775809"}) {
    EXPECT_THAT(Error(ParseInteger(text)), HasSubstr("to 9223372036854775807")) << text;
  }
  for (const char* text : {"18446744073709551616", "0x10000000000000000", "-1"}) {
    EXPECT_THAT(Error(ParseUnsigned(text)), HasSubstr("from 0 to 18446744073709551615")) << text;
  }
}

TEST(Text, AnglesTakeThreeUnitsAndWrap) {
  for (const char* text : {"90", "90deg", "-270 deg", "450", "0.25turn", "1.5707963267948966rad"}) {
    EXPECT_EQ(*ParseAngle(text), Angle::Degrees(90)) << text;
  }
  EXPECT_EQ(*ParseAngle("-1e14rad"), Angle::Radians(-1e14_fx));
  EXPECT_THAT(Error(ParseAngle("90grad")), HasSubstr("unknown unit 'grad'; use deg, rad or turn"));
  EXPECT_THAT(Error(ParseAngle("90deg5")), HasSubstr("unexpected"));
  EXPECT_THAT(Error(ParseAngle("1e20")), HasSubstr("out of range"));
}

TEST(Text, DurationsTakeUnitsAndParts) {
  for (const char* text :
       {"90", "90s", "9e4 ms", "90000000us", "1.5m", "1.5min", "0.025h", "1m30s", "1m 29s 1000ms"}) {
    EXPECT_EQ(*ParseTimeSpan(text), TimeSpan::Seconds(90)) << text;
  }
  EXPECT_EQ(*ParseTimeSpan("-1m0.25s"), TimeSpan::Milliseconds(-60'250));
}

TEST(Text, AmbiguousDurationsAreRefused) {
  EXPECT_THAT(Error(ParseTimeSpan("5 days")), HasSubstr("unknown unit 'days'"));
  EXPECT_THAT(Error(ParseTimeSpan("1m30")), HasSubstr("needs a unit"));
  EXPECT_THAT(Error(ParseTimeSpan("30s1m")), HasSubstr("large to small"));
  EXPECT_THAT(Error(ParseTimeSpan("1.5m30s")), HasSubstr("only the last part"));
  EXPECT_THAT(Error(ParseTimeSpan("1m-30s")), HasSubstr("unexpected"));
  EXPECT_THAT(Error(ParseTimeSpan("1 500ms")), HasSubstr("unexpected"));
  EXPECT_THAT(Error(ParseTimeSpan("0,5s")), HasSubstr("use a point"));
  EXPECT_THAT(Error(ParseTimeSpan("1e19h")), HasSubstr("out of range"));
}

}  // namespace
}  // namespace tactus
