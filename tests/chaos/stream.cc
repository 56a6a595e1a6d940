#include "tests/chaos/stream.h"

#include <algorithm>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "services/rpc/play_messages.h"
#include "sim/netplay/wire/play_codec.h"
#include "tests/chaos/network.h"

namespace tactus::chaos {
namespace {

// How often a stream looks whether its server has shut down, or a stall has changed.
constexpr Duration kLongestNap = 500ms;

}  // namespace

class Stream::ClientEnd final : public internal::PlayStream {
 public:
  explicit ClientEnd(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {}
  ~ClientEnd() override { Cancel(); }

  Received Take() override {
    Direction& down = stream_->down_;
    if (stream_->server_.process().killed && !stream_->server_.has_vanished()) stream_->Break();
    Received received;
    while (!end_ && down.due() <= Now() && received.arrivals.size() < kMaxWaitingMessages) {
      const TimeSpan time = ClientTime(down.due());
      const Packet packet = down.Take();
      if (!packet.bytes) {
        end_ = stream_->status_;
      } else if (auto response = netplay::DecodeResponse(*packet.bytes); response.ok() && *response) {
        received.arrivals.push_back({**std::move(response), time});
      } else {
        Fail("the server sent what is not a PlayResponse");
      }
    }
    for (auto& datagrams = stream_->path().down; !datagrams.empty() && datagrams.begin()->first <= Now();) {
      auto datagram = datagrams.extract(datagrams.begin());
      received.datagrams.push_back({std::move(datagram.mapped()), ClientTime(datagram.key())});
    }
    if (stream_->writing_) WakeAll(stream_.get());
    if (!end_ && stream_->IsReset(down)) end_ = absl::UnavailableError("the connection was reset");
    received.end = end_;
    return received;
  }
  void Wait(std::chrono::milliseconds timeout) override { Sleep(std::min<Duration>(timeout, 5ms)); }

  bool CanSend() const override { return !end_ && stream_->up_.bytes <= stream_->plan_.window_bytes; }
  void Send(std::vector<netplay::ClientMessage> batch) override {
    for (const netplay::ClientMessage& message : batch) {
      std::string bytes;
      netplay::EncodeRequest(message, bytes);
      stream_->Send(stream_->up_, std::move(bytes));
    }
  }

  absl::Status Close(std::chrono::milliseconds timeout) override {
    stream_->Send(stream_->up_, std::nullopt);
    for (const Duration end = Now() + timeout; !Take().end && Now() < end;) Wait(timeout);
    if (!end_) Cancel();
    return end_.value_or(absl::DeadlineExceededError("the server did not answer the close"));
  }
  void Cancel() override {
    if (std::exchange(stream_->cancelled_, true)) return;
    Direction& up = stream_->up_;
    up.reset = std::min(up.reset, Now() + DrawDelay(stream_->plan_));
    WakeAll(stream_.get());
  }

  void SendDatagram(const netplay::DatagramTarget& /*target*/, std::string_view packet) override {
    if (!stream_->server_.is_over()) stream_->server_.udp().SendUp(stream_->path_, packet);
  }

  uint64_t bytes_received() const override { return 0; }
  uint64_t bytes_sent() const override { return 0; }

 private:
  const std::shared_ptr<Stream> stream_;
  std::optional<absl::Status> end_;
};

Stream::Packet Stream::Direction::Take() {
  Packet packet = std::move(packets.front());
  packets.pop_front();
  bytes -= packet.bytes ? packet.bytes->size() : 0;
  return packet;
}

std::unique_ptr<internal::PlayStream> Stream::Open() {
  if (server_.is_listening()) {
    server_.Accept([self = shared_from_this()](rpc::Dispatcher& dispatcher) { self->Serve(dispatcher); });
  } else {
    Break();
  }
  return std::make_unique<ClientEnd>(shared_from_this());
}

void Stream::Break() {
  if (std::exchange(broken_, true)) return;
  for (Direction* direction : {&up_, &down_}) {
    std::erase_if(direction->packets, [](const Packet& packet) { return packet.arrival > Now(); });
    direction->reset = std::min(direction->reset, Now() + DrawDelay(plan_) + (OneIn(4) ? UpTo(2s) : 0s));
  }
  WakeAll(this);
}

void Stream::Send(Direction& direction, std::optional<std::string> bytes) {
  direction.bytes += bytes ? bytes->size() : 0;
  if (broken_) return;
  const Duration last = direction.packets.empty() ? Duration() : direction.packets.back().arrival;
  direction.packets.push_back({std::max(Now() + DrawDelay(plan_), last), std::move(bytes)});
  if (&direction == &up_ && direction.packets.size() == 1) WakeAll(this);
}

void Stream::Read() {
  if (std::exchange(reading_, true) || status_) Fail("a read came while another was open, or after the end");
  WakeAll(this);
}

void Stream::Write(netplay::ServerMessage message) {
  if (std::exchange(writing_, true) || status_) Fail("a write came while another was open, or after the end");
  CheckWindow(message);
  rpc::OutgoingBytes bytes = rpc::WritePlayResponse(std::move(message));
  Send(down_, bytes.shared == nullptr ? std::move(bytes.own) : bytes.own + *bytes.shared);
  WakeAll(this);
}

void Stream::CheckWindow(const netplay::ServerMessage& message) {
  if (plan_.has_udp) return;  // The window does not count snapshots that go by datagram.
  if (const auto* welcome = std::get_if<netplay::Welcome>(&message)) window_ = welcome->limits.window;
  const auto* part = std::get_if<netplay::SnapshotPart>(&message);
  if (part != nullptr && part->sequence > acknowledged_ + window_)
    Fail(absl::StrCat("snapshot ", part->sequence, " was sent with only ", acknowledged_, " acknowledged"));
}

void Stream::Finish(const absl::Status& status) {
  if (writing_ || status_) Fail("a stream was finished twice, or during a write");
  Trace("a stream ends: " + status.ToString());
  status_ = status;
  Send(down_, std::nullopt);
  WakeAll(this);
}

void Stream::Serve(rpc::Dispatcher& dispatcher) {
  const std::shared_ptr<Connection> connection = dispatcher.Connect(*this, /*headers=*/{});
  dispatcher.OpenStream(connection);
  while (!status_) {
    if (Pump(*connection)) continue;
    const Duration reset = told_gone_ ? kForever : std::max(up_.reset, up_.stalled_until);
    WaitOn(this, std::min({reading_ && !told_gone_ ? up_.due() : kForever, reset, Now() + kLongestNap}));
  }
  dispatcher.CloseStream(connection);
}

bool Stream::Pump(Connection& connection) {
  if (!told_gone_ && (IsReset(up_) || server_.cancels_calls())) {
    told_gone_ = true;
    Break();
    connection.End(netplay::EndReason::kGone, absl::CancelledError("the client has gone"));
  } else if (writing_ && (told_gone_ || down_.bytes <= plan_.window_bytes)) {
    writing_ = false;
    connection.OnWritten();
  } else if (reading_ && !told_gone_ && up_.due() <= Now()) {
    reading_ = false;
    Deliver(connection, up_.Take());
  } else {
    return false;
  }
  return true;
}

void Stream::Deliver(Connection& connection, const Packet& packet) {
  if (!packet.bytes) return connection.ReceiveClose();
  absl::StatusOr<netplay::ClientMessage> message = rpc::ReadPlayRequest(*packet.bytes, connection);
  if (!message.ok()) Fail("a client's message was refused: " + message.status().ToString());
  acknowledged_ = std::max(acknowledged_, message->acknowledge);
  connection.Receive(*std::move(message));
}

}  // namespace tactus::chaos
