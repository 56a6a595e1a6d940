// What a client may send for its world.
#include "sim/netplay/host/intake.h"

#include <gtest/gtest.h>

#include "sim/ecs/testing/test_world.h"
#include "sim/netplay/host/checksum_referee.h"
#include "sim/netplay/host/client_rules.h"
#include "sim/systems/relay_log.h"

namespace tactus::netplay {
namespace {

class IntakeTest : public ::testing::Test {
 protected:
  template <class Body>
  std::string Refusal(Body body) {
    ClientMessage message{.body = std::move(body)};
    return intake_.Add(message, {hello_, world_.state().content(), 1, 64}).message();
  }
  static PlayerCommand Heal(uint64_t sequence, int64_t tick = 0) {
    return {sequence, tick, TypeOf<test::HealCommand>().name};
  }

  World world_ = test::MakeWorld();
  Hello hello_{.player = 1, .mode = ClientMode::kLockstep};
  Intake intake_;
};

TEST_F(IntakeTest, ABadCommandIsNamed) {
  EXPECT_EQ(Refusal(Heal(0)), "command: sequence must be above 0");
  EXPECT_EQ(Refusal(PlayerCommand{1, 0, "Position"}),
            "command: 'Position' is not a command: its role is component");
  EXPECT_EQ(Refusal(PlayerCommand{1, 0, Heal(1).type, {1, 2, 3}}),
            "command: " + Heal(1).type + " has 2 lanes, not 3");
  for (uint64_t sequence = 1; sequence <= kMaxOpenCommands; ++sequence)
    EXPECT_EQ(Refusal(Heal(sequence)), "");
  EXPECT_EQ(Refusal(Heal(5)), "command: sequence 5 came after 128");
  EXPECT_EQ(Refusal(Heal(200)), "command: at most 128 can wait for their outcomes");
  hello_.player.reset();
  EXPECT_EQ(Refusal(Heal(201)), "a spectator cannot send commands");
}

TEST_F(IntakeTest, CommandsKeepTheirOrderAndOneThatIsTooFarAheadDoesNotWait) {
  for (const PlayerCommand& command : {Heal(1, 1'000'000), Heal(2, 5), Heal(3, 2)})
    ASSERT_EQ(Refusal(command), "");
  EXPECT_EQ(intake_.TakeCommands(4, 8).size(), 1);
  EXPECT_EQ(intake_.TakeCommands(5, 1).at(0).sequence, 2);
  EXPECT_EQ(intake_.TakeCommands(5, 8).at(0).player, 1);
}

TEST_F(IntakeTest, EachMessageIsOnlyForItsModeAndWithinItsSize) {
  EXPECT_EQ(Refusal(Checksum()), "only a player of a relay world can send checksums and states");
  EXPECT_EQ(Refusal(DesyncNotice{{1, 1}, std::vector<uint64_t>(257)}),
            "a desync notice can have at most 256 fingerprints");
  EXPECT_EQ(Refusal(DesyncReport{std::string(1001, 'x')}), "a desync report can have at most 1000 bytes");
  EXPECT_EQ(CheckInput({.opaque = "x"}, world_.state().content()).message(),
            "input: only a relay world takes opaque ones");

  hello_.mode = ClientMode::kRelay;
  EXPECT_EQ(Refusal(DesyncNotice()), "only a lockstep or rollback client can tell of a desync");
  EXPECT_EQ(Refusal(RelayState{1, 0, std::string(RelayLog::kMaxStateBytes, 'x'), true}), "");
  EXPECT_EQ(Refusal(RelayState{1, 0, "x"}), "a relay state can have at most 16777216 bytes");
}

TEST(ChecksumRefereeTest, ALateVoteIsJudgedAndAMissingOneIsWaitedForUntilTheTickCloses) {
  ChecksumReferee referee;
  referee.Vote(1, 10, 0xa);
  referee.Vote(2, 10, 0xa);
  EXPECT_EQ(referee.Decide(3, 0).size(), 2);
  referee.Vote(3, 10, 0xb);
  EXPECT_EQ(referee.Decide(3, 0).at(0).desync.majority, 0xa);

  referee.Vote(1, 20, 0xa);
  referee.Vote(2, 20, 0xb);
  referee.Vote(2, 20, 0xa);
  EXPECT_TRUE(referee.Decide(3, 19).empty());
  EXPECT_EQ(referee.Decide(3, 20).size(), 2);
  EXPECT_TRUE(referee.Decide(3, 20).empty());
}

TEST(ChecksumRefereeTest, APlayerWhoIsWithdrawnDoesNotMakeATie) {
  ChecksumReferee referee;
  referee.Vote(1, 10, 0xa);
  referee.Vote(3, 10, 0xb);
  referee.Withdraw(3);
  EXPECT_TRUE(referee.Decide(2, 0).empty());
  referee.Vote(2, 10, 0xa);
  EXPECT_EQ(referee.Decide(2, 0).at(1).desync.majority, 0xa);
}

}  // namespace
}  // namespace tactus::netplay
