#include "sim/netplay/host/session.h"

#include <algorithm>
#include <utility>

#include "sim/base/text.h"
#include "sim/netplay/host/client_rules.h"
#include "sim/netplay/host/stream_bytes.h"

namespace tactus::netplay {

Session::Session(const Timeouts& timeouts, HostTime now) : watching_(false), liveness_(timeouts) {
  liveness_.AwaitHello(now);
}

Session::Session(const Timeouts& timeouts, const Watch& watch)
    : watching_(true), liveness_(timeouts), reading_(Reading::kClosed) {
  Accept(watch.hello);
  if (ghosts_) ghosts_.emplace(*hello_, watch.period, watch.max_snapshots);
}

void Session::Accept(Hello hello) {
  if (const Status status = CheckHello(hello); !status.ok())
    return End({EndReason::kBadMessage, status.message()});
  liveness_.OnHello();
  if (hello.mode == ClientMode::kGhost) ghosts_.emplace(hello);
  hello_ = std::move(hello);
}

void Session::SetWorld(const WorldStatus& world) {
  if (world.content != world_.content) {
    const int32_t window = limits_.window;
    limits_ = LimitsFor(*hello_, *world.content, liveness_.timeouts(), rate_);
    // A smaller one could be full already, with the Welcome that says so still to come.
    limits_.window = std::max(limits_.window, window);
    if (ghosts_) ghosts_->SetLimits(limits_);
    CheckWindow();
  }
  if (world.version.epoch != world_.version.epoch) {
    intake_.Restart(world.tick);
    frames_.Restart();
    frames_.HoldState({});
    if (ghosts_) ghosts_->Restart();
  }
  world_ = world;
}

std::optional<InputFate> Session::Receive(ClientMessage message, HostTime now) {
  reading_ = Reading::kIdle;
  if (hello_ || ending_) return ReceiveAside(std::move(message), now);
  Hello* const hello = std::get_if<Hello>(&message.body);
  if (hello == nullptr || message.acknowledge != 0) {
    End({EndReason::kBadMessage, "the first message must be a Hello, and nothing else"});
  } else {
    Accept(std::move(*hello));
  }
  NoteHeard(now);
  return std::nullopt;
}

std::optional<InputFate> Session::ReceiveAside(ClientMessage message, HostTime now) {
  std::optional<InputFate> fate;
  if (ending_) return fate;
  if (!messages_.Take(limits_.max_messages_per_second, limits_.max_message_burst, now)) {
    End({EndReason::kTooFast,
         Concat("the client sent more than ", limits_.max_messages_per_second, " messages a second")});
  } else if (const Status status = Apply(message, fate); !status.ok()) {
    End({EndReason::kBadMessage, status.message()});
  }
  NoteHeard(now);
  return fate;
}

void Session::NoteHeard(HostTime now) {
  if (!ending_ && reading_ != Reading::kClosed && !hello_->resume_token.empty()) liveness_.OnHeard(now);
}

Status Session::Apply(ClientMessage& message, std::optional<InputFate>& fate) {
  TACTUS_RETURN_IF_ERROR(Acknowledge(message.acknowledge));
  const Intake::Context context{*hello_, *world_.content, world_.version.epoch, limits_.max_input_lead,
                                world_.stands_still()};
  if (Input* input = std::get_if<Input>(&message.body)) {
    if (!hello_->player) return InvalidArgument("a spectator cannot send input");
    const bool stale = input->epoch != 0 && input->epoch != world_.version.epoch;
    if (!stale) TACTUS_RETURN_IF_ERROR(CheckInput(*input, *world_.content));
    fate = stale ? InputFate::kDropped : intake_.AddInput(std::move(*input), context);
  } else if (const View* view = std::get_if<View>(&message.body)) {
    TACTUS_RETURN_IF_ERROR(CheckView(*view));
    if (ghosts_) ghosts_->SetView(*view);
  } else if (const Ping* ping = std::get_if<Ping>(&message.body)) {
    ping_ = *ping;
  } else if (std::holds_alternative<FullStateRequest>(message.body)) {
    ghosts_ ? ghosts_->RequestFull() : frames_.Restart();
  } else if (std::holds_alternative<Hello>(message.body)) {
    return InvalidArgument("only the first message can be a Hello");
  } else if (const Repeat* repeat = std::get_if<Repeat>(&message.body)) {
    // A lane takes the messages out first.
    if (!repeat->messages.empty())
      return InvalidArgument("only a client with a datagram lane can send a repeat");
  } else if (!std::holds_alternative<std::monostate>(message.body)) {
    if (std::holds_alternative<PlayerCommand>(message.body) && outcomes_.ready() > 2 * kMaxOpenCommands)
      return InvalidArgument("command: the client does not read its outcomes");
    if (std::holds_alternative<DesyncNotice>(message.body)) frames_.Restart();
    return intake_.Add(message, context);
  } else if (message.acknowledge == 0) {
    return InvalidArgument("the message is empty, or of a kind that this server does not know");
  }
  return {};
}

Status Session::Acknowledge(uint64_t sequence) {
  if (sequence == 0) return {};
  if (!ghosts_) return InvalidArgument(Concat("snapshot ", sequence, " was acknowledged, but none was sent"));
  TACTUS_RETURN_IF_ERROR(ghosts_->Acknowledge(sequence));
  CheckWindow();
  return {};
}

void Session::ReceiveReceipts(SnapshotReceipts receipts) {
  const Status status = ghosts_ ? ghosts_->NoteReceipts(receipts) : Acknowledge(receipts.newest);
  status.ok() ? CheckWindow() : End({EndReason::kBadMessage, status.message()});
}

void Session::CheckWindow() {
  if (!ghosts_ || !ghosts_->window_is_full()) liveness_.OnWindowOpen();
}

void Session::PaceSnapshots(const SnapshotPace& pace) {
  if (ghosts_) ghosts_->SetPace(pace);
}

void Session::ReceiveClose() {
  reading_ = Reading::kClosed;
  if (!hello_) return End({EndReason::kBadMessage, "the client closed its side before its Hello"});
  liveness_.StopListening();
  if (!ghosts_) return;
  ghosts_->Close();
  if (ghosts_->is_done()) End({EndReason::kLeft});
}

void Session::OnWritten(GhostSender::Carriage carriage) {
  writing_ = false;
  writing_bytes_ = 0;
  CountMemory();
  liveness_.OnWritten();
  if (!ghosts_) return;
  ghosts_->OnWritten(carriage);
  CheckWindow();
  if (ghosts_->is_done()) End({EndReason::kLeft});
}

void Session::End(Ending ending) {
  if (ending_) return;
  ending_ = std::move(ending);
  if (ghosts_) ghosts_->Stop();
  CountMemory();
  wants_repeat_ = repeats_at_end_;
  notices_.clear();
  if (!welcomed_) outcomes_ = {};
  frames_ = {};
  liveness_.Stop();
}

void Session::Postpone(const Status& cause, HostTime now) {
  if (!postponed_since_) postponed_since_ = now;
  postponed_until_ = now + kMemoryRetry;
  if (now - *postponed_since_ >= kMemoryPatience) End({EndReason::kNoMemory, cause.message()});
}

void Session::Seat(uint64_t last_command) {
  last_command_ = last_command;
  holds_welcome_ = true;
}

void Session::ReleaseReplies(uint64_t mark) {
  holds_welcome_ = false;
  outcomes_.Release(mark);
}

std::optional<Session::Action> Session::NextAction(HostTime now) {
  if (now >= liveness_.deadline()) {
    if (std::optional<Ending> overdue = liveness_.Check(limits_.window, now)) End(*std::move(overdue));
  }
  // A client that has closed its side still gets its first state.
  if (reading_ == Reading::kClosed && frames_.has_started() && !frames_.is_in_parts() && !writing_)
    End({EndReason::kLeft});
  if (ending_) return NextClosingAction(now);
  // What follows a Hello stays with the transport until there is a world to check it against.
  if (reading_ == Reading::kIdle && (!hello_ || world_.content != nullptr)) {
    reading_ = Reading::kInFlight;
    return Read();
  }
  std::optional<ServerMessage> message = writing_ ? std::nullopt : NextMessage(now);
  if (!message) return std::nullopt;
  writing_ = true;
  writing_bytes_ = OwnBytes(*message);
  CountMemory();
  liveness_.OnWrite(now);
  return *std::move(message);
}

std::optional<Session::Action> Session::NextClosingAction(HostTime now) {
  if (writing_) return liveness_.ShouldAbort(now) ? std::optional<Action>(Abort()) : std::nullopt;
  if (wants_repeat_ || outcomes_.ready() > 0) {
    writing_ = true;
    if (!wants_repeat_) return ServerMessage(outcomes_.Take());
    wants_repeat_ = false;
    return ServerMessage(Repeat());
  }
  if (finished_ || outcomes_.has_held()) return std::nullopt;
  finished_ = true;
  return ending_;
}

std::optional<ServerMessage> Session::NextMessage(HostTime now) {
  if (holds_welcome_) return std::nullopt;
  if (wants_repeat_) {
    wants_repeat_ = false;
    return Repeat();
  }
  if (ping_ && welcomed_) return MakePong(*std::exchange(ping_, std::nullopt), now);
  if (welcomed_ && outcomes_.ready() > 0) return outcomes_.Take();
  if (welcomed_ && !notices_.empty()) {
    ServerMessage notice = std::move(notices_.front());
    notices_.erase(notices_.begin());
    return notice;
  }
  std::optional<ServerMessage> message = ghosts_ && ghosts_->HasNext() ? NextOfShipment(now) : frames_.Next();
  if (Welcome* welcome = message ? std::get_if<Welcome>(&*message) : nullptr) {
    welcomed_ = welcomed_ || !welcome->more;
    welcome->tick = world_.tick;
    welcome->last_command = last_command_;
    welcome->player = hello_->player;
  }
  return message;
}

bool Session::HasOutput() const {
  if (writing_) return false;
  if (ending_) return wants_repeat_ || outcomes_.ready() > 0 || !outcomes_.has_held();
  if (holds_welcome_) return false;
  return (ghosts_ && ghosts_->HasNext()) || frames_.HasNext() ||
         (welcomed_ && (outcomes_.ready() > 0 || !notices_.empty()));
}

ServerMessage Session::NextOfShipment(HostTime now) {
  ServerMessage message = ghosts_->Next();
  if (!ghosts_->HasNext() && ghosts_->window_is_full()) liveness_.OnWindowFull(now);
  return message;
}

Pong Session::MakePong(Ping ping, HostTime now) const {
  Pong pong{ping.client_time, world_.version.epoch, world_.tick, 0, world_.stands_still()};
  if (pong.paused) return pong;
  const HostTime length = world_.tick_length();
  const HostTime passed =
      std::clamp(length - (world_.next_tick - now), HostTime::zero(), length - HostTime(1));
  pong.tick_fraction = static_cast<uint32_t>(passed * Pong::kWholeTick / length);
  return pong;
}

HostTime Session::DueFor(Version version) const {
  if (!ghosts_ || world_.content == nullptr) return kNoTime;
  return std::max(ghosts_->DueFor(version, world_), postponed_until_);
}

std::optional<SnapshotOrder> Session::TakeOrder(Version version, int64_t input_tick, HostTime now) {
  if (version.epoch != world_.version.epoch || DueFor(version) > now) return std::nullopt;
  postponed_since_.reset();
  return ghosts_->TakeOrder(version, world_, input_tick, now);
}

void Session::Deliver(Shipment shipment) {
  shipment.memory.Set(0);
  ghosts_->Deliver(std::move(shipment));
  CountMemory();
}

HostTime Session::StateDue() const {
  // Not while a write is in flight, so that a client that has stalled costs no copies.
  if (ending_ || world_.content == nullptr || ghosts_ || writing_) return kNoTime;
  return std::max(frames_.state_due(), postponed_until_);
}

uint64_t Session::BeginState(HostTime now) {
  frames_.HoldState(now + std::chrono::milliseconds(limits_.full_state_interval_ms));
  postponed_since_.reset();
  Greet();
  return frames_.AwaitState(world_.version.epoch);
}

void Session::BeginResumed() {
  Greet();
  frames_.Resume();
}

void Session::Greet() {
  frames_.Greet({world_.version.epoch, world_.content->settings().tick_rate, limits_});
}

}  // namespace tactus::netplay
