#include "sim/netplay/client/connection.h"

#include <algorithm>
#include <utility>
#include <variant>

#include "sim/base/text.h"
#include "sim/netplay/datagrams/client_lane.h"
#include "sim/netplay/redirect.h"

namespace tactus::netplay {
namespace {

// Whether the stream broke, as against the server refusing the client.
bool IsAccident(ErrorCode code) {
  using enum ErrorCode;
  return code == kUnavailable || code == kDeadlineExceeded || code == kCancelled || code == kInternal ||
         code == kUnknown;
}

}  // namespace

bool IsOtherGame(const Status& refusal) {
  return refusal.code() == ErrorCode::kFailedPrecondition &&
         refusal.message().ends_with("; build both from the same game");
}

Connection::Connection(ClientSession& session, ConnectionOptions options)
    : session_(session), options_(std::move(options)), random_(options_.seed) {}

Connection::~Connection() = default;

std::optional<Connection::Attempt> Connection::Poll(TimeSpan now) {
  started_at_ = started_at_.value_or(now);
  if (!has_joined_ && now - *started_at_ >= options_.timeout) {
    const int64_t milliseconds = options_.timeout.raw() / TimeSpan::Milliseconds(1).raw();
    Fail({ErrorCode::kDeadlineExceeded, Concat("no state came within ", milliseconds, " ms")});
  }
  // After the program itself has stood still, an answer may be waiting that it has not yet passed on.
  if (now - last_poll_.value_or(now) > kLongestGap && !excused_until_) excused_until_ = now + kLongestGap;
  last_poll_ = now;
  if (IsStreamDead(now) && now >= excused_until_.value_or(now))
    OnEnd(Unavailable("the server does not answer"), now);
  if (!status_.ok() || has_stream_ || now < next_attempt_) return std::nullopt;
  has_stream_ = true;
  last_heard_ = now;
  excused_until_.reset();
  if (options_.make_cipher != nullptr) {
    past_fallbacks_ = datagram_stats().fallbacks;
    lane_ = std::make_unique<ClientLane>(options_.make_cipher);
  }
  return Attempt{address_, last_break_.code() == ErrorCode::kUnauthenticated};
}

bool Connection::IsStreamDead(TimeSpan now) const {
  // Without another stream to turn to, the best is to wait.
  if (!has_stream_ || !has_joined_ || options_.reconnect_for == TimeSpan()) return false;
  return session_.welcomed() ? session_.IsServerSilent(now) : now - last_heard_ > kAttemptTimeout;
}

TimeSpan Connection::NextDue(TimeSpan now) const {
  TimeSpan due = now + ClientSession::kPingInterval;
  if (!has_stream_ && status_.ok()) due = next_attempt_;
  if (connected()) due = session_.NextSend(now);
  if (has_stream_ && lane_ != nullptr) due = std::min(due, lane_->NextDue());
  if (!has_joined_ && started_at_ && status_.ok()) due = std::min(due, *started_at_ + options_.timeout);
  return std::max(due, now);
}

void Connection::Receive(ServerMessage message, TimeSpan arrived) {
  if (!has_stream_) return;
  const auto deliver = [&](ServerMessage& next) { return Deliver(std::move(next), arrived); };
  Status status = lane_ == nullptr ? deliver(message) : lane_->Receive(message, deliver);
  if (!status.ok()) Fail(std::move(status));
}

void Connection::ReceiveDatagram(std::string_view packet, TimeSpan arrived) {
  if (!has_stream_ || lane_ == nullptr) return;
  Status status = lane_->ReceiveDatagram(
      packet, arrived, [&](ServerMessage& next) { return Deliver(std::move(next), arrived); });
  if (!status.ok()) Fail(std::move(status));
}

Status Connection::Deliver(ServerMessage message, TimeSpan arrived) {
  last_heard_ = arrived;
  excused_until_.reset();
  const bool is_pong = std::holds_alternative<Pong>(message);
  TACTUS_RETURN_IF_ERROR(session_.Receive(std::move(message), arrived));
  has_joined_ = has_joined_ || session_.has_state();
  if (session_.welcomed() && !last_break_.ok()) last_break_ = {};
  // A stream that breaks straight after each Welcome does not count as working.
  if (is_pong) {
    lost_at_.reset();
    pause_ = kFirstPause;
  }
  return {};
}

void Connection::OnEnd(const Status& cause, TimeSpan now) {
  if (!has_stream_) return;
  has_stream_ = false;
  last_break_ = cause.ok() ? Unavailable("the server ended the stream") : cause;
  std::optional<std::string> elsewhere = RedirectOf(last_break_);
  if (elsewhere && options_.can_follow && !options_.can_follow(*elsewhere)) elsewhere.reset();
  if (!TriesAgain(last_break_, elsewhere.has_value(), now)) {
    owes_update_ = true;
    return Fail(last_break_);
  }

  // When the owner fails, the first address knows who has taken over, so the two are tried by turns.
  if (elsewhere) owner_ = *elsewhere;
  if (last_break_.code() != ErrorCode::kUnauthenticated)
    address_ = elsewhere || address_.empty() ? owner_ : std::string();
  next_attempt_ = now + TimeSpan::FromRaw(random_.IntBetween(pause_.raw() / 2, pause_.raw()));
  pause_ = std::min(pause_ + TimeSpan::FromRaw(pause_.raw() / 3), kLongestPause);
  session_.Reconnect();
}

bool Connection::TriesAgain(const Status& cause, bool redirected, TimeSpan now) {
  lost_at_ = lost_at_.value_or(now);
  if (session_.tick_rate() == 0) {
    ++redirects_;
    return redirected && redirects_ <= kMaxRedirects;
  }
  const bool renews = cause.code() == ErrorCode::kUnauthenticated && options_.renews_token;
  return (IsAccident(cause.code()) || renews) && now - *lost_at_ < options_.reconnect_for;
}

std::vector<ClientMessage> Connection::TakeOutgoing(TimeSpan now) {
  if (!has_stream_) return {};
  return lane_ == nullptr ? session_.TakeOutgoing(now) : lane_->Route(session_.TakeOutgoing(now), now);
}

const DatagramTarget* Connection::datagram_target() const {
  return has_stream_ && lane_ != nullptr && lane_->target() ? &*lane_->target() : nullptr;
}

void Connection::SendDatagrams(TimeSpan now, FunctionRef<void(std::string_view packet)> send) {
  if (!has_stream_ || lane_ == nullptr) return;
  lane_->Flush(session_.receipts(), now, send);
  session_.SetInputCopies(lane_->copies());
}

DatagramStats Connection::datagram_stats() const {
  if (lane_ == nullptr) return {};
  const LaneSender& sender = lane_->sender();
  return {has_stream_ && lane_->is_up(), Fixed::Ratio(sender.path().loss(), PathMonitor::kAllLost),
          past_fallbacks_ + static_cast<uint64_t>(sender.fallbacks())};
}

const Status& Connection::Update(TimeSpan now) {
  if (owes_update_) {
    owes_update_ = false;
    static_cast<void>(session_.LastUpdate(now));  // The cause of the end is the one to report.
  } else if (!status_.ok()) {
    session_.DropNews();
  } else if (Status status = session_.Update(now); !status.ok()) {
    Fail(std::move(status));
  }
  return status_;
}

std::vector<ClientMessage> Connection::Leave(TimeSpan now) {
  session_.Hurry();
  std::vector<ClientMessage> last;
  if (has_stream_) last = session_.TakeOutgoing(now);
  if (has_stream_ && lane_ != nullptr) last = lane_->RouteLast(std::move(last));
  owes_update_ = owes_update_ || status_.ok();
  Fail({ErrorCode::kCancelled, "the client was closed"});
  return last;
}

void Connection::Fail(Status cause) {
  if (status_.ok()) status_ = std::move(cause);
  has_stream_ = false;
}

}  // namespace tactus::netplay
