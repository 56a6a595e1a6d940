#include "sim/netplay/client/ghost_session.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/ecs/world_image.h"

namespace tactus::netplay {

Status GhostSession::OnWelcome(const Welcome& welcome) {
  const auto schema = GhostSchema::Decode(welcome.schema, options().game.get());
  if (!schema.ok()) return schema.status().Within("the server's schema");
  if (options().game) TACTUS_RETURN_IF_ERROR(ReplaceWorld(welcome.content));
  ConfirmEvents();
  decoder_.emplace(*schema);
  packed_.clear();
  snapshot_ = nullptr;
  input_is_sent_ = false;
  presses_.Forget();
  EnterEpoch(welcome.epoch);
  return {};
}

Status GhostSession::ReplaceWorld(std::string_view content_image) {
  const Result<WorldState> empty = ReadImage(options().game, content_image);
  if (!empty.ok()) return empty.status().Within("the server's content");
  GhostWorldOptions ghosts = options().ghosts;
  ghosts.player = options().player;
  auto world = GhostWorld::Create(empty->shared_content(), std::move(ghosts));
  if (!world.ok()) return world.status();
  if (world_) {
    counts_.corrections += world_->prediction_stats().corrections;
    counts_.resimulated_ticks += world_->prediction_stats().resimulated_ticks;
  }
  world_ = *std::move(world);
  return {};
}

Status GhostSession::ShowNewWorld() {
  const std::shared_ptr<GhostWorld> old = std::exchange(shown_, world_);
  if (old == nullptr) return {};
  old->Reset();
  Status status = old->Advance(timelines());
  std::ranges::copy(old->appearances(), std::back_inserter(coming().appearances));
  return status;
}

Status GhostSession::OnMessage(ServerMessage& message, TimeSpan arrived) {
  if (auto* part = std::get_if<SnapshotPart>(&message)) return Handle(*part, arrived);
  return DataLoss("the server sent a message that is not for a ghost client");
}

Status GhostSession::Handle(SnapshotPart& part, TimeSpan arrived) {
  if (part.sequence <= received_)
    return DataLoss(Concat("the server sent snapshot ", part.sequence, " after ", received_));
  TACTUS_RETURN_IF_ERROR(Join(packed_, part.packed));
  std::ranges::move(part.events, std::back_inserter(early_events_));
  counts_.missed_events += static_cast<uint64_t>(std::max<int64_t>(part.missed_events, 0));
  if (!part.more || early_events_.size() >= kMaxEvents) ConfirmEvents();
  if (part.more) return {};

  // One that cannot be decoded still opens the window, but gets no receipt, and so is never a baseline.
  received_ = part.sequence;
  const std::string bytes = std::exchange(packed_, {});
  const Result<GhostUpdate> update = decoder_->Decode(part.sequence, bytes);
  if (update.status().code() == ErrorCode::kNotFound) {
    if (full_state_ == FullState::kNotNeeded) full_state_ = FullState::kNeeded;
    return {};
  }
  if (!update.ok()) return update.status().Within(Concat("snapshot ", part.sequence));
  full_state_ = FullState::kNotNeeded;
  receipts_.Add(part.sequence);
  ++counts_.snapshots;
  counts_.snapshot_bytes += bytes.size();
  counts_.applied_input_tick = part.input_tick;
  return Apply(*update, part.epoch, arrived);
}

Status GhostSession::Apply(const GhostUpdate& update, int64_t epoch, TimeSpan arrived) {
  const bool is_new_epoch = EnterEpoch(epoch);
  if (is_new_epoch) {
    if (world_) world_->Reset();
    input_is_sent_ = false;
  }
  const int64_t tick = update.snapshot->tick;
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(tick));
  if (is_new_epoch || !snapshot_ || tick < snapshot_->tick) first_tick_ = tick;
  if (world_) TACTUS_RETURN_IF_ERROR(world_->Receive(update));
  snapshot_ = update.snapshot;
  clock().OnSnapshot(snapshot_->tick, snapshot_->paused, arrived);
  if (world_) Await(*snapshot_);
  return {};
}

void GhostSession::ConfirmEvents() {
  for (Event& event : early_events_) {
    if (CheckReceivedTick(event.tick).ok()) {
      ledger().Confirm(std::move(event), coming().events);
    } else {
      ++counts_.missed_events;
    }
  }
  early_events_.clear();
  // Dropping many at once keeps the cost of each low.
  if (coming().events.size() >= 2 * kMaxEvents) DropOldEvents();
}

void GhostSession::DropOldEvents() {
  std::vector<ClientEvent>& events = coming().events;
  if (events.size() <= kMaxEvents) return;
  counts_.missed_events += events.size() - kMaxEvents;
  events.erase(events.begin(), events.end() - kMaxEvents);
}

void GhostSession::Await(const GhostSnapshot& snapshot) {
  constexpr size_t kMostAwaited = 256;
  std::erase_if(awaited_,
                [&](const Awaited& old) { return old.epoch != epoch() || old.tick >= snapshot.tick; });
  if (awaited_.size() == kMostAwaited) awaited_.pop_front();
  awaited_.push_back({epoch(), snapshot.tick, {snapshot.frame, snapshot.paused}});
}

Status GhostSession::OnUpdate(TimeSpan now) {
  updated_at_ = now;
  if (is_ending()) ConfirmEvents();
  DropOldEvents();
  if (!world_) return {};
  if (shown_ != world_) TACTUS_RETURN_IF_ERROR(ShowNewWorld());
  Timelines shown = timelines();
  shown.interpolation_tick = shown_tick_ =
      std::max(shown.interpolation_tick, is_ending() ? Fixed(snapshot_->tick) : first_tick_);
  for (; !awaited_.empty() && awaited_.front().tick <= shown_tick_; awaited_.pop_front())
    reached_ = awaited_.front().progress;
  Status status = world_->Advance(shown);
  std::ranges::copy(world_->appearances(), std::back_inserter(coming().appearances));
  std::vector<Event> expected;
  for (const PredictedEvent& event : world_->predicted_events()) {
    if (!event.recipient || event.recipient == options().player)
      expected.push_back(
          {options().game->NameOf(*event.value.type), event.tick, event.value.lanes, event.recipient});
  }
  ledger().Predict(expected, snapshot_->tick, coming().events);
  return status;
}

DrawnWorld GhostSession::drawn() const {
  if (!shown_) return {};
  return {
      .state = &shown_->state(), .tick = shown_tick_, .reached = reached_, .smoother = &shown_->smoother()};
}

void GhostSession::Hurry() {
  ClientSession::Hurry();
  next_input_ = next_view_ = TimeSpan::Min();
}

TimeSpan GhostSession::HeldUntil() const {
  return std::min(input_ && !input_is_sent_ && snapshot_ ? next_input_ : TimeSpan::Max(),
                  view_is_sent_ ? TimeSpan::Max() : next_view_);
}

void GhostSession::SetView(const View& view) {
  view_ = view;
  view_is_sent_ = false;
}

Status GhostSession::SetInput(const RecordValue& input) {
  TACTUS_RETURN_IF_ERROR(CheckInput(input));
  input_ = input;
  presses_.Note(*input.type, input.lanes);
  input_is_sent_ = false;
  return {};
}

void GhostSession::OnCommand(int64_t tick, GameCommand command) {
  if (world_) world_->RecordCommand(tick, std::move(command));
}

void GhostSession::OnReconnect() {
  received_ = acknowledged_ = 0;
  receipts_ = {};
  full_state_ = FullState::kNotNeeded;
}

void GhostSession::CompleteHello(Hello& hello) const {
  hello.wants_content = options().game != nullptr;
  hello.view = view_;
  hello.max_snapshot_bytes = options().max_snapshot_bytes;
}

Input GhostSession::TakeInput() {
  const int64_t tick = clock().input_tick();
  Input input{tick, epoch(), WithButtons(*input_->type, input_->lanes, presses_.Take(tick))};
  // A button that was kept down must be let go in a later tick.
  input_is_sent_ = input.lanes == input_->lanes;
  if (!world_ || !snapshot_) return input;
  world_->RecordInput(std::max(input.tick, snapshot_->tick + 1), {*options().player, input.lanes});
  const Fixed lag = Fixed(input.tick) - timelines().interpolation_tick;
  input.view_lag = std::clamp(Fixed::Ratio((lag * 16).FloorToInt(), 16), Fixed(),
                              state()->content().seat_limits().max_view_lag);
  return input;
}

void GhostSession::AddOutgoing(TimeSpan now, std::vector<ClientMessage>& messages) {
  if (full_state_ == FullState::kNeeded) {
    full_state_ = FullState::kRequested;
    ++counts_.full_state_requests;
    messages.push_back({.body = FullStateRequest()});
  }
  if (input_ && !input_is_sent_ && snapshot_ && TakeTurn(next_input_, now, SendInterval())) {
    // A bot or a hidden page can send inputs without updating, and they are still for the present.
    if (now - updated_at_ > TimeSpan::Milliseconds(250)) clock().Advance(now);
    messages.push_back({.body = TakeInput()});
  }
  if (!view_is_sent_ && TakeTurn(next_view_, now, SendInterval())) {
    view_is_sent_ = true;
    messages.push_back({.body = view_});
  }

  // An acknowledgement rides on any other message, and has its own only when the server needs one.
  if (received_ == acknowledged_) return;
  if (messages.empty() && std::cmp_greater_equal(received_ - acknowledged_, limits().acknowledge_every))
    messages.emplace_back();
  if (!messages.empty()) messages.back().acknowledge = acknowledged_ = received_;
}

SessionStats GhostSession::stats() const {
  SessionStats stats = counts_;
  AddSharedStats(stats);
  if (world_) {
    stats.corrections += world_->prediction_stats().corrections;
    stats.resimulated_ticks += world_->prediction_stats().resimulated_ticks;
  }
  if (!snapshot_) return stats;
  stats.server_tick = snapshot_->tick;
  stats.ghosts = snapshot_->ghost_count();
  return stats;
}

}  // namespace tactus::netplay
