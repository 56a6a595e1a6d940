// The game through its own command.

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::HasSubstr;

class ArenaCommandTest : public ServerTest {
 protected:
  ArenaCommandTest() { UseProgram("examples/arena/arena"); }

  std::string HashOfAMatch() const {
    return TactusJson("run examples/arena/arena.yaml --ticks 3000")["hash"].text();
  }
};

TEST_F(ArenaCommandTest, RunGivesThePinnedHash) {
  EXPECT_THAT(ReadFile("examples/arena/arena.hashes"), HasSubstr("arena.yaml 3000 " + HashOfAMatch() + " "));
}

TEST_F(ArenaCommandTest, AServerPlaysTheSameMatchAndLogsIt) {
  ASSERT_NO_FATAL_FAILURE(StartServer());
  ASSERT_THAT(Call("world create match examples/arena/arena.yaml --paused"), Prints(HasSubstr("paused")));
  EXPECT_EQ(CallJson("world step match 3000")["hash"].text(), HashOfAMatch());
  EXPECT_THAT(Call("world log match --category combat"), Prints(HasSubstr(") killed Rookie bot (Rookie, ")));
  EXPECT_THAT(Call("world log match --category match"), Prints(HasSubstr("won the round")));
  EXPECT_EQ(CallJson("entity list match --with Bot,Score").size(), 6);
}

}  // namespace
}  // namespace tactus::e2e
