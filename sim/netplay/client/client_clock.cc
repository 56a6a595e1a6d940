#include "sim/netplay/client/client_clock.h"

#include <utility>
#include <vector>

#include "sim/math/wide.h"
#include "sim/netplay/datagrams/lane_sender.h"

namespace tactus::netplay {
namespace {

// In ticks, on top of what was measured.
constexpr Fixed kMargin = Fixed::Ratio(1, 2);
// For an input's way from the socket to the world, and the least time between its copies.
constexpr TimeSpan kInputMargin = TimeSpan::Milliseconds(3);
constexpr TimeSpan kCopyInterval =
    TimeSpan::Milliseconds(LaneSender::kCopyInterval / std::chrono::milliseconds(1));
// Each late input adds this to the margin, which loses as much again over so many pongs.
constexpr TimeSpan kLateStep = TimeSpan::Milliseconds(8);
constexpr int64_t kPongsToForget = 60;
// With fewer pongs, little is known of the path. The margin is then wider, and a late input says nothing of
// it.
constexpr size_t kSettledPongs = 4;
constexpr TimeSpan kUnsettledMargin = TimeSpan::Milliseconds(30);
// Assumed until the first pong.
constexpr TimeSpan kFirstRoundTrip = TimeSpan::Milliseconds(100);

}  // namespace

void ClientClock::Offsets::Add(Fixed offset, Fixed tolerance) {
  std::erase_if(values_, [&](Fixed other) { return Abs(other - offset) > tolerance; });
  if (values_.size() == capacity_) values_.pop_front();
  values_.push_back(offset);
}

Fixed ClientClock::Offsets::Percentile(size_t percent) const {
  std::vector<Fixed> sorted(values_.begin(), values_.end());
  std::ranges::sort(sorted);
  return sorted[std::min(sorted.size() * percent / 100, sorted.size() - 1)];
}

void ClientClock::Reset() {
  const std::optional<TimeSpan> round_trip = round_trip_;
  *this = ClientClock(tick_rate_, sending_);
  round_trip_ = round_trip;
}

bool ClientClock::OnResume(int64_t tick, TimeSpan arrived) {
  const Fixed local = ToTicks(arrived);
  const Fixed offset = Fixed(tick) - local;
  if (!newest_tick_ || paused_ || offset >= arrival_offset_ - tolerance()) return false;
  ForgetOffsets(local);
  interpolation_.tick = std::min(interpolation_.tick, Fixed(*newest_tick_));
  predicted_.tick = *newest_tick_;
  arrival_offset_ = offset;
  Retarget();
  return true;
}

void ClientClock::ForgetOffsets(Fixed local) {
  supply_.Clear();
  reach_.Clear();
  resumed_at_ = local;
  interpolation_.waiting = predicted_.waiting = true;
}

void ClientClock::OnSnapshot(int64_t tick, bool paused, TimeSpan arrived) {
  if (newest_tick_ && tick < *newest_tick_) Reset();
  const std::optional<int64_t> before = std::exchange(newest_tick_, tick);
  const bool was_paused = std::exchange(paused_, paused);
  if (!before || (paused && was_paused && tick > *before))
    interpolation_.tick = std::max(interpolation_.tick, Fixed(tick));
  predicted_.tick = std::max(predicted_.tick, Fixed(tick));
  if (paused && !was_paused) paused_at_ = arrived;
  if (paused) return;

  const Fixed local = ToTicks(arrived);
  const Fixed offset = Fixed(tick) - local;
  if (!before || was_paused) {
    ForgetOffsets(local);
  } else if (tick > *before) {
    jitter_ += (std::min(Abs(offset - arrival_offset_), half_second()) - jitter_) / 16;
    supply_.Add(Fixed(std::max(*before, tick - tick_rate_)) - local, tolerance());
  } else {
    return;
  }
  arrival_offset_ = offset;
  Retarget();
}

void ClientClock::OnPong(const Pong& pong, TimeSpan arrived) {
  const TimeSpan sent = TimeSpan::FromRaw(pong.client_time);
  const TimeSpan measured = arrived - sent;
  if (sent > arrived || measured < TimeSpan()) return;
  // One that waited out a freeze must not swamp the mean.
  const TimeSpan mean = round_trip_.value_or(measured);
  // If the first guess was too short, every input would be late until the timeline had crept up, so it jumps.
  if (!round_trip_ && measured > kFirstRoundTrip) predicted_.waiting = true;
  round_trip_ = mean + (std::min(measured, mean * 2 + kFirstRoundTrip) - mean) / 8;
  // Only pongs tell of a world that stands still without a frame to say so, and a relay client of any pause.
  // A pong by datagram can be from before the pause that it follows.
  const bool is_news = pong.paused ? !paused_ : paused_ && sent >= paused_at_;
  if (is_news && newest_tick_ == pong.tick) OnSnapshot(pong.tick, pong.paused, arrived);
  if (pong.paused || paused_ || !newest_tick_ || ToTicks(sent) < resumed_at_) return;
  const Fixed server = Fixed(pong.tick) + Fixed::Ratio(pong.tick_fraction, Pong::kWholeTick);
  reach_.Add(server - ToTicks(sent), tolerance());
  late_margin_ = std::max(late_margin_ - ToTicks(kLateStep) / kPongsToForget, Fixed());
  Retarget();
}

void ClientClock::OnLateInput(int64_t tick) {
  // A run of them is an outage, which no margin would have covered.
  const bool continues = tick == last_late_tick_ + 1;
  last_late_tick_ = tick;
  if (!continues && reach_.size() >= kSettledPongs)
    late_margin_ = std::min(late_margin_ + ToTicks(kLateStep), Fixed(1));
}

void ClientClock::Retarget() {
  interpolation_offset_ = (supply_.empty() ? arrival_offset_ - 1 : supply_.Percentile(3)) - kMargin;
  const Fixed expected = arrival_offset_ + ToTicks(round_trip_.value_or(kFirstRoundTrip));
  Fixed reach = reach_.empty() ? expected : reach_.Percentile(80);
  // A reach far beyond what snapshots suggest is from before the server froze.
  // The timeline would jump ahead by that much, and no input would count until the world had caught up.
  if (reach > expected + tolerance()) reach = expected;
  // An input must be there before the step that reaches its tick, which is the timeline's whole part.
  // It is sent up to one update after the timeline gets there.
  const Fixed last_send = advance_gap_ + std::max(advance_gap_, ToTicks(kCopyInterval)) * input_copies_;
  const int64_t within_tick = sending_ == Sending::kAtAnyTime ? 1 : 0;
  predicted_offset_ = reach + within_tick + last_send + ToTicks(kInputMargin) + jitter_ * 2 + late_margin_;
  if (reach_.size() < kSettledPongs) predicted_offset_ += ToTicks(kUnsettledMargin);
  lead_ = predicted_offset_ - (supply_.empty() ? arrival_offset_ : supply_.Percentile(50) + 1);
}

void ClientClock::Advance(TimeSpan now) {
  const Fixed local = std::max(ToTicks(now), last_advance_.value_or(ToTicks(now)));
  const Fixed elapsed = local - std::exchange(last_advance_, local).value_or(local);
  // It rises quickly and falls slowly, but one hitch moves it little.
  const Fixed gap = std::min({elapsed, half_second() / 2, advance_gap_ * 2 + ToTicks(kCopyInterval)});
  advance_gap_ += (gap - advance_gap_) / (gap > advance_gap_ ? 4 : 32);
  if (!newest_tick_) return;
  const Fixed newest = *newest_tick_;
  if (paused_) {
    interpolation_.tick = std::max(interpolation_.tick, std::min(interpolation_.tick + elapsed, newest));
    return;
  }
  // If the server falls silent, neither runs so far on that it would have to wait long afterwards.
  Steer(interpolation_, local + interpolation_offset_, newest + half_second(), elapsed);
  Steer(predicted_, local + predicted_offset_,
        newest + (predicted_offset_ - interpolation_offset_) + tolerance(), elapsed);
}

void ClientClock::Steer(Timeline& timeline, Fixed target, Fixed limit, Fixed elapsed) const {
  const Fixed error = target - (timeline.tick + elapsed);
  if (Abs(error) > tolerance()) timeline.waiting = true;
  Fixed next = target;
  if (timeline.waiting) {
    timeline.waiting = target < timeline.tick;
  } else {
    // It closes the gap over about a quarter of a second, but never changes speed by more than a tenth.
    const Fixed correction = error * std::min(elapsed * 4 / tick_rate_, Fixed(1));
    next = timeline.tick + elapsed + std::clamp(correction, -elapsed / 10, elapsed / 10);
  }
  timeline.tick = std::max(timeline.tick, std::min(next, limit));
}

TimeSpan ClientClock::interpolation_delay() const {
  if (paused_ || supply_.empty()) return {};
  return ToTime(std::max(supply_.Percentile(100) + 1, arrival_offset_) - interpolation_offset_);
}

Fixed ClientClock::ToTicks(TimeSpan time) const {
  return Fixed::FromRaw(MulDiv(time.raw(), Fixed::kRawOne * tick_rate_, TimeSpan::kUnitsPerSecond));
}

}  // namespace tactus::netplay
