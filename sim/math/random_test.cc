#include "sim/math/random.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <set>

#include "sim/math/test_inputs.h"

namespace tactus {
namespace {

// `draw` gives a bucket. Each must get its share to within five standard deviations.
template <int kBuckets>
void ExpectUniform(auto draw) {
  std::array<int, kBuckets> counts = {};
  for (int i = 0; i < kCases; ++i) ++counts.at(draw());
  const double share = double{kCases} / kBuckets;
  for (const int count : counts) EXPECT_NEAR(count, share, 5 * std::sqrt(share));
}

TEST(Random, FollowsXoshiro256StarStar) {
  Random random = Random::FromState({1, 2, 3, 4}).value();
  for (const uint64_t expected : std::array<uint64_t, 4>{11520, 0, 1509978240, 1215971899390074240}) {
    EXPECT_EQ(random.NextU64(), expected);
  }
}

// Every saved world and replay depends on these.
TEST(Random, SequencesArePinned) {
  EXPECT_EQ(Random().NextU64(), 0x99ec5f36cb75f2b4U);
  Random random(42, 7);
  EXPECT_EQ(random.NextU64(), 0xb156575808b50c53U);
  EXPECT_EQ(random.Below(1000), 902U);
  EXPECT_EQ(random.IntBetween(-50, 50), -35);
  EXPECT_EQ(random.NextAngle().raw(), 3967259852U);
  EXPECT_EQ(ToString(random.Direction2()), "[-0.99762, -0.06886]");
  EXPECT_EQ(ToString(random.Direction3()), "[-0.80319, -0.53824, -0.25534]");
  EXPECT_EQ(ToString(random.Inside({{-10, 0, 5}, {10, 100, 6}})), "[0.61902, 77.65518, 5.81154]");
}

TEST(Random, NearbySeedsAndStreamsStartDifferently) {
  std::set<uint64_t> firsts;
  for (uint64_t i = 0; i < 10'000; ++i) firsts.insert(Random(i / 100, i % 100).NextU64());
  EXPECT_EQ(firsts.size(), 10'000U);
}

TEST(Random, ASavedStateContinuesTheSequence) {
  Random random(5);
  random.NextU64();
  Random restored = Random::FromState(random.state()).value();
  EXPECT_EQ(restored.NextU64(), random.NextU64());
  EXPECT_EQ(Random::FromState({}), std::nullopt);
}

TEST(Random, BelowIsUnbiasedWhereScalingOrARemainderWouldNotBe) {
  Random random;
  constexpr uint64_t kThird = uint64_t{1} << 62;
  ExpectUniform<3>([&] { return random.Below(3 * kThird) / kThird; });
  ExpectUniform<3>([&] { return random.Below(3 * kThird) % 3; });
}

TEST(Random, RangesIncludeBothEndsAndSpanTheWholeType) {
  Random random;
  ExpectUniform<7>([&] { return random.IntBetween(-3, 3) + 3; });
  ExpectUniform<2>([&] { return INT64_MAX - random.IntBetween(INT64_MAX - 1, INT64_MAX); });
  ExpectUniform<4>([&] { return (random.Between(Fixed::Min(), Fixed::Max()).raw() >> 62) + 2; });
}

TEST(Random, NoChoiceMeansNoDraw) {
  Random random;
  EXPECT_EQ(random.Below(0), 0U);
  EXPECT_EQ(random.IntBetween(4, -4), 4);
  EXPECT_EQ(random.Inside({{1, 2, 3}, {1, 2, 3}}), (Vec3{1, 2, 3}));
  EXPECT_EQ(random, Random());
}

TEST(Random, ChanceFollowsItsProbability) {
  Random random;
  ExpectUniform<2>([&] { return random.Chance(0.5_fx); });
  for (int i = 0; i < 5 * kCases; ++i) ASSERT_TRUE(random.Chance(1) && !random.Chance(0));
}

TEST(Random, DirectionsAreUniformUnitVectors) {
  Random random;
  ExpectUniform<16>([&] { return Heading(random.Direction2()).raw() >> 28; });
  // Along any axis, a point on the sphere is uniform from -1 to 1.
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    ExpectUniform<8>(
        [&] { return std::min<int64_t>(((random.Direction3().*axis + 1) * 4).FloorToInt(), 7); });
  }
  for (int i = 0; i < kCases; ++i) ASSERT_LE(Abs(Length(random.Direction3()) - 1), Fixed::Epsilon());
}

TEST(Random, InsideFillsItsBoxEvenly) {
  Random random;
  ExpectUniform<8>([&] {
    const Vec3 point = random.Inside({{-4, 10, 0}, {4, 12, 100}});
    return (point.x < 0) + 2 * (point.y < 11) + 4 * (point.z < 50);
  });
}

}  // namespace
}  // namespace tactus
