// One client of a real world, on a virtual clock.
#include "sim/netplay/host/session.h"

#include <gtest/gtest.h>

#include "sim/ecs/testing/test_world.h"

namespace tactus::netplay {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

class SessionTest : public ::testing::Test {
 protected:
  static constexpr HostTime kTick = HostTime(seconds(1)) / 30;

  void Join() {
    session_.Receive({.body = Hello{.player = 1}}, now_);
    Tick();
  }
  void Send(ClientMessage message) {
    session_.Receive(std::move(message), now_);
    Pump();
  }
  void Tick(int count = 1) {
    for (int i = 0; i < count; ++i) {
      now_ += kTick;
      test::RunTicks(world_, 1);
      const WorldState& state = world_.state();
      session_.SetWorld({state.shared_content(), {1, state.frame()}, state.tick(), now_ + kTick});
      if (const auto order = session_.TakeOrder({1, state.frame()}, 0, now_)) {
        ++snapshots_;
        full_states_ += order->full ? 1 : 0;
        publisher_.SetState(state, 1);
        session_.Deliver(*session_.maker().Make(*order, publisher_, {}));
      }
      Pump();
    }
  }
  void Pump() {
    while (const std::optional<Session::Action> action = session_.NextAction(now_)) {
      aborted_ = aborted_ || std::holds_alternative<Session::Abort>(*action);
      if (const auto* ending = std::get_if<Ending>(&*action)) ended_ = ending->reason;
      const auto* message = std::get_if<ServerMessage>(&*action);
      if (message == nullptr) continue;
      last_ = *message;
      if (reading_) session_.OnWritten();
    }
  }

  World world_ = test::MakeWorld();
  Publisher publisher_ = *Publisher::Create(world_.state().shared_content(), kNoPlainEncoder);
  HostTime now_ = seconds(100);
  Session session_{Timeouts(), now_};
  bool reading_ = true;
  bool aborted_ = false;
  std::optional<EndReason> ended_;
  ServerMessage last_;
  uint64_t snapshots_ = 0;
  int full_states_ = 0;
};

TEST_F(SessionTest, AHelloMustComeInTime) {
  EXPECT_EQ(session_.deadline(), now_ + seconds(10));
  now_ += seconds(10);
  Pump();
  EXPECT_EQ(ended_, EndReason::kNoHello);
}

TEST_F(SessionTest, AFullWindowStopsSnapshotsUntilAnAcknowledgementOrTheTimeOut) {
  Join();
  Tick(600);
  EXPECT_EQ(snapshots_, 32);
  Send({.acknowledge = 8});
  Tick(900);
  EXPECT_EQ(snapshots_, 40);
  EXPECT_FALSE(ended_);
  Tick(10);
  EXPECT_EQ(ended_, EndReason::kNotAcknowledging);
}

TEST_F(SessionTest, AClientThatStopsReadingCostsOneSnapshotAndIsThenCutOff) {
  reading_ = false;
  Join();
  Tick(901);
  EXPECT_EQ(snapshots_, 1);
  EXPECT_EQ(session_.ending().value().reason, EndReason::kNotReading);
  EXPECT_FALSE(aborted_);
  Tick(901);
  EXPECT_TRUE(aborted_);
  EXPECT_FALSE(ended_);
  session_.OnWritten();
  Pump();
  EXPECT_EQ(ended_, EndReason::kNotReading);
}

TEST_F(SessionTest, FullStatesAreGrantedOnceASecond) {
  Join();
  for (int i = 0; i < 90; ++i) {
    Send({snapshots_, FullStateRequest()});
    Tick();
  }
  EXPECT_EQ(full_states_, 3);
}

TEST_F(SessionTest, ABurstIsAllowedButAFloodIsNot) {
  Join();
  for (int i = 0; i < 3600; ++i) Send({.acknowledge = 1});
  EXPECT_FALSE(ended_);
  Send({.acknowledge = 1});
  EXPECT_EQ(ended_, EndReason::kTooFast);
}

TEST_F(SessionTest, APongSaysHowFarIntoTheTickTheWorldIs) {
  Join();
  now_ += milliseconds(25);
  Send({.body = Ping{77}});
  const Pong& pong = std::get<Pong>(last_);
  EXPECT_EQ(pong.client_time, 77);
  EXPECT_EQ(pong.tick, 1);
  EXPECT_EQ(pong.tick_fraction, Pong::kWholeTick * 3 / 4);
}

TEST_F(SessionTest, AWatchThatIsRefusedEndsWithItsCause) {
  Session session(Timeouts(), Watch{.hello = {.max_snapshot_bytes = 1}, .max_snapshots = 1});
  EXPECT_EQ(session.SnapshotDue(), kNoTime);
  EXPECT_EQ(session.StateDue(), kNoTime);
  EXPECT_EQ(std::get<Ending>(session.NextAction(now_).value()).message,
            "max_snapshot_bytes must be 0, or at least 64");
  EXPECT_FALSE(session.NextAction(now_));
}

TEST(InputQueueTest, InputsWaitForTheirTicksAndTheNewestOutlivesARestore) {
  InputQueue queue;
  const auto take = [&](int64_t tick) { return queue.Take(tick).value_or(Input{.lanes = {0}}).lanes[0]; };
  queue.Restart(10);
  EXPECT_EQ(queue.Add({.tick = 10, .lanes = {1}}, 5), InputFate::kLate);
  EXPECT_EQ(queue.Add({.tick = 14, .lanes = {2}}, 5), InputFate::kOnTime);
  EXPECT_EQ(queue.Add({.tick = 13, .lanes = {3}}, 5), InputFate::kOnTime);
  EXPECT_EQ(queue.Add({.tick = 16, .lanes = {4}}, 5), InputFate::kDropped);
  EXPECT_EQ(queue.Add({.tick = 15, .unchanged = true}, 5), InputFate::kOnTime);
  EXPECT_EQ(queue.ready_through(), 15);
  EXPECT_EQ(take(11), 1);
  EXPECT_EQ(take(12), 0);
  EXPECT_EQ(take(13), 3);
  EXPECT_EQ(take(14), 0);
  EXPECT_EQ(queue.applied_tick(), 13);
  queue.Add({.tick = 16, .lanes = {5}}, 5);
  queue.Add({.tick = 17, .lanes = {6}}, 5);
  queue.Restart(2);
  EXPECT_EQ(take(3), 6);
  EXPECT_EQ(queue.applied_tick(), 0);
}

}  // namespace
}  // namespace tactus::netplay
