#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/status.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

using namespace std::string_view_literals;

TEST(Bytes, NumbersOfEveryLengthComeBack) {
  for (int shift = 0; shift < 64; ++shift) {
    for (const uint64_t value : {uint64_t{1} << shift, UINT64_MAX >> shift, UINT64_MAX << shift}) {
      std::string bytes;
      ByteWriter out(bytes);
      out.Unsigned(value);
      out.Signed(static_cast<int64_t>(value));
      out.Word(value);
      ByteReader in(bytes);
      EXPECT_EQ(in.Unsigned(), value);
      EXPECT_EQ(in.Signed(), static_cast<int64_t>(value));
      EXPECT_EQ(in.Word(), value);
      EXPECT_TRUE(in.ok() && in.rest().empty());
    }
  }
}

TEST(Bytes, TheEncodingIsFixed) {
  std::string bytes;
  ByteWriter out(bytes);
  out.Unsigned(300);
  out.Signed(-2);
  out.Text("hi");
  out.Word(0x0102);
  EXPECT_EQ(bytes, "\xac\x02\x03\x02hi\x02\x01\0\0\0\0\0\0"sv);
}

TEST(Bytes, AShortOrOversizeNumberFails) {
  for (const std::string& bytes :
       {std::string(), std::string("\x80"), std::string(9, '\xff') + '\x02', std::string(11, '\x80')}) {
    ByteReader in(bytes);
    EXPECT_EQ(in.Unsigned(), 0u);
    EXPECT_FALSE(in.ok());
  }
}

TEST(Bytes, AfterABadReadEveryReadGivesZero) {
  ByteReader in("\x04xyz");
  EXPECT_EQ(in.Text(), "");
  EXPECT_EQ(in.Unsigned(), 0u);
  EXPECT_EQ(in.Word(), 0u);
  EXPECT_FALSE(in.ok());
}

TEST(Bytes, ACountCannotPromiseMoreThanIsLeft) {
  EXPECT_EQ(ByteReader("\x03xyz").Count(), 3u);
  EXPECT_EQ(ByteReader("\x04xyz").Count(), 0u);
}

TEST(Hasher, GivesXxh3) { EXPECT_EQ(HashBytes(""), 0x2d06800538d394c2u); }

TEST(Hasher, IgnoresHowItsInputIsSplit) {
  std::string bytes;
  for (int i = 0; i < 3000; ++i) bytes.push_back(static_cast<char>(i * i));
  for (const size_t split : {0, 1, 240, 256, 1025, 3000}) {
    Hasher hasher;
    hasher.AddBytes(std::string_view(bytes).substr(0, split));
    hasher.AddBytes(std::string_view(bytes).substr(split));
    EXPECT_EQ(hasher.Finish(), HashBytes(bytes)) << split;
  }
}

TEST(Hasher, TakesWordsAsLittleEndianBytes) {
  Hasher hasher;
  hasher.Add(1);
  hasher.AddWords(std::array<int64_t, 1>{-2});
  EXPECT_EQ(hasher.Finish(), HashBytes("\x01\0\0\0\0\0\0\0\xfe\xff\xff\xff\xff\xff\xff\xff"sv));
}

TEST(Status, ContextGoesBeforeAnErrorOnly) {
  EXPECT_EQ(NotFound("gone").Within("a").Within("b").message(), "b: a: gone");
  EXPECT_EQ(NotFound("gone").Within("a").code(), ErrorCode::kNotFound);
  EXPECT_EQ(Status().Within("a").message(), "");
}

TEST(Result, HandsOverAValueThatOnlyMoves) {
  Result<std::unique_ptr<int>> result = std::make_unique<int>(3);
  const std::unique_ptr<int> value = *std::move(result);
  EXPECT_EQ(*value, 3);
}

TEST(Result, AnEmptyOptionalIsAValue) {
  const Result<std::optional<int>> result = std::nullopt;
  ASSERT_TRUE(result.ok());
  EXPECT_EQ(*result, std::nullopt);
}

TEST(ResultDeathTest, ReadingAnErrorAbortsWithItsMessage) {
  const Result<int> result = DataLoss("torn page");
  EXPECT_DEATH(static_cast<void>(*result), "torn page");
}

TEST(Text, NameHashIsFnv1a) {
  EXPECT_EQ(NameHash("a"), 0xaf63dc4c8601ec8cu);
  EXPECT_EQ(NameHash("\xff"), (0xcbf29ce484222325u ^ 0xff) * 0x100000001b3u);
}

TEST(Text, ConcatPrintsIntegersOfEverySize) {
  EXPECT_EQ(Concat(INT64_MIN, " ", UINT64_MAX, std::string(" "), int8_t{-1}),
            "-9223372036854775808 18446744073709551615 -1");
}

TEST(Text, ValidTextEndsAtTheFirstFault) {
  EXPECT_EQ(ValidTextLength("aé€😀"), 10u);
  // A NUL, overlong forms, a surrogate, too high, cut short, and a stray tail.
  for (const std::string_view bad : {"\0"sv, "\xc0\x80"sv, "\xe0\x9f\xbf"sv, "\xed\xa0\x80"sv,
                                     "\xf4\x90\x80\x80"sv, "\xe2\x82"sv, "\x80"sv}) {
    EXPECT_EQ(ValidTextLength(Concat("ok", bad, "z")), 2u) << Quote(bad);
  }
}

TEST(Text, QuoteEscapesAndShortens) {
  EXPECT_EQ(Quote("é\n\xff"), "'é\\x0a\\xff'");
  EXPECT_EQ(Quote(std::string(500, 'x')), "'" + std::string(80, 'x') + "...'");
}

TEST(Text, TheNearestNameIsSuggestedInAnyOrder) {
  constexpr std::array<std::string_view, 4> kNames = {"Velocity", "Health", "cat", "bat"};
  EXPECT_EQ(DidYouMean("velocty", kNames), "; did you mean 'Velocity'?");
  EXPECT_EQ(DidYouMean("Haelth", kNames), "; did you mean 'Health'?");
  EXPECT_EQ(DidYouMean("hat", kNames), "; did you mean 'bat'?");
  EXPECT_EQ(DidYouMean("Position", kNames), "");
}

}  // namespace
}  // namespace tactus
