#include "sim/netplay/client/frame_presenter.h"

#include "sim/ghosts/client/test_server.h"

namespace tactus::test {
namespace {

using Reason = GhostAppearance::Reason;

// At 30 ticks a second, so that the 100 ms of smoothing are three ticks.
class FramePresenterTest : public ::testing::Test {
 protected:
  using State = std::shared_ptr<const WorldState>;

  State Save() const {
    auto state = std::make_shared<WorldState>();
    server_.world.Save(*state);
    return state;
  }
  // Runs a tick from this state, in which the entity goes to x.
  State MoveFrom(const State& state, Fixed x) {
    server_.world.Restore(*state);
    RunTicks(server_.world, 1);
    server_.MoveTo(entity_, x);
    return Save();
  }
  Fixed Show(netplay::FramePresenter::Moment moment) {
    appearances_.clear();
    presenter_.Show(std::move(moment), appearances_);
    return presenter_.drawn().Position(entity_).x;
  }

  TestServer server_;
  Entity entity_ = server_.Spawn(0);
  State start_ = Save();
  netplay::FramePresenter presenter_{{.smoothing_time = TimeSpan::Milliseconds(100)}};
  std::vector<GhostAppearance> appearances_;
};

TEST_F(FramePresenterTest, ACorrectionFadesAndOneThatIsTooFarSnaps) {
  const State guessed = MoveFrom(start_, 3);
  const State confirmed = MoveFrom(start_, 0);
  EXPECT_EQ(Show({.state = guessed, .clock = 10}), 3);
  EXPECT_EQ(Show({.state = confirmed, .revised = confirmed.get(), .clock = 10}), 3);
  EXPECT_EQ(Show({.state = confirmed, .clock = 11.5_fx}), 1.5_fx);
  EXPECT_EQ(Show({.state = confirmed, .clock = 13}), 0);

  const State far = MoveFrom(start_, 50);
  EXPECT_EQ(Show({.state = far, .revised = far.get(), .clock = 14}), 50);
}

TEST_F(FramePresenterTest, MovementAfterTheCorrectedTickIsNotHeldBack) {
  const State guessed = MoveFrom(start_, 1);
  const State confirmed = MoveFrom(start_, 0);
  const State next = MoveFrom(confirmed, 2);
  Show({.state = guessed, .clock = 10});
  EXPECT_EQ(
      Show(
          {.state = next, .before = confirmed, .fraction = 0.25_fx, .revised = confirmed.get(), .clock = 10}),
      1.5_fx);
  EXPECT_EQ(presenter_.drawn().tick, 1.25_fx);
}

TEST_F(FramePresenterTest, AnIdThatARollbackGivesToAnotherPrototypeLeavesAndEnters) {
  const Entity guess = server_.Spawn(0, GhostMode::kInterpolated, kGrunt);
  Show({.state = Save()});
  server_.world.Restore(*start_);
  ASSERT_EQ(server_.Spawn(0, GhostMode::kInterpolated, kTank), guess);
  Show({.state = Save()});
  ASSERT_GE(appearances_.size(), 2);
  EXPECT_EQ(appearances_.front(), (GhostAppearance{guess, Reason::kDestroyed}));
  EXPECT_EQ(std::ranges::count(appearances_, GhostAppearance{guess, Reason::kSpawned}), 1);
}

}  // namespace
}  // namespace tactus::test
