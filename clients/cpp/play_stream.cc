#include "clients/cpp/play_stream.h"

#include <grpcpp/generic/generic_stub_callback.h>
#include <grpcpp/grpcpp.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <random>
#include <thread>
#include <utility>

#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "clients/cpp/channel.h"
#include "clients/udp/udp_socket.h"
#include "common/status.h"
#include "common/steady_condition.h"
#include "sim/netplay/wire/play_codec.h"

namespace tactus::internal {
namespace {

constexpr char kPlayMethod[] = "/tactus.v1.PlayService/Play";
constexpr int kWindowBytes = 2 << 20;

// The address in what gRPC says of a peer, such as "ipv6:%5B::1%5D:7420". Empty for a Unix socket.
std::string HostOfPeer(std::string_view peer) {
  if (!absl::ConsumePrefix(&peer, "ipv4:") && !absl::ConsumePrefix(&peer, "ipv6:")) return {};
  return absl::StrReplaceAll(peer.substr(0, peer.rfind(':')), {{"%5B", ""}, {"%5D", ""}, {"%25", "%"}});
}

Result<std::optional<netplay::ServerMessage>> Decode(const grpc::ByteBuffer& buffer) {
  grpc::Slice bytes;
  if (!buffer.TrySingleSlice(&bytes).ok() && !buffer.DumpToSingleSlice(&bytes).ok())
    return DataLoss("a message from the server cannot be read");
  return netplay::DecodeResponse({reinterpret_cast<const char*>(bytes.begin()), bytes.size()});
}

// A hold keeps the call alive while operations can start from outside its reactions. It is released once
// reading has ended, under the same lock that guards those starts. gRPC never runs a reaction inline.
class GrpcPlayStream final : public PlayStream, grpc::ClientBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer> {
 public:
  explicit GrpcPlayStream(const Route& route) : stub_(route.channel) {
    route.Authorize(context_);
    stub_.PrepareBidiStreamingCall(&context_, kPlayMethod, {}, this);
    AddHold();
    StartRead(&response_);
    StartCall();
  }

  ~GrpcPlayStream() override {
    udp_ = nullptr;
    Cancel();
    std::unique_lock lock(mutex_);
    changed_.Wait(lock, [&] { return received_.end.has_value(); });
  }

  Received Take() override {
    const std::lock_guard lock(mutex_);
    waiting_bytes_ = 0;
    ResumeReading();
    return {std::exchange(received_.arrivals, {}), received_.end, std::exchange(received_.datagrams, {})};
  }

  void Wait(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    changed_.WaitFor(lock, timeout, [&] {
      return !received_.arrivals.empty() || !received_.datagrams.empty() || received_.end;
    });
  }

  bool CanSend() const override {
    const std::lock_guard lock(mutex_);
    return writable_ && !closing_ && requests_.empty();
  }

  void Send(std::vector<netplay::ClientMessage> batch) override {
    const std::lock_guard lock(mutex_);
    if (!writable_ || closing_ || batch.empty()) return;
    const bool idle = requests_.empty();
    for (const netplay::ClientMessage& message : batch) {
      std::string bytes;
      netplay::EncodeRequest(message, bytes);
      bytes_sent_ += bytes.size();
      const grpc::Slice slice(bytes);
      requests_.emplace_back(&slice, 1);
    }
    if (idle) StartWrite(&requests_.front());
  }

  absl::Status Close(std::chrono::milliseconds timeout) override {
    std::unique_lock lock(mutex_);
    if (!std::exchange(closing_, true) && writable_ && requests_.empty()) StartWritesDone();
    ResumeReading();
    if (changed_.WaitFor(lock, timeout, [&] { return received_.end.has_value(); })) return *received_.end;
    lock.unlock();
    Cancel();
    return absl::DeadlineExceededError("the server did not answer the close");
  }

  void Cancel() override {
    context_.TryCancel();
    const std::lock_guard lock(mutex_);
    closing_ = true;
    ResumeReading();
  }

  void SendDatagram(const netplay::DatagramTarget& target, std::string_view packet) override {
    if (udp_ == nullptr) {
      const std::string host = target.host.empty() ? HostOfPeer(context_.peer()) : target.host;
      if (host.empty()) return;
      udp_ = OpenUdpSocket(host, static_cast<uint16_t>(target.port),
                           [this](std::string_view came) { OnDatagram(came); });
    }
    bytes_sent_ += packet.size();
    udp_->Send(packet);
  }

  uint64_t bytes_received() const override { return bytes_received_; }
  uint64_t bytes_sent() const override { return bytes_sent_; }

 private:
  void OnDatagram(std::string_view packet) {
    const TimeSpan time = SteadyNow();
    bytes_received_ += packet.size();
    const std::lock_guard lock(mutex_);
    if (received_.datagrams.size() < kMaxWaitingDatagrams)
      received_.datagrams.push_back({std::string(packet), time});
    changed_.NotifyAll();
  }

  void ResumeReading() {
    if (std::exchange(reading_paused_, false)) StartRead(&response_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) {
      std::unique_lock lock(mutex_);
      writable_ = false;
      lock.unlock();
      return RemoveHold();
    }
    const TimeSpan time = SteadyNow();
    const size_t bytes = response_.Length();
    bytes_received_ += bytes;
    Result<std::optional<netplay::ServerMessage>> message = Decode(response_);
    response_.Clear();
    if (!message.ok()) Cancel();
    const std::lock_guard lock(mutex_);
    damage_.Update(ToAbsl(message.status()));
    if (!closing_ && message.ok() && *message) received_.arrivals.push_back({**std::move(message), time});
    waiting_bytes_ += bytes;
    reading_paused_ = !closing_ && (received_.arrivals.size() >= kMaxWaitingMessages ||
                                    (waiting_bytes_ >= kMaxWaitingBytes && !received_.arrivals.empty()));
    if (!reading_paused_) StartRead(&response_);
    changed_.NotifyAll();
  }

  void OnWriteDone(bool ok) override {
    const std::lock_guard lock(mutex_);
    requests_.pop_front();
    writable_ = writable_ && ok;
    if (!writable_) return;
    if (!requests_.empty()) return StartWrite(&requests_.front());
    if (closing_) StartWritesDone();
  }

  void OnDone(const grpc::Status& status) override {
    const std::lock_guard lock(mutex_);
    received_.end.emplace(static_cast<absl::StatusCode>(status.error_code()), status.error_message());
    if (!damage_.ok()) received_.end = damage_;
    changed_.NotifyAll();
  }

  grpc::GenericStubCallback stub_;
  grpc::ClientContext context_;
  grpc::ByteBuffer response_;
  // Null until the first datagram.
  std::unique_ptr<UdpSocket> udp_;
  std::atomic<uint64_t> bytes_received_ = 0;
  std::atomic<uint64_t> bytes_sent_ = 0;

  // Guards the rest.
  mutable std::mutex mutex_;
  SteadyCondition changed_;
  Received received_;
  // Why it cancelled the call, if the server sent what is not a PlayResponse.
  absl::Status damage_;
  size_t waiting_bytes_ = 0;
  bool reading_paused_ = false;
  // The first is being written.
  std::deque<grpc::ByteBuffer> requests_;
  bool writable_ = true;
  bool closing_ = false;
};

// A call that could not be made.
class RefusedStream final : public PlayStream {
 public:
  explicit RefusedStream(absl::Status cause) : cause_(std::move(cause)) {}

  Received Take() override { return {.end = cause_}; }
  void Wait(std::chrono::milliseconds) override {}
  bool CanSend() const override { return false; }
  void Send(std::vector<netplay::ClientMessage>) override {}
  absl::Status Close(std::chrono::milliseconds) override { return cause_; }
  void Cancel() override {}
  uint64_t bytes_received() const override { return 0; }
  uint64_t bytes_sent() const override { return 0; }

 private:
  const absl::Status cause_;
};

class AddressDialer final : public RealDialer {
 public:
  AddressDialer(std::string address, Credentials credentials)
      : address_(std::move(address)), credentials_(std::move(credentials)) {}

  std::unique_ptr<PlayStream> Dial(const std::string& redirect) override {
    const std::string& next = redirect.empty() ? address_ : redirect;
    grpc::ChannelArguments arguments;
    // Or the clients of one process would share a connection, and its limits.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    // gRPC would size its window with a ping for most messages, each of which costs the server a write.
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, kWindowBytes);
    const absl::Status allowed = CheckRedirect(address_, next);
    const absl::StatusOr<Route> route = allowed.ok() ? OpenRoute(next, credentials_, arguments) : allowed;
    if (!route.ok()) return std::make_unique<RefusedStream>(route.status());
    return std::make_unique<GrpcPlayStream>(*route);
  }

 private:
  const std::string address_;
  const Credentials credentials_;
};

}  // namespace

TimeSpan SteadyNow() {
  using Units = std::chrono::duration<int64_t, std::ratio<1, TimeSpan::kUnitsPerSecond>>;
  static const auto kOrigin = std::chrono::steady_clock::now();
  const auto elapsed =
      std::chrono::floor<std::chrono::microseconds>(std::chrono::steady_clock::now() - kOrigin);
  return TimeSpan::FromRaw(std::chrono::floor<Units>(elapsed).count());
}

void RealDialer::Sleep(std::chrono::milliseconds duration) { std::this_thread::sleep_for(duration); }

uint64_t RealDialer::NewSeed() { return std::random_device()(); }

std::unique_ptr<Dialer> GrpcDialer(std::string address, Credentials credentials) {
  return std::make_unique<AddressDialer>(std::move(address), std::move(credentials));
}

}  // namespace tactus::internal
