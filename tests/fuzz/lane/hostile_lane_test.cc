#include "tests/fuzz/lane/hostile_lane.h"

#include <string>

#include "gtest/gtest.h"
#include "sim/math/random.h"

namespace tactus::test {
namespace {

TEST(HostileLaneTest, LeftAloneItCarriesEverySnapshot) {
  const LaneOutcome outcome = PlayOnHostileLane("");
  EXPECT_EQ(outcome.snapshots, 40);
  EXPECT_TRUE(outcome.uses_datagrams);
  EXPECT_FALSE(outcome.has_ended);
}

TEST(HostileLaneTest, LossRepeatsAndDelaysEndNothingAndChangedPacketsEndAtMostTheStream) {
  Random random(1);
  int ended = 0;
  for (int run = 0; run < 600; ++run) {
    const bool changes = run % 2 == 1;
    std::string input;
    while (input.size() < 400) {
      const bool is_fate = input.size() % 4 == 0;
      const int64_t fate = random.IntBetween(0, 5) != 0 ? 0 : random.IntBetween(1, changes ? 7 : 3);
      input += static_cast<char>(is_fate ? fate : random.IntBetween(0, 255));
    }
    const LaneOutcome outcome = PlayOnHostileLane(input);
    ASSERT_TRUE(changes || (!outcome.has_ended && outcome.snapshots > 25)) << run;
    ended += outcome.has_ended ? 1 : 0;
  }
  EXPECT_GT(ended, 100);
}

}  // namespace
}  // namespace tactus::test
