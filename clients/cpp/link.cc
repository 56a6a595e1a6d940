#include "clients/cpp/link.h"

#include <algorithm>
#include <random>
#include <utility>

#include "absl/strings/str_cat.h"
#include "clients/cpp/delayed_stream.h"
#include "services/base/redirect.h"
#include "services/base/status.h"

namespace tactus::internal {
namespace {

using std::chrono::milliseconds;

// Whether the stream broke, as against the server refusing the client.
bool IsAccident(const absl::Status& end) {
  return absl::IsUnavailable(end) || absl::IsDeadlineExceeded(end) || absl::IsCancelled(end) ||
         absl::IsInternal(end) || absl::IsUnknown(end);
}

}  // namespace

void Link::Prepare(netplay::SessionOptions& options, const ConnectOptions& connect) {
  if (!connect.reconnect || !options.resume_token.empty()) return;
  std::random_device entropy;
  options.resume_token.resize(netplay::kMinTokenBytes);
  for (char& byte : options.resume_token) byte = static_cast<char>(entropy());
}

Link::Link(netplay::ClientSession& session, std::unique_ptr<Dialer> dialer, const ConnectOptions& connect)
    : session_(session),
      dialer_(WithDelay(std::move(dialer), connect.simulated)),
      connect_(connect),
      stream_(dialer_->Dial()) {}

absl::Status Link::AwaitFirstState() {
  const TimeSpan deadline = dialer_->Now() + TimeSpan::Milliseconds(connect_.timeout.count());
  while (true) {
    RETURN_IF_ERROR(Update());
    session_.KeepNews();
    if (session_.has_state()) return absl::OkStatus();
    const TimeSpan left = deadline - dialer_->Now();
    if (left <= TimeSpan())
      return absl::DeadlineExceededError(
          absl::StrCat("no state came within ", connect_.timeout.count(), " ms"));
    // Not for long, since a large state takes its time and the heartbeats must go on.
    Wait(CeilMilliseconds(std::min(left, netplay::ClientSession::kPingInterval)));
  }
}

absl::Status Link::Update() {
  if (!status_.ok()) {
    session_.DropNews();
    return status_;
  }
  if (stream_ == nullptr && dialer_->Now() >= next_dial_) stream_ = dialer_->Dial();
  if (stream_ != nullptr) status_ = Receive();
  status_.Update(ToAbsl(session_.Update(dialer_->Now())));
  has_joined_ = has_joined_ || session_.has_state();
  if (!status_.ok() && stream_ != nullptr) stream_->Close(milliseconds::zero()).IgnoreError();
  Flush();
  return status_;
}

absl::Status Link::Receive() {
  PlayStream::Received received = stream_->Take();
  for (PlayStream::Arrival& arrival : received.arrivals)
    RETURN_IF_ERROR(ToAbsl(session_.Receive(std::move(arrival.message), arrival.time)));
  if (session_.welcomed()) {
    lost_at_.reset();
    pause_ = kFirstPause;
  }
  if (received.end)
    return Drop(received.end->ok() ? absl::UnavailableError("the server ended the stream") : *received.end);
  // Without another stream to turn to, the best is to wait.
  if (!connect_.reconnect || !has_joined_ || !session_.IsServerSilent(dialer_->Now()))
    return absl::OkStatus();
  return Drop(absl::UnavailableError("the server does not answer"));
}

absl::Status Link::Drop(const absl::Status& cause) {
  const TimeSpan now = dialer_->Now();
  lost_at_ = lost_at_.value_or(now);
  const bool in_time = now - *lost_at_ < TimeSpan::Milliseconds(session_.limits().hold_seat_ms);
  const bool can_renew = absl::IsUnauthenticated(cause) && connect_.credentials.token_source != nullptr;
  const bool resumes = connect_.reconnect && has_joined_ && (IsAccident(cause) || can_renew) && in_time;
  const bool follows = !has_joined_ && RedirectOf(cause) && ++redirects_ <= kMaxRedirects;
  if (!resumes && !follows) return cause;
  dialer_->NoteEnd(cause);
  bytes_received_ += stream_->bytes_received();
  bytes_sent_ += stream_->bytes_sent();
  stream_ = nullptr;
  next_dial_ = now + std::exchange(pause_, std::min(pause_ * 2, kLongestPause));
  session_.Reconnect();
  return absl::OkStatus();
}

void Link::Flush() {
  if (status_.ok() && stream_ != nullptr && stream_->CanSend())
    stream_->Send(session_.TakeOutgoing(dialer_->Now()));
}

void Link::Wait(milliseconds timeout) {
  if (stream_ != nullptr) return stream_->Wait(timeout);
  dialer_->Sleep(std::min(timeout, CeilMilliseconds(next_dial_ - dialer_->Now())));
}

absl::Status Link::Close() {
  if (!status_.ok()) return absl::OkStatus();
  status_ = absl::CancelledError("the client was closed");
  if (stream_ == nullptr)
    return absl::UnavailableError("the client had no stream, so its seat stays held for a while");
  session_.Hurry();
  stream_->Send(session_.TakeOutgoing(dialer_->Now()));
  RETURN_IF_ERROR(stream_->Close(std::chrono::seconds(1)));
  if (session_.unsent_commands() == 0) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat(session_.unsent_commands(), " commands may not have reached the server"));
}

ClientStats Link::stats() const {
  ClientStats stats{session_.stats(), bytes_received_, bytes_sent_};
  if (stream_ == nullptr) return stats;
  stats.bytes_received += stream_->bytes_received();
  stats.bytes_sent += stream_->bytes_sent();
  return stats;
}

}  // namespace tactus::internal
