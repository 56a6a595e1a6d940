#include "clients/c/core/online_source.h"

#include <algorithm>
#include <iterator>
#include <random>
#include <utility>

#include "clients/c/core/field_path.h"
#include "rapidjson/document.h"
#include "sim/base/text.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::capi {
namespace {

// 128 random bits, as text that a program can store anywhere.
std::string RandomToken() {
  std::random_device entropy;
  std::string token(2 * netplay::kMinTokenBytes, '0');
  for (char& digit : token) digit = "0123456789abcdef"[entropy() % 16];
  return token;
}

// From a WebSocket's last message.
Status ReadEnding(std::string_view text) {
  rapidjson::Document ending;
  ending.Parse<rapidjson::kParseIterativeFlag>(text.data(), text.size());
  if (!ending.HasParseError() && ending.IsObject()) {
    const auto code = ending.FindMember("code");
    const auto message = ending.FindMember("message");
    if (code != ending.MemberEnd() && code->value.IsUint() &&
        code->value.GetUint() <= TACTUS_UNAUTHENTICATED && message != ending.MemberEnd() &&
        message->value.IsString())
      return {static_cast<ErrorCode>(code->value.GetUint()), message->value.GetString()};
  }
  return DataLoss("the server sent text that is not a status");
}

}  // namespace

OnlineSource::OnlineSource(const Games& games, const Options& options, ServerUrl home)
    : options_(options), home_(std::move(home)), resume_token_(options.session.resume_token) {
  if (resume_token_.empty() && options.connection.reconnect_for > TimeSpan()) resume_token_ = RandomToken();
  for (const GameSchema& schema : games.schemas()) {
    if (options.game.empty() || options.game == schema.game()->name()) candidates_.push_back(schema.game());
  }
}

Status OnlineSource::Start() {
  if (options_.session.world.empty()) return InvalidArgument("set TACTUS_OPTION_WORLD before connecting");
  if (candidates_.empty()) return InvalidArgument("the library has no game named " + Quote(options_.game));
  target_ = home_;
  TACTUS_RETURN_IF_ERROR(CheckTarget());
  StartSession();
  return {};
}

void OnlineSource::StartSession() {
  netplay::SessionOptions session = options_.session;
  session.resume_token = resume_token_;
  if (session.mode != ClientMode::kRelay) session.game = candidates_.front();
  connection_ = nullptr;
  if (session.mode == ClientMode::kGhost) {
    session_.reset(ghosts_ = new netplay::GhostSession(session));
  } else if (session.mode == ClientMode::kRelay) {
    session_.reset(relay_ = new netplay::RelaySession(session, options_.paced));
  } else {
    session_.reset(frames_ = new netplay::FrameSession(session));
  }
  netplay::ConnectionOptions connection = options_.connection;
  connection.renews_token = true;
  connection.can_follow = [this](std::string_view address) { return options_.servers.contains(address); };
  connection.make_cipher = FindCipher();
  connection.seed = std::random_device()();
  connection_ = std::make_unique<netplay::Connection>(*session_, std::move(connection));
}

Status OnlineSource::Update(TimeSpan now) {
  now_ = now;
  std::ranges::move(session_->TakeOutcomes(), std::back_inserter(outcomes_));
  return connection_->Update(now);
}

std::vector<netplay::CommandOutcome> OnlineSource::TakeOutcomes() {
  std::ranges::move(session_->TakeOutcomes(), std::back_inserter(outcomes_));
  return std::exchange(outcomes_, {});
}

Status OnlineSource::Leave() {
  if (!connection_->status().ok()) return {};
  const bool is_held = connection_->has_joined() && !connection_->connected() && session_->player();
  if (connection_->has_stream()) socket_ = Socket::kLeaving;
  std::ranges::move(connection_->Leave(now_), std::back_inserter(outgoing_));
  return is_held ? Unavailable("the client had no stream, so its seat stays held for a while") : Status();
}

bool OnlineSource::wants_token() const {
  return connection_->status().ok() && connection_->last_break().code() == ErrorCode::kUnauthenticated &&
         options_.token == token_ && socket_ == Socket::kNone;
}

tactus_status OnlineSource::status() const {
  const bool has_ended = !connection_->status().ok();
  const Status& cause = has_ended ? connection_->status() : connection_->last_break();
  int32_t state = connection_->connected() ? TACTUS_STATE_CONNECTED : TACTUS_STATE_RECONNECTING;
  if (!connection_->has_joined()) state = TACTUS_STATE_CONNECTING;
  return {.player = session_->player().value_or(-1),
          .epoch = session_->epoch(),
          .state = has_ended ? TACTUS_STATE_ENDED : state,
          .tick_rate = session_->tick_rate(),
          .wants_token = wants_token() ? 1 : 0,
          .code = static_cast<tactus_code>(cause.code()),
          .message = cause.message().c_str(),
          .resume_token = resume_token_.c_str()};
}

tactus_stats OnlineSource::stats() const {
  const netplay::SessionStats stats = session_->stats();
  const netplay::DatagramStats lane = connection_->datagram_stats();
  const auto count = [](uint64_t value) { return static_cast<int64_t>(value); };
  return {.round_trip_ms = ToMilliseconds(stats.round_trip),
          .jitter_ms = ToMilliseconds(stats.jitter),
          .interpolation_delay_ms = ToMilliseconds(stats.interpolation_delay),
          .bytes_received = bytes_received_,
          .bytes_sent = bytes_sent_,
          .reconnects = count(stats.reconnects),
          .server_tick = stats.server_tick,
          .input_tick = session_->input_tick(),
          .missed_events = count(stats.missed_events),
          .resimulated_ticks = count(stats.resimulated_ticks),
          .snapshots = count(stats.snapshots),
          .applied_input_tick = stats.applied_input_tick,
          .corrections = count(stats.corrections),
          .confirmed_tick = stats.confirmed_tick,
          .input_delay = stats.input_delay,
          .rollbacks = count(stats.rollbacks),
          .stalls = count(stats.stalls),
          .substituted_inputs = count(stats.substituted_inputs),
          .hash_checks = count(stats.hash_checks),
          .desyncs = count(stats.desyncs),
          .datagram_loss = lane.datagram_loss.ToDouble(),
          .fallbacks = count(lane.fallbacks),
          .uses_datagrams = lane.uses_datagrams ? 1 : 0};
}

Status OnlineSource::CheckPlayer(std::optional<PlayerId> player) const {
  TACTUS_RETURN_IF_ERROR(connection_->status());
  if (!player || player == session_->player()) return {};
  return InvalidArgument(Concat("a client of a server plays only its own seat, and not player ", *player));
}

Status OnlineSource::SetInput(std::optional<PlayerId> player, const RecordValue& input) {
  TACTUS_RETURN_IF_ERROR(CheckPlayer(player));
  TACTUS_RETURN_IF_ERROR(ghosts_ != nullptr ? ghosts_->SetInput(input) : frames_->SetInput(input));
  Flush();
  return {};
}

Result<uint64_t> OnlineSource::SendCommand(std::optional<PlayerId> player, const RecordValue& command) {
  TACTUS_RETURN_IF_ERROR(CheckPlayer(player));
  Result<uint64_t> sequence = session_->SendCommand(command);
  Flush();
  return sequence;
}

void OnlineSource::SetView(const View& view) {
  if (ghosts_ != nullptr) ghosts_->SetView(view);
}

Result<netplay::RelaySession*> OnlineSource::relay() const {
  if (relay_ == nullptr) return FailedPrecondition("the client's mode is not TACTUS_MODE_RELAY");
  return relay_;
}

tactus_socket_action OnlineSource::NextAction(TimeSpan now, bool can_send) {
  now_ = now;
  if (socket_ == Socket::kOpen && connection_->has_stream()) connection_->Poll(now);
  if (socket_ == Socket::kOpen && !connection_->has_stream()) {
    socket_ = Socket::kNone;
    return {.kind = TACTUS_SOCKET_ABANDON, .url = "", .token = ""};
  }
  if (socket_ == Socket::kNone) {
    const std::optional<netplay::Connection::Attempt> attempt = connection_->Poll(now);
    if (const std::optional<tactus_socket_action> open = attempt ? Open(*attempt, now) : std::nullopt)
      return *open;
  }
  if (socket_ == Socket::kOpen && can_send && next_outgoing_ == outgoing_.size()) {
    outgoing_ = connection_->TakeOutgoing(now);
    next_outgoing_ = 0;
  }
  // A client that leaves sends all that it has, however full its open socket is.
  const bool may_send = socket_ == Socket::kLeaving ? can_send || session_->welcomed() : can_send;
  if (socket_ != Socket::kNone && may_send && next_outgoing_ < outgoing_.size()) {
    action_bytes_.clear();
    netplay::EncodeRequest(outgoing_[next_outgoing_++], action_bytes_);
    bytes_sent_ += std::ssize(action_bytes_);
    return {.kind = TACTUS_SOCKET_SEND,
            .url = "",
            .token = "",
            .bytes = reinterpret_cast<const uint8_t*>(action_bytes_.data()),
            .size = static_cast<uint32_t>(action_bytes_.size())};
  }
  if (socket_ == Socket::kLeaving) {
    socket_ = Socket::kNone;
    return {.kind = TACTUS_SOCKET_LEAVE, .url = "", .token = ""};
  }
  // A full socket leaves what is due unsent, which must not make the program spin.
  const TimeSpan least = TimeSpan::Milliseconds(socket_ == Socket::kOpen && !can_send ? 16 : 1);
  return {.wait_ms = ToMilliseconds(std::max(connection_->NextDue(now) - now, least)),
          .kind = TACTUS_SOCKET_WAIT,
          .url = "",
          .token = ""};
}

std::optional<tactus_socket_action> OnlineSource::Open(const netplay::Connection::Attempt& attempt,
                                                       TimeSpan now) {
  target_ = attempt.address.empty() ? home_ : options_.servers.find(attempt.address)->second;
  if (Status unsafe = CheckTarget(); !unsafe.ok()) {
    connection_->Fail(std::move(unsafe));
    return std::nullopt;
  }
  // A program with its own socket can bring a token of its own to the stream.
  if (wants_token() && !is_hosted()) {
    connection_->OnEnd(Status(connection_->last_break()), now);
    return std::nullopt;
  }
  socket_ = Socket::kOpen;
  outgoing_.clear();
  next_outgoing_ = 0;
  token_ = options_.token;
  action_bytes_ = target_.ToString();
  return tactus_socket_action{.kind = TACTUS_SOCKET_OPEN,
                              .token_was_refused = attempt.token_was_refused ? 1 : 0,
                              .url = action_bytes_.c_str(),
                              .token = token_.c_str()};
}

Status OnlineSource::CheckTarget() const {
  if (target_.tls) return {};
  if (home_.tls) {
    return InvalidArgument(Concat("a client of ", home_.ToString(), " does not follow a world to ",
                                  target_.ToString(), ", which has no TLS"));
  }
  if (options_.token.empty() || options_.allow_plain_text_token || target_.IsLoopback()) return {};
  return FailedPrecondition(Concat("a token would go to ", Quote(target_.host),
                                   " in plain text, so it was not sent; use https://"));
}

void OnlineSource::Receive(std::string_view bytes, TimeSpan arrived) {
  if (socket_ != Socket::kOpen || !connection_->has_stream()) return;
  bytes_received_ += std::ssize(bytes);
  Result<std::optional<netplay::ServerMessage>> message = netplay::DecodeResponse(bytes);
  if (!message.ok()) return connection_->Fail(message.status());
  // A newer server can have more to say.
  if (*message) connection_->Receive(**std::move(message), arrived);
}

void OnlineSource::ReceiveDatagram(std::string_view packet, TimeSpan arrived) {
  bytes_received_ += std::ssize(packet);
  connection_->ReceiveDatagram(packet, arrived);
}

void OnlineSource::SendDatagrams(
    TimeSpan now, FunctionRef<void(const netplay::DatagramTarget&, std::string_view packet)> send) {
  connection_->SendDatagrams(now, [&](std::string_view packet) {
    bytes_sent_ += std::ssize(packet);
    send(*connection_->datagram_target(), packet);
  });
}

void OnlineSource::ReceiveText(std::string_view text, TimeSpan arrived) {
  // The socket is still open, so the next action abandons it.
  const Socket socket = socket_;
  OnEnd(ReadEnding(text), arrived);
  if (socket == Socket::kOpen) socket_ = socket;
}

void OnlineSource::OnEnd(const Status& cause, TimeSpan now) {
  const bool was_open = socket_ == Socket::kOpen && connection_->has_stream();
  socket_ = Socket::kNone;
  if (!was_open) return;
  if (connection_->has_joined() || !netplay::IsOtherGame(cause)) return connection_->OnEnd(cause, now);
  if (first_refusal_.ok()) first_refusal_ = cause;
  candidates_.pop_front();
  if (candidates_.empty()) return connection_->Fail(first_refusal_);
  StartSession();
}

}  // namespace tactus::capi
