#include "clients/cpp/client.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "clients/cpp/play_stream.h"
#include "services/base/status.h"
#include "sim/netplay/client/ghost_session.h"

namespace tactus {
namespace {

using internal::PlayStream;
using std::chrono::milliseconds;

class StreamClient final : public Client {
 public:
  StreamClient(const std::string& address, ClientOptions options)
      : session_(std::move(options)), stream_(PlayStream::Open(address)) {}

  absl::Status AwaitFirstState(milliseconds timeout) {
    const TimeSpan deadline = stream_->Now() + TimeSpan::Milliseconds(timeout.count());
    while (true) {
      RETURN_IF_ERROR(ReceiveAll());
      Flush();
      if (session_.snapshot()) break;
      const TimeSpan left = deadline - stream_->Now();
      if (left <= TimeSpan())
        return absl::DeadlineExceededError(absl::StrCat("no state came within ", timeout.count(), " ms"));
      Wait(milliseconds((left.ToSeconds() * 1000).CeilToInt()));
    }
    RETURN_IF_ERROR(Update());
    session_.KeepNews();
    return absl::OkStatus();
  }

  absl::Status Update() override {
    if (!status_.ok()) {
      session_.DropNews();
      return status_;
    }
    status_ = ReceiveAll();
    status_.Update(ToAbsl(session_.Update(stream_->Now())));
    if (session_.snapshot()) snapshot_ = session_.snapshot();
    if (!status_.ok()) stream_->Cancel();
    Flush();
    return status_;
  }

  void Wait(milliseconds timeout) override { stream_->Wait(timeout); }

  absl::Status Close() override {
    if (!status_.ok()) return absl::OkStatus();
    Flush();
    status_ = absl::CancelledError("the client was closed");
    return stream_->Close(std::chrono::seconds(1));
  }

  std::optional<WorldView> world() const override {
    if (session_.world() == nullptr) return std::nullopt;
    return WorldView(session_.world()->state());
  }
  const GhostSnapshot& snapshot() const override { return *snapshot_; }
  Timelines timelines() const override { return session_.timelines(); }
  std::span<const netplay::Event> events() const override { return session_.events(); }
  std::span<const GhostAppearance> appearances() const override { return session_.appearances(); }
  ClientStats stats() const override {
    return {session_.stats(), stream_->bytes_received(), stream_->bytes_sent()};
  }

  void SetView(const View& view) override {
    session_.SetView(view);
    Flush();
  }

 private:
  absl::Status SendInputValue(const RecordValue& input) override {
    RETURN_IF_ERROR(status_);
    RETURN_IF_ERROR(ToAbsl(session_.SetInput(input)));
    Flush();
    return absl::OkStatus();
  }

  absl::Status ReceiveAll() {
    PlayStream::Received received = stream_->Take();
    for (PlayStream::Arrival& arrival : received.arrivals)
      RETURN_IF_ERROR(ToAbsl(session_.Receive(std::move(arrival.message), arrival.time)));
    if (!received.end) return absl::OkStatus();
    return received.end->ok() ? absl::UnavailableError("the server ended the stream") : *received.end;
  }

  void Flush() {
    if (stream_->CanSend()) stream_->Send(session_.TakeOutgoing(stream_->Now()));
  }

  netplay::GhostSession session_;
  std::unique_ptr<PlayStream> stream_;
  // The session has none between a restore's Welcome and its first snapshot.
  std::shared_ptr<const GhostSnapshot> snapshot_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Client>> Client::Connect(const std::string& address, ClientOptions options,
                                                        milliseconds timeout) {
  auto client = std::make_unique<StreamClient>(address, std::move(options));
  RETURN_IF_ERROR(client->AwaitFirstState(timeout));
  return client;
}

}  // namespace tactus
