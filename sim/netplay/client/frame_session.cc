#include "sim/netplay/client/frame_session.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/ecs/frame.h"
#include "sim/ecs/world_image.h"
#include "sim/ecs/world_view.h"
#include "sim/netplay/client/desync.h"

namespace tactus::netplay {

Status FrameSession::Check(const SessionOptions& options) {
  const SimulationOptions& simulation = options.simulation;
  if (options.game == nullptr) return InvalidArgument("a lockstep or rollback client needs the game");
  if (simulation.max_rollback < 0 || simulation.max_rollback > SimulationOptions::kMaxTicks)
    return InvalidArgument("max_rollback must be from 1 to 128, or 0 for the default");
  if (simulation.input_delay < 0 || simulation.input_delay > SimulationOptions::kMaxTicks)
    return InvalidArgument("input_delay must be from 0 to 128");
  if (simulation.max_input_delay < TimeSpan() || simulation.max_input_delay > TimeSpan::Seconds(1))
    return InvalidArgument("max_input_delay must be from 0 to 1 s");
  if (simulation.max_frames_per_update < 1)
    return InvalidArgument("max_frames_per_update must be at least 1");
  return options.ghosts.Check();
}

Status FrameSession::OnWelcome(const Welcome& welcome) {
  inputs_.SkipPast(welcome.tick);
  if (!welcomed()) presses_.Forget();
  return {};
}

Status FrameSession::OnMessage(ServerMessage& message, TimeSpan arrived) {
  if (const auto* part = std::get_if<StatePart>(&message)) return Handle(*part, arrived);
  if (const auto* part = std::get_if<Frames>(&message)) return Handle(*part, arrived);
  if (const auto* part = std::get_if<DesyncEvidence>(&message)) return Handle(*part);
  return DataLoss("the server sent a message that is not for a lockstep or rollback client");
}

Status FrameSession::Handle(const StatePart& part, TimeSpan arrived) {
  TACTUS_RETURN_IF_ERROR(Join(parts_, part.image));
  if (part.more) return {};
  const Result<WorldState> state = ReadImage(options().game, std::exchange(parts_, {}));
  if (!state.ok()) return state.status().Within("the server's state");
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(state->tick()));
  if (mismatch_) Report({});
  if (EnterEpoch(part.epoch)) {
    inputs_.Restart();
    own_commands_.clear();
    is_new_history_ = true;
  }
  world_.emplace(*state, options().player, WorldOptions{.executor = options().simulation.executor},
                 world_counts_);
  ++counts_.full_states;
  waiting_.clear();
  waiting_bytes_ = 0;
  fell_behind_ = is_wrong_ = false;
  newest_frame_ = state->frame();
  confirmed_tick_ = newest_tick_ = state->tick();
  newest_paused_ = state->paused();
  clock().OnSnapshot(newest_tick_, newest_paused_, arrived);
  return {};
}

Status FrameSession::Handle(const Frames& part, TimeSpan arrived) {
  if (!world_) return DataLoss("the server sent frames before a state");
  TACTUS_RETURN_IF_ERROR(Join(parts_, part.data));
  if (part.more) return {};
  const std::string bytes = std::exchange(parts_, {});
  for (ByteReader in(bytes); !in.rest().empty() && !fell_behind_;) {
    const std::string_view start = in.rest();
    const Result<ConfirmedFrame> confirmed = ReadConfirmedFrame(*options().game, in);
    if (!confirmed.ok()) return confirmed.status().Within(Concat("frame ", newest_frame_ + 1));
    ++newest_frame_;
    newest_tick_ += confirmed->frame.advance ? 1 : 0;
    for (const Command& command : confirmed->frame.commands) {
      if (const auto* pause = std::get_if<PauseCommand>(&command.action)) newest_paused_ = pause->paused;
    }
    waiting_.push_back(
        {std::string(start.substr(0, start.size() - in.rest().size())), confirmed->frame.advance});
    waiting_bytes_ += waiting_.back().bytes.size();
    if (waiting_.size() <= kMaxWaitingFrames && waiting_bytes_ <= kMaxWaitingBytes) continue;
    fell_behind_ = true;
    waiting_.clear();
    ++counts_.full_state_requests;
    outgoing_.push_back({.body = FullStateRequest()});
  }
  if (!fell_behind_) clock().OnSnapshot(newest_tick_, newest_paused_, arrived);
  return {};
}

Status FrameSession::Handle(const DesyncEvidence& part) {
  TACTUS_RETURN_IF_ERROR(Join(parts_, part.dump));
  if (part.more) return {};
  const DesyncEvidence evidence{std::exchange(parts_, {}), part.exact};
  if (mismatch_) Report(evidence);
  return {};
}

void FrameSession::Report(const DesyncEvidence& evidence) {
  Desync desync = Diagnose(*std::exchange(mismatch_, std::nullopt), evidence, world_->state().content());
  std::string text = desync.ToString();
  text.resize(ValidTextLength(std::string_view(text).substr(0, kMaxDesyncReportBytes)));
  outgoing_.push_back({.body = DesyncReport{std::move(text)}});
  coming().desyncs.push_back(std::move(desync));
}

Status FrameSession::OnUpdate(TimeSpan now) {
  const uint64_t rollbacks = world_counts_.rollbacks;
  RunConfirmed();
  if (auto mismatch = world_->TakeMismatch()) {
    outgoing_.push_back({.body = NoticeOf(*mismatch, epoch())});
    mismatch_ = std::move(mismatch);
    is_wrong_ = true;
    ++counts_.desyncs;
  }
  if (predicts() && clock().input_tick() != 0)
    delay_.Update(timelines().predicted_tick + timelines().predicted_fraction, clock().lead(), tick_rate());
  if (options().player) ScheduleInput(now);
  if (!options().simulation.runs_frames) return {};
  if (predicts()) RunAhead();
  Present(world_counts_.rollbacks != rollbacks);
  return {};
}

void FrameSession::Present(bool rolled_back) {
  const Timelines at = timelines();
  const int64_t tick = world_->state().tick();
  const Fixed wanted =
      predicts() ? at.predicted_tick - 1 + at.predicted_fraction - delay_.ticks() : at.interpolation_tick;
  const WorldState* const shown = presenter_.drawn().state;
  const auto revised = rolled_back && shown != nullptr ? world_->StateAt(shown->tick()) : nullptr;
  presenter_.Show({.state = world_->StateAt(tick),
                   .before = world_->StateAt(tick - 1),
                   .fraction = wanted - (tick - 1),
                   .revised = revised.get(),
                   .clock = at.interpolation_tick,
                   .is_new_history = is_new_history_},
                  coming().appearances);
  is_new_history_ = false;
}

void FrameSession::RunConfirmed() {
  // A lockstep client leaves the newest frames waiting for as long as the next may be late. It runs up to the
  // tick that its timeline is heading for, so that the game can blend towards that.
  const int64_t last_tick =
      predicts() || is_ending() ? newest_tick_ : timelines().interpolation_tick.CeilToInt();
  scratch_.clear();
  for (int32_t left = options().simulation.max_frames_per_update; left > 0 && !waiting_.empty(); --left) {
    if (waiting_.front().advance && confirmed_tick_ >= last_tick) break;
    if (waiting_.front().advance) ++confirmed_tick_;
    ByteReader in(waiting_.front().bytes);
    const Result<ConfirmedFrame> confirmed =
        ReadConfirmedFrame(*options().game, in);  // As it was on arrival.
    if (confirmed_tick_ >= first_input_tick_ &&
        std::ranges::count(confirmed->frame.substituted, options().player) > 0) {
      ++counts_.substituted_inputs;
      clock().OnLateInput(confirmed_tick_);
    }
    if (options().simulation.runs_frames) world_->Confirm(*confirmed, scratch_);
    waiting_bytes_ -= waiting_.front().bytes.size();
    waiting_.pop_front();
  }
  for (Event& event : scratch_) ledger().Confirm(std::move(event), coming().events);
}

int64_t FrameSession::WantedTick() const {
  const Timelines at = timelines();
  // The fraction is 1 while the world is paused.
  const Fixed fraction = at.predicted_fraction < 1 ? at.predicted_fraction : Fixed();
  return (at.predicted_tick + fraction - delay_.ticks()).FloorToInt();
}

int64_t FrameSession::AllowedTick() const {
  return std::min(WantedTick(), confirmed_tick_ + RollbackWindow(options().simulation, tick_rate()));
}

void FrameSession::ScheduleInput(TimeSpan now) {
  const WorldState& confirmed = world_->confirmed();
  const int64_t tick = clock().input_tick();
  if (input_ && (tick == 0 || tick > inputs_.through()))
    inputs_.Set({.lanes = WithButtons(*input_->type, input_->lanes, presses_.Take(tick))});
  if (tick != 0) {
    first_input_tick_ = std::min(first_input_tick_, tick);
    // A rollback client that keeps up shows the present, as far as it can know it.
    const Fixed seen = predicts() ? Fixed(AllowedTick()) : Fixed(confirmed_tick_);
    inputs_.Extend(tick,
                   std::clamp(Fixed(tick) - seen, Fixed(), confirmed.content().seat_limits().max_view_lag));
  } else if (TakeTurn(next_override_, now, SendInterval())) {
    inputs_.Override(newest_tick_ + 1);
  }
  inputs_.Forget(fell_behind_ ? timelines().predicted_tick : confirmed_tick_);
  const uint64_t applied = WorldView(confirmed).SeatOf(*options().player).last_command;
  while (!own_commands_.empty() && own_commands_.front().command.sequence <= applied)
    own_commands_.pop_front();
}

void FrameSession::RunAhead() {
  // Guesses would be wasted on a client that still has confirmed frames to run.
  if (waiting_.empty() && !fell_behind_) {
    if (AllowedTick() < WantedTick() && clock().input_tick() != 0) ++counts_.stalls;
    world_->Predict(AllowedTick(), [this](const WorldState& before, Frame& frame) { Guess(before, frame); });
  }
  scratch_.clear();
  world_->AppendPredictedEvents(scratch_);
  ledger().Predict(scratch_, world_->confirmed().tick(), coming().events);
}

void FrameSession::Guess(const WorldState& before, Frame& frame) const {
  if (!options().player) return;
  const int64_t tick = before.tick() + 1;
  const uint64_t applied =
      own_commands_.empty() ? 0 : WorldView(before).SeatOf(*options().player).last_command;
  for (const auto& [due, command] : own_commands_) {
    if (due > tick || frame.commands.size() == kMaxCommandsPerFrame) break;
    if (command.sequence > applied) frame.commands.push_back(FromPlayer(command));
  }
  if (const Input* input = inputs_.At(tick))
    AddInputIfNew(before, {*options().player, input->lanes, input->view_lag}, frame);
}

Status FrameSession::SetInput(const RecordValue& input) {
  TACTUS_RETURN_IF_ERROR(CheckInput(input));
  input_ = input;
  presses_.Note(*input.type, input.lanes);
  return {};
}

void FrameSession::OnCommand(int64_t tick, GameCommand command) {
  if (predicts()) own_commands_.push_back({tick, std::move(command)});
}

void FrameSession::OnReconnect() {
  parts_.clear();
  outgoing_.clear();
  inputs_.Resend();
}

void FrameSession::CompleteHello(Hello& hello) const {
  if (world_ && !fell_behind_ && !is_wrong_) hello.resume_from = {epoch(), newest_frame_};
}

void FrameSession::AddOutgoing(TimeSpan /*now*/, std::vector<ClientMessage>& messages) {
  inputs_.TakeOutgoing(epoch(), messages);
  std::ranges::move(std::exchange(outgoing_, {}), std::back_inserter(messages));
}

SessionStats FrameSession::stats() const {
  SessionStats stats = counts_;
  AddSharedStats(stats);
  stats.rollbacks = world_counts_.rollbacks;
  stats.resimulated_ticks = world_counts_.resimulated_ticks;
  stats.hash_checks = world_counts_.hash_checks;
  if (!world_) return stats;
  stats.server_tick = newest_tick_;
  stats.confirmed_tick = world_->confirmed().tick();
  int64_t shown = world_->state().tick();
  if (!options().simulation.runs_frames) shown = predicts() ? AllowedTick() : confirmed_tick_;
  stats.input_delay = std::max<int64_t>(clock().input_tick() - shown, 0);
  return stats;
}

}  // namespace tactus::netplay
