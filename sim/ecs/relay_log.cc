#include "sim/ecs/relay_log.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"

namespace tactus {

void RelayLog::Append(const std::string& tick) {
  if (tick_bytes_ + CostOf(tick) > kMaxTickBytes) {
    ticks_ = {};
    tick_bytes_ = 0;
  }
  ticks_.push_back(tick);
  tick_bytes_ += CostOf(tick);
}

Status RelayLog::SetState(int64_t tick, std::shared_ptr<const std::string> state, int64_t world_tick) {
  if (state == nullptr || state->size() > kMaxStateBytes)
    return InvalidArgument(Concat("a relay state can have at most ", kMaxStateBytes, " bytes"));
  const int64_t earliest = world_tick - std::ssize(ticks_);
  if (tick < earliest || tick > world_tick) {
    return OutOfRange(
        Concat("a relay state must be of a tick from ", earliest, " to ", world_tick, ", not ", tick));
  }
  const auto kept = ticks_.begin() + static_cast<std::ptrdiff_t>(tick - earliest);
  std::for_each(ticks_.begin(), kept, [this](const std::string& old) { tick_bytes_ -= CostOf(old); });
  ticks_.erase(ticks_.begin(), kept);
  state_ = std::move(state);
  state_tick_ = tick;
  return {};
}

void RelayLog::Write(ByteWriter& out) const {
  out.Unsigned(state_ == nullptr ? 0 : 1);
  if (state_ != nullptr) {
    out.Unsigned(static_cast<uint64_t>(state_tick_));
    out.Text(*state_);
  }
  out.Unsigned(ticks_.size());
  for (const std::string& tick : ticks_) out.Text(tick);
}

RelayLog RelayLog::Read(ByteReader& in, int64_t world_tick) {
  RelayLog log;
  if (in.AtMost(1) == 1) {
    log.state_tick_ = static_cast<int64_t>(in.AtMost(static_cast<uint64_t>(world_tick)));
    log.state_ = std::make_shared<const std::string>(in.Text());
    if (log.state_->size() > kMaxStateBytes) in.Fail();
  }
  const size_t count = in.Count();
  if (std::cmp_greater(count, world_tick - log.state_tick_)) in.Fail();
  for (size_t i = 0; i < count && in.ok(); ++i) log.Append(std::string(in.Text()));
  if (log.ticks_.size() != count) in.Fail();
  return log;
}

}  // namespace tactus
