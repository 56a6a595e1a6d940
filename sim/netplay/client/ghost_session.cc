#include "sim/netplay/client/ghost_session.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/ecs/world_image.h"

namespace tactus::netplay {
namespace {

Status Join(std::string& whole, const std::string& part) {
  if (whole.size() + part.size() > GhostSession::kMaxMessageBytes)
    return ResourceExhausted(
        Concat("the server sent a message of over ", GhostSession::kMaxMessageBytes, " bytes"));
  whole += part;
  return {};
}

// Whether the time has come, in which case the next is set.
bool TakeTurn(TimeSpan& next, TimeSpan now, TimeSpan interval) {
  if (now < next) return false;
  next = now + interval;
  return true;
}

}  // namespace

Status GhostSession::Receive(ServerMessage message, TimeSpan arrived) {
  if (!decoder_ && !std::holds_alternative<Welcome>(message))
    return DataLoss("the server did not start with a Welcome");
  return std::visit([&](auto& body) { return Handle(body, arrived); }, message);
}

Status GhostSession::Handle(Welcome& part, TimeSpan /*arrived*/) {
  TACTUS_RETURN_IF_ERROR(Join(welcome_.schema, part.schema));
  TACTUS_RETURN_IF_ERROR(Join(welcome_.content, part.content));
  if (part.more) return {};
  part.schema = std::exchange(welcome_.schema, {});
  part.content = std::exchange(welcome_.content, {});
  return Start(part);
}

Status GhostSession::Start(const Welcome& welcome) {
  const auto schema = GhostSchema::Decode(welcome.schema, options_.game.get());
  if (!schema.ok()) return schema.status().Within("the server's schema");
  const std::optional<TimeSpan> tick_length = TimeSpan::TickLength(welcome.tick_rate);
  if (!tick_length) return DataLoss(Concat("the server sent the tick rate ", welcome.tick_rate));
  if (options_.game) TACTUS_RETURN_IF_ERROR(ReplaceWorld(welcome.content));
  limits_ = welcome.limits;
  tick_length_ = *tick_length;
  decoder_.emplace(*schema);
  clock_.emplace(welcome.tick_rate);
  packed_.clear();
  snapshot_ = nullptr;
  epoch_ = welcome.epoch;
  return {};
}

Status GhostSession::ReplaceWorld(std::string_view content_image) {
  const Result<WorldState> empty = ReadImage(options_.game, content_image);
  if (!empty.ok()) return empty.status().Within("the server's content");
  auto world = GhostWorld::Create(empty->shared_content(), options_.ghosts);
  if (!world.ok()) return world.status();
  if (world_) {
    world_->Reset();
    TACTUS_RETURN_IF_ERROR(world_->Advance(timelines()));
    replaced_.insert(replaced_.end(), world_->appearances().begin(), world_->appearances().end());
  }
  world_ = *std::move(world);
  return {};
}

Status GhostSession::Handle(SnapshotPart& part, TimeSpan arrived) {
  if (part.sequence <= received_)
    return DataLoss(Concat("the server sent snapshot ", part.sequence, " after ", received_));
  TACTUS_RETURN_IF_ERROR(Join(packed_, part.packed));
  for (Event& event : part.events) {
    if (new_events_.size() < kMaxEvents) {
      new_events_.push_back(std::move(event));
    } else {
      ++stats_.missed_events;
    }
  }
  if (part.more) return {};
  stats_.missed_events += static_cast<uint64_t>(std::max<int64_t>(part.missed_events, 0));
  // Even one that cannot be decoded is acknowledged, or the window could close before the full state.
  received_ = part.sequence;
  const std::string bytes = std::exchange(packed_, {});
  const Result<GhostUpdate> update = decoder_->Decode(part.sequence, bytes);
  if (update.status().code() == ErrorCode::kNotFound) {
    if (full_state_ == FullState::kNotNeeded) full_state_ = FullState::kNeeded;
    return {};
  }
  if (!update.ok()) return update.status().Within(Concat("snapshot ", part.sequence));
  full_state_ = FullState::kNotNeeded;
  ++stats_.snapshots;
  stats_.snapshot_bytes += bytes.size();
  stats_.applied_input_tick = part.input_tick;
  return Apply(*update, part.epoch, arrived);
}

Status GhostSession::Apply(const GhostUpdate& update, int64_t epoch, TimeSpan arrived) {
  if (std::exchange(epoch_, epoch) != epoch) {
    clock_->Reset();
    if (world_) world_->Reset();
  }
  TACTUS_RETURN_IF_ERROR(GhostWorld::CheckTick(update.snapshot->tick));
  if (world_) TACTUS_RETURN_IF_ERROR(world_->Receive(update));
  snapshot_ = update.snapshot;
  clock_->OnSnapshot(snapshot_->tick, snapshot_->paused, arrived);
  return {};
}

Status GhostSession::Handle(const Pong& pong, TimeSpan arrived) {
  TACTUS_RETURN_IF_ERROR(GhostWorld::CheckTick(pong.tick));
  if (pong.epoch == epoch_) clock_->OnPong(pong, arrived);
  return {};
}

void GhostSession::DropNews() {
  events_.clear();
  appearances_.clear();
}

Status GhostSession::Update(TimeSpan now) {
  if (!std::exchange(keep_news_, false)) DropNews();
  std::ranges::move(std::exchange(new_events_, {}), std::back_inserter(events_));
  std::ranges::move(std::exchange(replaced_, {}), std::back_inserter(appearances_));
  if (!snapshot_) return {};
  clock_->Advance(now);
  if (!world_) return {};
  Status status = world_->Advance(clock_->timelines());
  appearances_.insert(appearances_.end(), world_->appearances().begin(), world_->appearances().end());
  return status;
}

Status GhostSession::SetInput(const RecordValue& input) {
  if (!options_.player) return FailedPrecondition("a spectator cannot send input");
  if (options_.game && options_.game->input_type() != input.type)
    return InvalidArgument(input.type->name + " is not this game's input");
  if (world_) TACTUS_RETURN_IF_ERROR(world_->state().content().Check(*input.type, input.lanes));
  input_ = input.lanes;
  return {};
}

std::vector<ClientMessage> GhostSession::TakeOutgoing(TimeSpan now) {
  std::vector<ClientMessage> messages;
  if (!std::exchange(said_hello_, true)) messages.push_back({.body = MakeHello()});
  if (!decoder_) return messages;
  if (full_state_ == FullState::kNeeded) {
    full_state_ = FullState::kRequested;
    ++stats_.full_state_requests;
    messages.push_back({.body = FullStateRequest()});
  }
  if (input_ && TakeTurn(next_input_, now, SendInterval()))
    messages.push_back({.body = Input{clock_->input_tick(), epoch_, *std::exchange(input_, std::nullopt)}});
  if (view_ && TakeTurn(next_view_, now, SendInterval()))
    messages.push_back({.body = *std::exchange(view_, std::nullopt)});
  if (TakeTurn(next_ping_, now, kPingInterval)) messages.push_back({.body = Ping{now.raw()}});

  // An acknowledgement rides on any other message, and has its own only when the server needs one.
  if (received_ == acknowledged_) return messages;
  if (messages.empty() && std::cmp_greater_equal(received_ - acknowledged_, limits_.acknowledge_every))
    messages.emplace_back();
  if (!messages.empty()) messages.back().acknowledge = acknowledged_ = received_;
  return messages;
}

Hello GhostSession::MakeHello() const {
  return {.world = options_.world,
          .player = options_.player,
          .team = options_.team,
          .types_hash = options_.game ? ReplicatedTypesHash(*options_.game) : 0,
          .wants_content = options_.game != nullptr,
          .view = options_.view,
          .max_snapshot_bytes = options_.max_snapshot_bytes};
}

TimeSpan GhostSession::SendInterval() const {
  // Inputs and views each get a third of the rate.
  return std::max(tick_length_ / 2, TimeSpan::Seconds(3) / std::max(limits_.max_messages_per_second, 1));
}

SessionStats GhostSession::stats() const {
  SessionStats stats = stats_;
  if (!snapshot_) return stats;
  stats.server_tick = snapshot_->tick;
  stats.ghosts = snapshot_->ghost_count();
  stats.round_trip = clock_->round_trip();
  stats.jitter = clock_->jitter();
  stats.interpolation_delay = clock_->interpolation_delay();
  return stats;
}

}  // namespace tactus::netplay
