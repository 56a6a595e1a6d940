#include "sim/netplay/client/client_clock.h"

#include <gtest/gtest.h>

namespace tactus::netplay {
namespace {

// The stream outlives the freeze, so no Welcome tells of it, and a snapshot comes before the next pong.
TEST(ClientClock, InputsStayNearTheWorldAfterItsServerFroze) {
  constexpr int32_t kRate = 30;
  const TimeSpan tick_length = TimeSpan::TickLength(kRate).value();
  ClientClock clock(kRate);
  TimeSpan now;
  int64_t tick = 0;
  const auto run = [&](int ticks, bool snapshots, bool pongs) {
    for (int i = 0; i < ticks; ++i) {
      now += tick_length;
      if (snapshots) clock.OnSnapshot(++tick, /*paused=*/false, now);
      if (pongs) clock.OnPong({.client_time = (now - tick_length).raw(), .tick = tick}, now);
      clock.Advance(now);
    }
  };
  run(2 * kRate, /*snapshots=*/true, /*pongs=*/true);
  const int64_t lead = clock.input_tick() - tick;
  run(4 * kRate, /*snapshots=*/false, /*pongs=*/false);
  run(kRate / 2, /*snapshots=*/true, /*pongs=*/false);
  EXPECT_GT(clock.input_tick(), tick);
  EXPECT_LE(clock.input_tick() - tick, lead + kRate / 2);
}

TEST(ClientClock, APongThatAPauseHasOvertakenDoesNotEndThePause) {
  ClientClock clock(30);
  clock.OnSnapshot(10, /*paused=*/false, TimeSpan::Milliseconds(1000));
  clock.OnSnapshot(10, /*paused=*/true, TimeSpan::Milliseconds(1020));
  clock.OnPong({.client_time = TimeSpan::Milliseconds(950).raw(), .tick = 10}, TimeSpan::Milliseconds(1030));
  EXPECT_EQ(clock.input_tick(), 0);
  clock.OnPong({.client_time = TimeSpan::Milliseconds(1450).raw(), .tick = 10}, TimeSpan::Milliseconds(1530));
  EXPECT_EQ(clock.input_tick(), 10);
}

}  // namespace
}  // namespace tactus::netplay
