#include "services/journal/history.h"

#include "services/journal/test_history.h"

namespace tactus::testing {
namespace {

class HistoryTest : public StoredHistoryTest {
 protected:
  absl::StatusOr<World> Load(std::optional<int64_t> tick) {
    return LoadAtTick(TestGame(), *store_, record_, tick);
  }
};

TEST_F(HistoryTest, EveryTickComesBackAsItsLastFrameLeftIt) {
  for (const auto& [tick, hash] : hashes_) EXPECT_EQ(Load(tick).value().state().Hash(), hash) << tick;
  EXPECT_EQ(Load(std::nullopt).value().state().frame(), world_.state().frame());
}

TEST_F(HistoryTest, ATickThatIsNotKeptIsRefusedWithTheNearestThatIs) {
  AddCheckpoint({.ticks = 50});
  EXPECT_THAT(Load(39), FailsWith(Code::kOutOfRange, "the oldest is 40"));
  EXPECT_THAT(Load(101), FailsWith(Code::kOutOfRange, "the newest is 100"));
}

TEST_F(HistoryTest, ADamagedCheckpointFallsBackToTheOneBefore) {
  RunSql("UPDATE checkpoints SET archive = zeroblob(99) WHERE tick = 80");
  EXPECT_EQ(Load(90).value().state().Hash(), hashes_[90]);
  RunSql("UPDATE checkpoints SET archive = zeroblob(99)");
  EXPECT_THAT(Load(90), FailsWith(Code::kDataLoss, "damaged"));
}

TEST_F(HistoryTest, AWrongHashOrAGapIsNamed) {
  Step({});
  Commit(1);
  EXPECT_THAT(Load(101), FailsWith(Code::kDataLoss, "at tick 101"));
  RunSql("DELETE FROM commits WHERE id = (SELECT min(id) + 1 FROM commits)");
  EXPECT_THAT(Load(30), FailsWith(Code::kDataLoss, "lacks frames 12 to 22"));
}

TEST_F(HistoryTest, AJournalOfOtherRulesIsNotReplayed) {
  record_.rules.game_version = 9;
  EXPECT_THAT(Load(50), FailsWith(Code::kFailedPrecondition, "version 9"));
}

}  // namespace
}  // namespace tactus::testing
