#include "services/rpc/snapshot_stream.h"

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "grpcpp/impl/proto_utils.h"
#include "services/base/status.h"
#include "services/host/viewer.h"
#include "services/rpc/grpc_status.h"
#include "services/rpc/names.h"
#include "services/rpc/plain_snapshots.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::rpc {
namespace {

constexpr double kMinRate = 0.001;

absl::StatusOr<ViewOptions> ReadViewOptions(const v1::StreamSnapshotsRequest& request) {
  const double rate = request.max_rate();
  if (rate != 0 && !(rate >= kMinRate))
    return absl::InvalidArgumentError("max_rate must be 0, or at least 0.001");
  if (request.max_snapshots() < 0) return absl::InvalidArgumentError("max_snapshots must not be negative");
  if (request.player() < 0) return absl::InvalidArgumentError("player must not be negative");
  ViewOptions options;
  if (request.has_player()) options.player = request.player();
  if (rate != 0)
    options.period = std::chrono::duration_cast<Duration>(std::chrono::duration<double>(1 / rate));
  return options;
}

// Refers to a part without copying it.
grpc::Slice SharedSlice(const std::shared_ptr<const EncodedGhosts>& ghosts, size_t index) {
  using Owner = std::shared_ptr<const EncodedGhosts>;
  const std::string& part = (*ghosts)[index];
  return {const_cast<char*>(part.data()), part.size(), [](void* owner) { delete static_cast<Owner*>(owner); },
          new Owner(ghosts)};
}

std::deque<grpc::ByteBuffer> ToMessages(const Snapshot& snapshot) {
  std::deque<grpc::ByteBuffer> messages;
  for (const std::string& head : EncodePlainHeads(snapshot)) {
    std::vector<grpc::Slice> slices = {grpc::Slice(head)};
    if (messages.size() < snapshot.ghosts->size())
      slices.push_back(SharedSlice(snapshot.ghosts, messages.size()));
    messages.emplace_back(slices.data(), slices.size());
  }
  return messages;
}

// At most one write is in flight, and Finish is called once, when none is. Both are called outside the
// lock, by the one thread that set `busy_`.
class SnapshotStream final : public grpc::ServerWriteReactor<grpc::ByteBuffer>, public Viewer {
 public:
  explicit SnapshotStream(Dispatcher& dispatcher) : dispatcher_(dispatcher) {}

  static void Start(const std::shared_ptr<SnapshotStream>& stream, const grpc::ByteBuffer& request) {
    stream->self_ = stream;
    if (const absl::Status status = stream->Watch(request); !status.ok()) stream->End(status);
  }

  void Send(Snapshot snapshot) override {
    std::deque<grpc::ByteBuffer> messages = ToMessages(snapshot);
    std::unique_lock lock(mutex_);
    if (ending_) return;
    unsent_ = std::move(messages);
    Proceed(lock);
  }

  void End(const absl::Status& reason) override {
    std::unique_lock lock(mutex_);
    if (!ending_) ending_ = reason;
    Proceed(lock);
  }

  void OnWriteDone(bool ok) override {
    std::unique_lock lock(mutex_);
    busy_ = false;
    unsent_.pop_front();
    if (!ok && !ending_) ending_ = absl::CancelledError("the client has gone");
    if (!ending_ && unsent_.empty() && ++snapshots_sent_ == max_snapshots_) ending_ = absl::OkStatus();
    if (ending_ || !unsent_.empty()) return Proceed(lock);
    lock.unlock();
    world_->SetReady(*this);
  }

  void OnCancel() override { End(absl::CancelledError("the call was cancelled")); }

  void OnDone() override {
    // Declared first, because it can be the last reference.
    const std::shared_ptr<SnapshotStream> self = std::move(self_);
    std::unique_lock lock(mutex_);
    const absl::StatusCode code = ending_->code();
    lock.unlock();
    if (world_ != nullptr) world_->Unwatch(*this);
    if (counted_) dispatcher_.CloseStream();
    dispatcher_.metrics().RecordRpc("StreamSnapshots", code);
  }

 private:
  absl::Status Watch(grpc::ByteBuffer bytes) {
    v1::StreamSnapshotsRequest request;
    if (!grpc::SerializationTraits<v1::StreamSnapshotsRequest>::Deserialize(&bytes, &request).ok()) {
      return absl::InvalidArgumentError("the request is not a StreamSnapshotsRequest");
    }
    ASSIGN_OR_RETURN(const std::string id, ParseWorldName(request.name()));
    ASSIGN_OR_RETURN(const ViewOptions options, ReadViewOptions(request));
    ASSIGN_OR_RETURN(world_, dispatcher_.host().Find(id));
    RETURN_IF_ERROR(dispatcher_.OpenStream());
    counted_ = true;
    max_snapshots_ = request.max_snapshots();
    return world_->Post([self = self_, options](WorldRunner& runner) {
      runner.Watch(self, options);
      // If the call ended while this waited, OnDone found nothing to remove.
      if (self->IsEnding()) self->world_->Unwatch(*self);
    });
  }

  bool IsEnding() {
    const std::lock_guard lock(mutex_);
    return ending_.has_value();
  }

  void Proceed(std::unique_lock<std::mutex>& lock) {
    if (std::exchange(busy_, true)) return;
    if (ending_) {
      const grpc::Status status = ToGrpc(*ending_);
      unsent_.clear();
      lock.unlock();
      Finish(status);
      return;
    }
    const grpc::ByteBuffer* message = &unsent_.front();
    dispatcher_.metrics().RecordSnapshotBytes(message->Length());
    lock.unlock();
    StartWrite(message);
  }

  Dispatcher& dispatcher_;
  // These four are set before any other thread can see the stream.
  std::shared_ptr<SnapshotStream> self_;
  std::shared_ptr<HostedWorld> world_;
  bool counted_ = false;
  int64_t max_snapshots_ = 0;

  std::mutex mutex_;
  // The rest of one snapshot. The first is being written.
  std::deque<grpc::ByteBuffer> unsent_;
  // A write is in flight, or Finish was called.
  bool busy_ = false;
  std::optional<absl::Status> ending_;
  int64_t snapshots_sent_ = 0;
};

}  // namespace

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartSnapshotStream(Dispatcher& dispatcher,
                                                                const grpc::ByteBuffer& request) {
  const auto stream = std::make_shared<SnapshotStream>(dispatcher);
  SnapshotStream::Start(stream, request);
  return stream.get();
}

}  // namespace tactus::rpc
