#include "clients/cpp/link.h"

#include <algorithm>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clients/cpp/delayed_stream.h"
#include "common/aes_gcm.h"
#include "common/status.h"

namespace tactus::internal {
namespace {

using std::chrono::milliseconds;

// A TimeSpan cannot hold milliseconds::max(), which a caller may give for no limit.
TimeSpan ToLimit(milliseconds limit) {
  return TimeSpan::Milliseconds(std::clamp<milliseconds>(limit, {}, std::chrono::years(1)).count());
}

netplay::ConnectionOptions PolicyOf(const ConnectOptions& connect, uint64_t seed) {
  return {.timeout = ToLimit(connect.timeout),
          .reconnect_for = connect.reconnect ? ToLimit(connect.reconnect_for) : TimeSpan(),
          .renews_token = connect.credentials.token_source != nullptr,
          .seed = seed,
          .make_cipher = connect.datagrams ? MakeAesGcm : nullptr};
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
      connection_(session, PolicyOf(connect, dialer_->NewSeed())) {
  Poll();
}

absl::Status Link::AwaitFirstState() {
  while (true) {
    RETURN_IF_ERROR(Update());
    session_.KeepNews();
    if (session_.has_state()) return absl::OkStatus();
    // Not for longer, since a large state takes its time and the heartbeats must go on.
    const TimeSpan now = dialer_->Now();
    Wait(CeilMilliseconds(connection_.NextDue(now) - now));
  }
}

absl::Status Link::Update() {
  if (stream_ != nullptr) Receive();
  Poll();
  if (!connection_.Update(dialer_->Now()).ok()) DropStream();
  Flush();
  return status();
}

void Link::Receive() {
  PlayStream::Received received = stream_->Take();
  // In the order that they came, since a snapshot by datagram is of use only at its place among the messages.
  auto datagram = received.datagrams.begin();
  const auto receive_datagrams_before = [&](TimeSpan time) {
    for (; datagram != received.datagrams.end() && datagram->time < time; ++datagram)
      connection_.ReceiveDatagram(datagram->packet, datagram->time);
  };
  for (PlayStream::Arrival& arrival : received.arrivals) {
    receive_datagrams_before(arrival.time);
    connection_.Receive(std::move(arrival.message), arrival.time);
  }
  receive_datagrams_before(TimeSpan::Max());
  if (received.end) connection_.OnEnd(FromAbsl(*received.end), dialer_->Now());
}

void Link::Poll() {
  const std::optional<netplay::Connection::Attempt> attempt = connection_.Poll(dialer_->Now());
  if (attempt || !connection_.has_stream()) DropStream();
  if (attempt) stream_ = dialer_->Dial(attempt->address);
}

void Link::DropStream() {
  if (stream_ == nullptr) return;
  // A client that is out for good leaves. One that only cancels has its seat held.
  if (!connection_.status().ok()) stream_->Close(milliseconds::zero()).IgnoreError();
  Retire();
}

void Link::Retire() {
  bytes_received_ += stream_->bytes_received();
  bytes_sent_ += stream_->bytes_sent();
  stream_ = nullptr;
}

void Link::Flush() {
  if (stream_ == nullptr) return;
  const TimeSpan now = dialer_->Now();
  if (stream_->CanSend()) stream_->Send(connection_.TakeOutgoing(now));
  connection_.SendDatagrams(
      now, [&](std::string_view packet) { stream_->SendDatagram(*connection_.datagram_target(), packet); });
}

void Link::Wait(milliseconds timeout) {
  if (stream_ != nullptr) return stream_->Wait(timeout);
  if (!connection_.status().ok()) return;
  const TimeSpan now = dialer_->Now();
  dialer_->Sleep(std::min(timeout, CeilMilliseconds(connection_.NextDue(now) - now)));
}

absl::Status Link::Close() {
  if (!connection_.status().ok()) return absl::OkStatus();
  std::vector<netplay::ClientMessage> last = connection_.Leave(dialer_->Now());
  if (stream_ == nullptr)
    return absl::UnavailableError("the client had no stream, so its seat stays held for a while");
  stream_->Send(std::move(last));
  const absl::Status closed = stream_->Close(std::chrono::seconds(1));
  Retire();
  RETURN_IF_ERROR(closed);
  if (session_.unsent_commands() == 0) return absl::OkStatus();
  return absl::UnavailableError(
      absl::StrCat(session_.unsent_commands(), " commands may not have reached the server"));
}

absl::Status Link::status() const { return ToAbsl(connection_.status()); }

ClientStats Link::stats() const {
  ClientStats stats{session_.stats(), connection_.datagram_stats(), bytes_received_, bytes_sent_};
  if (stream_ == nullptr) return stats;
  stats.bytes_received += stream_->bytes_received();
  stats.bytes_sent += stream_->bytes_sent();
  return stats;
}

}  // namespace tactus::internal
