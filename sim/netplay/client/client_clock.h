#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>

#include "sim/ghosts/client/ghost_options.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

// Works out a client's two timelines from when snapshots and pongs arrive. Times are on any steady
// clock of the caller's. Each timeline runs within a tenth of real time and never back, but it jumps
// ahead or waits when it is more than half a second out. Only Reset and OnResume set them back.
class ClientClock {
 public:
  // When the client sends its input for the predicted tick.
  enum class Sending : uint8_t { kAtAnyTime, kAsEachTickBegins };

  explicit ClientClock(int32_t tick_rate, Sending sending = Sending::kAtAnyTime)
      : tick_rate_(tick_rate), sending_(sending) {}

  // Each input is sent this many more times, in the updates that follow.
  void SetInputCopies(int copies) { input_copies_ = copies; }

  // The world is in a new epoch: the timelines start again at the next snapshot.
  void Reset();
  // A new stream has found the world at this tick of the same epoch. If the world stood still meanwhile, as
  // it does while its server is down, the timelines have run on past it. They then go back, and it returns
  // true.
  bool OnResume(int64_t tick, TimeSpan arrived);
  void OnSnapshot(int64_t tick, bool paused, TimeSpan arrived);
  // Its client_time is the raw time at which the ping was sent.
  void OnPong(const Pong& pong, TimeSpan arrived);

  // The server has run a tick without this client's input. The margin for inputs grows, and then slowly
  // shrinks.
  void OnLateInput(int64_t tick);

  void Advance(TimeSpan now);

  // Both ticks are 0 before the first snapshot.
  Timelines timelines() const {
    const int64_t tick = predicted_.tick.FloorToInt();
    return {interpolation_.tick, tick, paused_ ? 1 : predicted_.tick - tick};
  }
  // The first tick that an input sent now can reach. 0 stands for the next, whichever that is.
  int64_t input_tick() const { return newest_tick_ && !paused_ ? predicted_.tick.FloorToInt() : 0; }

  // How many ticks the predicted timeline aims to be ahead of a snapshot that has just come.
  Fixed lead() const { return lead_; }

  // Smoothed; 0 before the first pong.
  TimeSpan round_trip() const { return round_trip_.value_or(TimeSpan()); }
  // The mean difference between the travel times of one snapshot and the next.
  TimeSpan jitter() const { return ToTime(jitter_); }
  // How far the interpolation tick is behind a snapshot that has just come without delay.
  TimeSpan interpolation_delay() const;

 private:
  // Recent measures of a tick less the local time in ticks. One that is far from the rest replaces them.
  class Offsets {
   public:
    explicit Offsets(size_t capacity) : capacity_(capacity) {}

    bool empty() const { return values_.empty(); }
    size_t size() const { return values_.size(); }
    void Clear() { values_.clear(); }
    void Add(Fixed offset, Fixed tolerance);
    Fixed Percentile(size_t percent) const;

   private:
    size_t capacity_;
    std::deque<Fixed> values_;
  };
  struct Timeline {
    Fixed tick;
    // It stands still until its target reaches it.
    bool waiting = true;
  };

  Fixed ToTicks(TimeSpan time) const;
  TimeSpan ToTime(Fixed ticks) const { return TimeSpan::Seconds(ticks) / tick_rate_; }
  Fixed half_second() const { return Fixed::Ratio(tick_rate_, 2); }
  // For how far a measure or a timeline can be out before it starts again.
  Fixed tolerance() const { return std::max(half_second(), Fixed(2)); }
  // What was measured before this local time says nothing of what follows.
  void ForgetOffsets(Fixed local);
  void Retarget();
  void Steer(Timeline& timeline, Fixed target, Fixed limit, Fixed elapsed) const;

  int32_t tick_rate_;
  Sending sending_;
  int input_copies_ = 0;
  std::optional<int64_t> newest_tick_;
  bool paused_ = false;
  TimeSpan paused_at_;
  // In ticks of local time.
  std::optional<Fixed> last_advance_;
  // The longer of the usual times between two calls of Advance.
  Fixed advance_gap_;
  Fixed resumed_at_;

  // The newest snapshot's tick, less when it came.
  Fixed arrival_offset_;
  Fixed jitter_;
  std::optional<TimeSpan> round_trip_;
  // The tick of the snapshot before, less when one came: the timeline had to be no later than that.
  Offsets supply_{64};
  // The server's tick when a ping reached it, less when the ping was sent.
  Offsets reach_{8};

  // What each timeline aims at, less the local time.
  Fixed interpolation_offset_;
  Fixed predicted_offset_;
  Fixed lead_;
  // What late inputs have added to the margin. At most one tick.
  Fixed late_margin_;
  int64_t last_late_tick_ = 0;
  Timeline interpolation_;
  Timeline predicted_;
};

}  // namespace tactus::netplay
