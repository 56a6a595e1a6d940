#include "sim/netplay/host/state_history.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "sim/ecs/testing/test_world.h"

namespace tactus::netplay {
namespace {

// Records a world, beside whole dumps of each frame.
class StateHistoryTest : public ::testing::Test {
 protected:
  // Spawns grunts on the first of some frames, and bombs on the rest.
  void Run(uint32_t grunts, int frames) {
    for (int i = 0; i < frames; ++i) {
      Frame frame;
      frame.commands.push_back({i == 0 ? SpawnCommand{.prototype = test::kGrunt, .count = grunts}
                                       : SpawnCommand{.prototype = test::kBomb}});
      ASSERT_TRUE(world_.Step(frame).ok());
      history_.Record(world_.state(), /*checked=*/true);
      dumps_.emplace_back().Capture(world_.state());
    }
  }

  // For a client whose states agree from dumps_[first] until just before dumps_[wrong].
  StateHistory::Evidence Examine(size_t first, size_t wrong) {
    DesyncNotice notice;
    notice.first.frame = dumps_[first].frame();
    for (size_t i = first; i < dumps_.size(); ++i)
      notice.fingerprints.push_back(dumps_[i].Fingerprint() + (i < wrong ? 0 : 1));
    return history_.Examine(notice);
  }

  void ExpectExactEvidenceFrom(size_t first) {
    for (size_t wrong = first; wrong < dumps_.size(); ++wrong) {
      const StateHistory::Evidence evidence = Examine(first, wrong);
      EXPECT_TRUE(*evidence.dump == dumps_[wrong].Encode()) << wrong;
      EXPECT_TRUE(evidence.exact) << wrong;
    }
    EXPECT_EQ(*Examine(first, dumps_.size()).dump, "");
  }

  World world_ = test::MakeWorld();
  StateHistory history_;
  std::vector<StateDump> dumps_;
};

TEST_F(StateHistoryTest, EveryRecentFrameCanBeEvidence) {
  Run(3, 100);
  ExpectExactEvidenceFrom(40);
  EXPECT_FALSE(Examine(0, 0).exact);
}

TEST_F(StateHistoryTest, AWorldThatOutgrowsDeltasKeepsItsEarlierFrames) {
  Run(3, 4);
  Run(10'000, 3);
  ASSERT_GT(dumps_.back().byte_size(), StateHistory::kMaxSmallDumpBytes);
  ExpectExactEvidenceFrom(0);
}

}  // namespace
}  // namespace tactus::netplay
