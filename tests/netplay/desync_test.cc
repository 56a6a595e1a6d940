// Games that are broken on purpose.
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

using skirmish::faults;

class DesyncTest : public NetplayTest, public ::testing::WithParamInterface<ClientMode> {
 protected:
  // Plays through the fault, and gives the one report, after which the client must be sound again.
  Desync Play(std::atomic<int64_t>& fault, int64_t tick) {
    fault = tick;
    Run(milliseconds(500));
    Wander(Join(2, kGhost), 1);
    Player& player = Wander(Join(1, GetParam()));
    Run(seconds(8));
    ExpectInStep({&player});
    EXPECT_EQ(player.desyncs.size(), 1);
    EXPECT_EQ(player->stats().full_states, 2);
    EXPECT_EQ(server_->Describe().desync_count, 1);
    EXPECT_THAT(server_->metrics().Text(), HasSubstr("tactus_desyncs_total 1"));
    const Desync& desync = player.desyncs.at(0);
    EXPECT_THAT(server_->Log("desync"), ElementsAre("player 1 reports: " + desync.ToString()));
    return desync;
  }
};

TEST_P(DesyncTest, ACorruptedFieldIsNamedWithItsTickAndBothValues) {
  Start();
  const Desync desync = Play(faults().corrupt_at, 103);
  EXPECT_EQ(desync.agreed_tick, 100);
  EXPECT_EQ(desync.ToString(),
            "desync at tick 103: Unit (Unit, 1) Position.value.y: 2 (server) vs 2.00002 (client)");
}

TEST_P(DesyncTest, AStaticCounterIsLocatedThoughNoRunCanRepeatIt) {
  Start();
  const Desync desync = Play(faults().static_counter_at, 111);
  EXPECT_EQ(desync.tick, 111);
  EXPECT_TRUE(desync.exact);
  ASSERT_EQ(desync.diff.total, 1);
  EXPECT_EQ(desync.diff.differences[0].component, "Tally");
  EXPECT_EQ(desync.diff.differences[0].field, "ticket");
}

TEST_P(DesyncTest, StateThatASystemKeepsIsLocatedWhateverTheHashInterval) {
  Start("{hash_interval: 60}");
  const Desync desync = Play(faults().system_member_at, 121);
  EXPECT_EQ(desync.tick, 121);
  EXPECT_EQ(desync.diff.differences.at(0).left, "121");
}

TEST_P(DesyncTest, AFailureOnTheClientAloneIsReportedAndRepaired) {
  Start();
  const Desync desync = Play(faults().fail_at, 95);
  EXPECT_EQ(desync.tick, 95);
  EXPECT_THAT(desync.failure, HasSubstr("in Faults: it is Tuesday"));
}

TEST_P(DesyncTest, WhenTheServerNoLongerHasTheTickTheReportSaysSo) {
  Start();
  faults().corrupt_at = 103;
  Player& player = Join(1, GetParam());
  Run(seconds(2));
  player.frozen = true;
  Run(seconds(7));
  player.frozen = false;
  Run(seconds(2));
  EXPECT_EQ(player.desyncs.at(0).ToString(), "desync after tick 100, seen at tick 110");
  ExpectInStep({&player});
}

INSTANTIATE_TEST_SUITE_P(Modes, DesyncTest, ::testing::Values(kLockstep, kRollback));

}  // namespace
}  // namespace tactus::testing
