#include "sim/netplay/client/client_session.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/ecs/frame.h"
#include "sim/ghosts/model/ghost_schema.h"
#include "sim/netplay/identity.h"

namespace tactus::netplay {
namespace {

template <class T>
void MoveAll(std::vector<T>& from, std::vector<T>& to) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

}  // namespace

Status ClientSession::Join(std::string& whole, std::string_view part) {
  if (whole.size() + part.size() > kMaxMessageBytes)
    return ResourceExhausted(Concat("the server sent a message of over ", kMaxMessageBytes, " bytes"));
  whole += part;
  return {};
}

bool ClientSession::TakeTurn(TimeSpan& next, TimeSpan now, TimeSpan interval) {
  if (now < next) return false;
  next = now + interval;
  return true;
}

Status ClientSession::Receive(ServerMessage message, TimeSpan arrived) {
  unanswered_since_.reset();
  if (auto* part = std::get_if<Welcome>(&message)) return Greet(*part, arrived);
  if (!welcomed_) return DataLoss("the server did not start with a Welcome");
  if (auto* outcome = std::get_if<CommandOutcome>(&message)) {
    Settle(std::move(*outcome));
    return {};
  }
  const Pong* pong = std::get_if<Pong>(&message);
  if (pong == nullptr) return OnMessage(message, arrived);
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(pong->tick));
  if (pong->epoch == epoch_) clock_->OnPong(*pong, arrived);
  return {};
}

Status ClientSession::Greet(Welcome& part, TimeSpan arrived) {
  TACTUS_RETURN_IF_ERROR(Join(welcome_.schema, part.schema));
  TACTUS_RETURN_IF_ERROR(Join(welcome_.content, part.content));
  if (part.more) return {};
  part.schema = std::exchange(welcome_.schema, {});
  part.content = std::exchange(welcome_.content, {});
  // A player's token names the seat.
  if (!options_.player) options_.player = part.player;
  if (part.player && part.player != options_.player)
    return FailedPrecondition(
        Concat("the token is for player ", *part.player, ", so the client must be that player"));
  const std::optional<TimeSpan> tick_length = TimeSpan::TickLength(part.tick_rate);
  if (!tick_length) return DataLoss(Concat("the server sent the tick rate ", part.tick_rate));
  if (std::exchange(tick_length_, *tick_length) != *tick_length) {
    using enum ClientClock::Sending;
    clock_.emplace(part.tick_rate, options_.mode == ClientMode::kGhost ? kAtAnyTime : kAsEachTickBegins);
  }
  TACTUS_RETURN_IF_ERROR(CheckReceivedTick(part.tick));
  if (!welcomed_ && part.epoch == epoch_ && clock_->OnResume(part.tick, arrived)) {
    for (PlayerCommand& command : commands_) command.tick = 0;
    OnClockSetBack();
  }
  limits_ = part.limits;
  last_sequence_ = std::max(last_sequence_, part.last_command);
  TACTUS_RETURN_IF_ERROR(OnWelcome(part));
  welcomed_ = true;
  return {};
}

bool ClientSession::EnterEpoch(int64_t epoch) {
  if (std::exchange(epoch_, epoch) == epoch) return false;
  clock_->Reset();
  ledger_.CancelAll(coming_.events);
  for (PlayerCommand& command : commands_) command.tick = 0;
  return true;
}

void ClientSession::Settle(CommandOutcome outcome) {
  const auto sent_end = commands_.begin() + static_cast<std::ptrdiff_t>(commands_sent_);
  const auto command =
      std::ranges::find(commands_.begin(), sent_end, outcome.sequence, &PlayerCommand::sequence);
  if (command == sent_end) return;  // It was sent on an earlier stream, and will be answered again.
  commands_.erase(command);
  --commands_sent_;
  coming_.outcomes.push_back(std::move(outcome));
}

Status ClientSession::Update(TimeSpan now) {
  if (!std::exchange(keep_news_, false)) DropNews();
  // A ping that is due counts even if it cannot go, since a dead stream can take nothing.
  if (welcomed_ && now >= next_ping_ && !unanswered_since_) unanswered_since_ = now;
  Status status;
  if (has_state()) {
    clock_->Advance(now);
    status = OnUpdate(now);
  }
  if (is_ending_) ledger_.CancelAll(coming_.events);
  for (Event& event : coming_.events)
    event.record = options_.game ? options_.game->FindType(event.type) : nullptr;
  MoveAll(coming_.events, news_.events);
  MoveAll(coming_.outcomes, news_.outcomes);
  MoveAll(coming_.appearances, news_.appearances);
  MoveAll(coming_.desyncs, news_.desyncs);
  return status;
}

Status ClientSession::LastUpdate(TimeSpan now) {
  is_ending_ = true;
  return Update(now);
}

void ClientSession::SetInputCopies(int copies) {
  if (clock_) clock_->SetInputCopies(copies);
}

void ClientSession::Reconnect() {
  if (std::exchange(welcomed_, false)) ++reconnects_;
  said_hello_ = false;
  welcome_ = {};
  unanswered_since_.reset();
  next_ping_ = TimeSpan::Min();
  commands_sent_ = 0;
  OnReconnect();
}

Status ClientSession::CheckInput(const RecordValue& input) const {
  if (!options_.player) return FailedPrecondition("a spectator cannot send input");
  if (options_.game && options_.game->input_type() != input.type)
    return InvalidArgument(input.type->name + " is not this game's input");
  if (input.lanes.size() != input.type->lane_count)
    return InvalidArgument(
        Concat(input.type->name, " has ", input.type->lane_count, " lanes, not ", input.lanes.size()));
  return state() == nullptr ? Status() : state()->content().Check(*input.type, input.lanes);
}

Result<uint64_t> ClientSession::SendCommand(const RecordValue& command) {
  const RecordType& type = *command.type;
  if (!options_.player) return FailedPrecondition("a spectator cannot send commands");
  if (!clock_) return FailedPrecondition("the client has not joined yet");
  if (type.lane_count > kMaxCommandLanes)
    return InvalidArgument(Concat(type.name, " has ", type.lane_count,
                                  " lanes, and a player can send at most ", kMaxCommandLanes));
  if (state() != nullptr)
    TACTUS_RETURN_IF_ERROR(
        state()->content().CheckAuthored({.type = &type, .lanes = command.lanes}, RecordRole::kCommand));
  if (commands_.size() == kMaxOpenCommands)
    return ResourceExhausted(Concat(kMaxOpenCommands, " commands are waiting for their outcomes"));
  // The tick after that of the present input, which no prediction has run yet.
  const int64_t tick = clock_->input_tick() == 0 ? 0 : clock_->input_tick() + 1;
  std::vector<Lane> lanes = command.lanes;
  while (lanes.size() > 1 && lanes.back() == 0) lanes.pop_back();
  commands_.push_back(
      {++last_sequence_, tick, options_.game ? options_.game->NameOf(type) : type.name, std::move(lanes)});
  if (tick != 0) OnCommand(tick, {*options_.player, command, last_sequence_});
  return last_sequence_;
}

std::vector<ClientMessage> ClientSession::TakeOutgoing(TimeSpan now) {
  std::vector<ClientMessage> messages;
  if (!std::exchange(said_hello_, true)) {
    messages.push_back({.body = MakeHello()});
    // The first Welcome of a large world can take its time.
    if (clock_) unanswered_since_ = now + kSilenceTimeout;
  }
  if (!welcomed_) return messages;
  AddCommands(now, messages);
  if (TakeTurn(next_ping_, now, kPingInterval)) {
    messages.push_back({.body = Ping{now.raw()}});
    unanswered_since_ = unanswered_since_.value_or(now);
  }
  AddOutgoing(now, messages);
  return messages;
}

TimeSpan ClientSession::NextSend(TimeSpan now) const {
  return std::min({next_ping_, HeldUntil(), unsent_commands() > 0 ? now + SendInterval() : TimeSpan::Max()});
}

void ClientSession::AddCommands(TimeSpan now, std::vector<ClientMessage>& messages) {
  // They get a quarter of the rate, and all that can be open may go at once.
  const TimeSpan cost = TimeSpan::Seconds(4) / std::max(limits_.max_messages_per_second, 1);
  command_debt_until_ = std::max(command_debt_until_, now);
  for (; commands_sent_ < commands_.size() && command_debt_until_ - now < cost * kMaxOpenCommands;
       ++commands_sent_) {
    command_debt_until_ += cost;
    last_sent_ = std::max(last_sent_, commands_[commands_sent_].sequence);
    messages.push_back({.body = commands_[commands_sent_]});
  }
}

Hello ClientSession::MakeHello() const {
  Hello hello{.world = options_.world,
              .player = options_.player,
              .team = options_.team,
              .mode = options_.mode,
              .content_hash = options_.content_hash,
              .resume_token = options_.resume_token,
              .resuming = clock_.has_value(),
              .last_sent_command = last_sent_};
  if (options_.game) {
    hello.types_hash = ReplicatedTypesHash(*options_.game);
    hello.game = IdentityOf(*options_.game);
  }
  CompleteHello(hello);
  return hello;
}

TimeSpan ClientSession::SendInterval() const {
  // Inputs and views each get a third of the rate.
  return std::max(tick_length_ / 2, TimeSpan::Seconds(3) / std::max(limits_.max_messages_per_second, 1));
}

void ClientSession::AddSharedStats(SessionStats& stats) const {
  stats.reconnects = reconnects_;
  if (!clock_) return;
  stats.round_trip = clock_->round_trip();
  stats.jitter = clock_->jitter();
  stats.interpolation_delay = clock_->interpolation_delay();
}

}  // namespace tactus::netplay
