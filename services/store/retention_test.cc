#include "services/store/retention.h"

#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

// Checkpoints of 100 bytes, every 10 ticks, with 10 bytes of journal after each.
std::vector<RetainedCheckpoint> Checkpoints(int count) {
  std::vector<RetainedCheckpoint> checkpoints(count);
  for (int64_t i = 0; i < count; ++i) checkpoints[i] = {{10 * i, 10 * i, 0, 100}, 10};
  return checkpoints;
}

TEST(RetentionTest, TheTicksAskedForStayAndSoDoesACheckpointToFallBackOn) {
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(5), {.ticks = 31}), IsEmpty());
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(5), {.ticks = 30}), ElementsAre(0));
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(5), {.ticks = 0, .max_bytes = 0}), ElementsAre(0, 10, 20));
}

TEST(RetentionTest, ShortOfSpaceItThinsCheckpointsBeforeItLosesTicks) {
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(5), {.ticks = 99, .max_bytes = 350}), ElementsAre(10, 20));
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(5), {.ticks = 99, .max_bytes = 349}), ElementsAre(0, 20));
  EXPECT_THAT(CheckpointsToDrop(Checkpoints(kMaxCheckpoints + 3), {.ticks = 9999}), SizeIs(3));
}

}  // namespace
}  // namespace tactus::testing
