#include "sim/systems/relay_log.h"

#include <memory>
#include <string>

#include "sim/systems/play_tests/support.h"

namespace tactus::test {
namespace {

World RelayWorld() {
  WorldRecipe recipe;
  EXPECT_TRUE(recipe.play.modes.Append(ClientMode::kRelay));
  return Make(recipe);
}

Status Upload(World& world, int64_t tick) {
  return Apply(world, {RelayStateCommand{tick, std::make_shared<const std::string>("state")}}).status;
}

TEST(RelayLogTest, AStateDropsTheTicksBeforeItAndAGapWaitsForTheNextState) {
  World world = RelayWorld();
  const auto log = [&]() -> const RelayLog& { return world.state().State<RelayLog>(); };
  for (const char* tick : {"1", "2", "3"}) Step(world, {.payload = tick});
  EXPECT_TRUE(IsError(Upload(world, 4), ErrorCode::kOutOfRange, "from 0 to 3, not 4"));
  ASSERT_TRUE(IsOk(Upload(world, 2)));
  EXPECT_THAT(log().ticks(), ElementsAre("3"));
  EXPECT_TRUE(log().IsWhole(3));
  EXPECT_EQ(Reloaded(world).state().Hash(), world.state().Hash());
  for (int i = 0; i < 2; ++i) Step(world, {.payload = std::string(RelayLog::kMaxTickBytes / 2, 'x')});
  EXPECT_FALSE(log().IsWhole(5));
  ASSERT_TRUE(IsOk(Upload(world, 4)));
  EXPECT_TRUE(log().IsWhole(5));
}

TEST(RelayLogTest, AnyOtherWorldKeepsNone) {
  World world = Make({});
  Step(world, {.payload = "1"});
  EXPECT_TRUE(world.state().State<RelayLog>().empty());
  EXPECT_TRUE(IsError(Upload(world, 1), ErrorCode::kFailedPrecondition, "takes uploads"));
}

}  // namespace
}  // namespace tactus::test
