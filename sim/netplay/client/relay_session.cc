#include "sim/netplay/client/relay_session.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/ecs/frame.h"
#include "sim/systems/relay_log.h"

namespace tactus::netplay {
namespace {

// Under the server's limit for one message.
constexpr size_t kUploadPartBytes = size_t{60} << 10;

// About what it takes while it waits.
size_t MemoryOf(const RelayTick& tick) {
  constexpr size_t kOverhead = 32;
  size_t bytes = kOverhead;
  for (const RelayInput& input : tick.inputs) bytes += kOverhead + input.data.size();
  return bytes;
}

}  // namespace

Status RelaySession::OnWelcome(const Welcome& welcome) {
  welcome_tick_ = welcome.tick;
  inputs_.SkipPast(welcome.tick);
  return {};
}

Status RelaySession::OnMessage(ServerMessage& message, TimeSpan arrived) {
  if (auto* part = std::get_if<RelayState>(&message)) return Handle(*part, arrived);
  if (auto* ticks = std::get_if<RelayTicks>(&message)) return Handle(*ticks, arrived);
  if (const auto* desync = std::get_if<RelayDesync>(&message)) {
    ++counts_.desyncs;
    is_wrong_ = is_wrong_ || desync->majority;
    relay_news_.desyncs.push_back(*desync);
    return {};
  }
  if (!std::holds_alternative<RelayStateRequest>(message))
    return DataLoss("the server sent a message that is not for a relay client");
  relay_news_.wants_state = has_state() && !is_wrong_;
  return {};
}

Status RelaySession::Handle(RelayState& part, TimeSpan arrived) {
  TACTUS_RETURN_IF_ERROR(Join(parts_, part.data));
  if (part.more) return {};
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(part.tick));
  part.data = std::exchange(parts_, {});
  if (EnterEpoch(part.epoch)) inputs_.Restart();
  ++counts_.full_states;
  is_wrong_ = false;
  waiting_.clear();
  waiting_bytes_ = 0;
  checksums_.clear();
  newest_tick_ = counts_.confirmed_tick = part.tick;
  clock().OnSnapshot(std::max(welcome_tick_, part.tick), /*paused=*/false, arrived);
  relay_news_.ticks.clear();
  relay_news_.state = std::move(part);
  return {};
}

Status RelaySession::Handle(RelayTicks& message, TimeSpan arrived) {
  if (!newest_tick_) return DataLoss("the server sent ticks before a state");
  for (RelayTick& tick : message.ticks) {
    if (tick.tick != *newest_tick_ + 1)
      return DataLoss(Concat("the server sent tick ", tick.tick, " after ", *newest_tick_));
    waiting_bytes_ += MemoryOf(tick);
    if (waiting_bytes_ > kMaxWaitingBytes)
      return ResourceExhausted(Concat("the game is ", waiting_.size(), " ticks behind"));
    newest_tick_ = tick.tick;
    waiting_.push_back(std::move(tick));
  }
  if (*newest_tick_ >= welcome_tick_) clock().OnSnapshot(*newest_tick_, /*paused=*/false, arrived);
  return {};
}

Status RelaySession::OnUpdate(TimeSpan now) {
  const int64_t last_tick =
      paced_ && !is_ending() ? timelines().interpolation_tick.CeilToInt() : *newest_tick_;
  for (; !waiting_.empty() && waiting_.front().tick <= last_tick; waiting_.pop_front()) {
    RelayTick& tick = waiting_.front();
    waiting_bytes_ -= MemoryOf(tick);
    const auto own = std::ranges::find(tick.inputs, options().player, &RelayInput::player);
    if (own != tick.inputs.end() && own->substituted) ++counts_.substituted_inputs;
    counts_.confirmed_tick = tick.tick;
    relay_news_.ticks.push_back(std::move(tick));
  }
  if (!options().player) return {};
  if (const int64_t tick = clock().input_tick(); tick != 0) {
    inputs_.Extend(tick, Fixed());
  } else if (TakeTurn(next_override_, now, SendInterval())) {
    inputs_.Override(std::max(*newest_tick_, welcome_tick_) + 1);
  }
  inputs_.Forget(counts_.confirmed_tick);
  return {};
}

Status RelaySession::CheckSize(std::string_view what, size_t bytes, size_t most) const {
  if (!options().player) return FailedPrecondition(Concat("a spectator cannot send ", what));
  return bytes <= most ? Status()
                       : InvalidArgument(Concat(what, " can have at most ", most, " bytes, not ", bytes));
}

Status RelaySession::SetInput(std::string_view bytes) {
  TACTUS_RETURN_IF_ERROR(CheckSize("an input", bytes.size(), RelayInput::kMaxBytes));
  inputs_.Set({.opaque = std::string(bytes)});
  return {};
}

Status RelaySession::SendChecksum(int64_t tick, uint64_t value) {
  if (!options().player) return FailedPrecondition("a spectator cannot send a checksum");
  if (checksums_.size() == kMaxUnsentChecksums) checksums_.pop_front();
  checksums_.push_back({epoch(), tick, value});
  return {};
}

Status RelaySession::UploadState(int64_t tick, std::string state) {
  TACTUS_RETURN_IF_ERROR(CheckSize("a state", state.size(), RelayLog::kMaxStateBytes));
  if (upload_) return {};
  upload_ = {epoch(), tick, std::move(state)};
  uploaded_ = 0;
  return {};
}

std::string_view RelaySession::InputAt(int64_t tick) const {
  const Input* input = inputs_.At(tick);
  return input == nullptr ? std::string_view() : input->opaque;
}

void RelaySession::OnReconnect() {
  parts_.clear();
  upload_.reset();
  inputs_.Resend();
}

void RelaySession::CompleteHello(Hello& hello) const {
  if (newest_tick_ && !is_wrong_) hello.resume_from = {epoch(), static_cast<uint64_t>(*newest_tick_)};
}

void RelaySession::AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) {
  inputs_.TakeOutgoing(epoch(), messages);
  for (const Checksum& checksum : std::exchange(checksums_, {})) messages.push_back({.body = checksum});
  if (!upload_ || !TakeTurn(next_part_, now, SendInterval())) return;
  std::string part = upload_->data.substr(uploaded_, kUploadPartBytes);
  uploaded_ += part.size();
  const bool more = uploaded_ < upload_->data.size();
  messages.push_back({.body = RelayState{upload_->epoch, upload_->tick, std::move(part), more}});
  if (!more) upload_.reset();
}

SessionStats RelaySession::stats() const {
  SessionStats stats = counts_;
  AddSharedStats(stats);
  if (!newest_tick_) return stats;
  stats.server_tick = *newest_tick_;
  stats.input_delay = std::max<int64_t>(clock().input_tick() - stats.confirmed_tick, 0);
  return stats;
}

}  // namespace tactus::netplay
