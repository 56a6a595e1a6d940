#include "tests/netplay/virtual_stream.h"

#include <utility>
#include <variant>

namespace tactus::testing {

class Pipe::End final : public internal::PlayStream {
 public:
  explicit End(std::shared_ptr<Pipe> pipe) : pipe_(std::move(pipe)) {}
  ~End() override { End::Cancel(); }

  Received Take() override {
    if (pipe_->broken_) return {.end = absl::UnavailableError("the connection broke")};
    return {std::exchange(pipe_->down_, {}), pipe_->stalled_ ? std::nullopt : pipe_->status_,
            std::exchange(pipe_->datagrams_, {})};
  }
  void Wait(std::chrono::milliseconds /*timeout*/) override {}
  bool CanSend() const override { return !pipe_->closed_; }
  void Send(std::vector<netplay::ClientMessage> batch) override {
    for (netplay::ClientMessage& message : batch) pipe_->up_.push_back(std::move(message));
  }
  absl::Status Close(std::chrono::milliseconds /*timeout*/) override {
    pipe_->closed_ = pipe_->deaf_ = true;
    return absl::OkStatus();
  }
  void Cancel() override {
    if (!pipe_->closed_ && !pipe_->stalled_) pipe_->Break();
  }
  void SendDatagram(const netplay::DatagramTarget& /*target*/, std::string_view packet) override {
    if (!pipe_->stalled_ && !pipe_->broken_) pipe_->udp_->SendUp(pipe_->socket_, packet);
  }
  uint64_t bytes_received() const override { return pipe_->bytes_down_; }
  uint64_t bytes_sent() const override { return 0; }

 private:
  std::shared_ptr<Pipe> pipe_;
};

void Pipe::Open(std::shared_ptr<Connection> connection, VirtualUdp& udp, std::shared_ptr<UdpPath> path) {
  const auto receive = [weak = weak_from_this()](std::string packet) {
    const std::shared_ptr<Pipe> pipe = weak.lock();
    if (pipe == nullptr || pipe->stalled_ || pipe->deaf_) return;
    pipe->bytes_down_ += packet.size();
    pipe->datagrams_.push_back({std::move(packet), pipe->now_()});
  };
  udp_ = &udp;
  socket_ = udp.Connect({std::move(path), receive});
  connection_ = std::move(connection);
  connection_->Start();
}

std::unique_ptr<internal::PlayStream> Pipe::ClientEnd() { return std::make_unique<End>(shared_from_this()); }

void Pipe::Break() { broken_ = true; }

void Pipe::Finish(const absl::Status& status) { status_ = status; }

bool Pipe::Pump() {
  if (finished()) return false;
  if (broken_ && !std::exchange(told_broken_, true)) {
    connection_->End(netplay::EndReason::kGone, absl::CancelledError("the client has gone"));
    return true;
  }
  if (stalled_ && !broken_) return false;
  if (writing_ && (broken_ || deaf_ || down_.size() < internal::PlayStream::kMaxWaitingMessages)) {
    netplay::ServerMessage message = *std::exchange(writing_, std::nullopt);
    if (const auto* frames = std::get_if<netplay::Frames>(&message)) bytes_down_ += frames->data.size();
    if (const auto* part = std::get_if<netplay::StatePart>(&message)) bytes_down_ += part->image.size();
    if (!broken_ && !deaf_) DeliverDown(std::move(message));
    connection_->OnWritten();
    return true;
  }
  if (broken_ || !reading_ || (up_.empty() && !closed_)) return false;
  reading_ = false;
  if (up_.empty()) {
    connection_->ReceiveClose();
    return true;
  }
  netplay::ClientMessage message = std::move(up_.front());
  up_.pop_front();
  DeliverUp(std::move(message));
  return true;
}

void Pipe::DeliverDown(netplay::ServerMessage message) {
  auto arriving = meddler_ == nullptr ? std::move(message) : meddler_->OnResponse(std::move(message));
  if (arriving) down_.push_back({*std::move(arriving), now_()});
}

void Pipe::DeliverUp(netplay::ClientMessage message) {
  auto arriving = meddler_ == nullptr ? std::move(message) : meddler_->OnRequest(message, *connection_);
  if (!arriving.ok()) return connection_->End(netplay::EndReason::kBadMessage, arriving.status());
  connection_->Receive(*std::move(arriving));
}

}  // namespace tactus::testing
