#include "sim/systems/relay_log.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/ecs/world_state.h"
#include "sim/systems/play_settings.h"

namespace tactus {

bool RelayLog::UsedBy(const Content& content) { return content.settings<PlaySettings>().is_relay(); }

void RelayLog::OnTick(std::string_view payload) {
  if (tick_bytes_ + CostOf(payload) > kMaxTickBytes) {
    ticks_ = {};
    tick_bytes_ = 0;
  }
  ticks_.emplace_back(payload);
  tick_bytes_ += CostOf(payload);
}

Status RelayLog::OnUpload(const RelayStateCommand& upload, const WorldState& world) {
  const auto& [tick, state] = upload;
  if (state == nullptr || state->size() > kMaxStateBytes)
    return InvalidArgument(Concat("a relay state can have at most ", kMaxStateBytes, " bytes"));
  const int64_t earliest = world.tick() - std::ssize(ticks_);
  if (tick < earliest || tick > world.tick()) {
    return OutOfRange(
        Concat("a relay state must be of a tick from ", earliest, " to ", world.tick(), ", not ", tick));
  }
  const auto kept = ticks_.begin() + static_cast<std::ptrdiff_t>(tick - earliest);
  std::for_each(ticks_.begin(), kept, [this](const std::string& old) { tick_bytes_ -= CostOf(old); });
  ticks_.erase(ticks_.begin(), kept);
  state_ = state;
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

void RelayLog::Read(ByteReader& in, const WorldState& world) {
  if (in.AtMost(1) == 1) {
    state_tick_ = static_cast<int64_t>(in.AtMost(static_cast<uint64_t>(world.tick())));
    state_ = std::make_shared<const std::string>(in.Text());
    if (state_->size() > kMaxStateBytes) in.Fail();
  }
  const size_t count = in.Count();
  if (std::cmp_greater(count, world.tick() - state_tick_)) in.Fail();
  for (size_t i = 0; i < count && in.ok(); ++i) OnTick(in.Text());
  if (ticks_.size() != count) in.Fail();
}

}  // namespace tactus
