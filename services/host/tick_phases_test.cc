#include "services/host/tick_phases.h"

#include <deque>
#include <map>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tactus {
namespace {

using ::testing::Each;
using ::testing::UnorderedElementsAre;

class TickPhasesTest : public ::testing::Test {
 protected:
  // Starts more worlds of 30 Hz, one after another, and gives how many of all that were started tick
  // together.
  std::vector<int> Add(int worlds) {
    constexpr Duration kTick = Duration(std::chrono::seconds(1)) / 30;
    for (int i = 0; i < worlds; ++i, now_ += std::chrono::microseconds(7919)) {
      const Instant due = Pacer(places_.emplace_back(phases_, now_, 30).start(), 30).due();
      EXPECT_GT(due, now_);
      EXPECT_LE(due, now_ + kTick);
      const Duration into_second = due - std::chrono::floor<std::chrono::seconds>(due);
      ++together_[(into_second + std::chrono::microseconds(1)) * 480 / std::chrono::seconds(1) % 16];
    }
    std::vector<int> sizes;
    sizes.reserve(together_.size());
    for (const auto& [phase, count] : together_) sizes.push_back(count);
    return sizes;
  }

  TickPhases phases_;
  std::deque<TickPhases::Place> places_;
  std::map<int64_t, int> together_;
  Instant now_{std::chrono::seconds(100)};
};

TEST_F(TickPhasesTest, AFewWorldsTickTogetherAndManyAreSpreadEvenly) {
  EXPECT_THAT(Add(20), UnorderedElementsAre(8, 8, 4));
  EXPECT_THAT(Add(300), Each(20));
}

TEST_F(TickPhasesTest, AWorldThatStopsLeavesRoomAtItsPoint) {
  Add(16);
  places_.pop_front();
  EXPECT_THAT(Add(1), UnorderedElementsAre(9, 8));
}

}  // namespace
}  // namespace tactus
