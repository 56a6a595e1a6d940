#include "services/rpc/play_streams.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "grpcpp/impl/proto_utils.h"
#include "grpcpp/server_builder.h"
#include "services/base/status.h"
#include "services/host/connection.h"
#include "services/rpc/completion_loop.h"
#include "services/rpc/grpc_conversions.h"
#include "services/rpc/play_messages.h"
#include "tactus/v1/play_service.grpc.pb.h"

namespace tactus::rpc {
namespace {

using netplay::EndReason;
// Raw, so that viewers can share bytes that were serialised once.
using RawPlayService = v1::PlayService::WithRawMethod_Play<
    v1::PlayService::WithRawMethod_StreamSnapshots<v1::PlayService::Service>>;

// A loop does little but parse what clients send.
constexpr unsigned kCoresPerLoop = 4;

grpc::ByteBuffer ToByteBuffer(OutgoingBytes bytes) {
  using Owner = std::shared_ptr<const std::string>;
  std::array<grpc::Slice, 2> slices = {grpc::Slice(bytes.own)};
  if (bytes.shared == nullptr) return {slices.data(), 1};
  const std::string& shared = *bytes.shared;
  slices[1] = grpc::Slice(
      const_cast<char*>(shared.data()), shared.size(), [](void* owner) { delete static_cast<Owner*>(owner); },
      new Owner(std::move(bytes.shared)));
  return {slices.data(), slices.size()};
}

template <class Request>
absl::StatusOr<Request> Parse(grpc::ByteBuffer& bytes) {
  Request request;
  if (grpc::SerializationTraits<Request>::Deserialize(&bytes, &request).ok()) return request;
  return absl::InvalidArgumentError(absl::StrCat("the message is not a ", Request::descriptor()->name()));
}

class Listener final : public PlayStreams {
 public:
  Listener(Dispatcher& dispatcher, grpc::ServerBuilder& builder) : dispatcher_(dispatcher) {
    builder.RegisterService(&service_);
    while (loops_.size() < std::max(std::thread::hardware_concurrency() / kCoresPerLoop, 1u))
      loops_.emplace_back(builder.AddCompletionQueue());
  }

  void Start() override;
  void Join() override {
    std::unique_lock lock(mutex_);
    emptied_.wait(lock, [this] { return streams_ == 0; });
  }

  Dispatcher& dispatcher() const { return dispatcher_; }
  RawPlayService& service() { return service_; }
  void AddStreams(int change) {
    const std::lock_guard lock(mutex_);
    streams_ += change;
    if (streams_ == 0) emptied_.notify_all();
  }

 private:
  Dispatcher& dispatcher_;
  RawPlayService service_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  // Those that wait for a call count too.
  int streams_ = 0;
  std::deque<CompletionLoop> loops_;
};

// The writing side, and the life of the call. It frees itself once no operation is pending. Any thread that
// writes on its loop can run its handlers.
template <class Self, class Responder>
class Stream : public Transport {
 public:
  Stream(Listener& listener, CompletionLoop& loop) : listener_(listener), loop_(loop) {}

  // Makes one that waits for the next call.
  static void Await(Listener& listener, CompletionLoop& loop) {
    listener.AddStreams(1);
    Self* const stream = new Self(listener, loop);
    stream->context_.AsyncNotifyWhenDone(stream->Expect(stream->on_ended_));
    stream->Request(listener.service(), loop.queue(), stream->Expect(stream->on_accepted_));
  }

  void Abort() final { context_.TryCancel(); }
  void Finish(const absl::Status& status) final {
    listener_.dispatcher().metrics().RecordRpc(Self::kMethod, status.code());
    responder_.Finish(ToGrpc(status), &on_finished_);
  }

 protected:
  using Handler = CompletionLoop::Handler;

  template <class Fn>
  Handler MakeHandler(Fn handle) {
    return [this, handle](bool ok) {
      handle(ok);
      if (--pending_ == 0) Destroy();
    };
  }
  // The tag for an operation that is about to start.
  void* Expect(Handler& handler) { return ++pending_, &handler; }

  void Open(const std::optional<netplay::Watch>& watch) {
    connection_ = listener_.dispatcher().Connect(*this, AccessHeadersOf(context_), watch);
    listener_.dispatcher().OpenStream(connection_);
  }
  void Send(OutgoingBytes bytes, bool is_snapshot) {
    const grpc::ByteBuffer buffer = ToByteBuffer(std::move(bytes));
    connection_->RecordSent(buffer.Length(), is_snapshot);
    loop_.StartAndHandle([&] { responder_.Write(buffer, Expect(on_written_)); });
  }
  void OnGone() { connection_->End(EndReason::kGone, absl::CancelledError("the client has gone")); }

  grpc::ServerContext context_;
  Responder responder_{&context_};
  // Null for a request that was refused at once.
  std::shared_ptr<Connection> connection_;

 private:
  void OnAccepted(bool ok) {
    // The server has shut down. A call that never began neither finishes nor reports its end.
    if (!ok) return static_cast<void>(pending_ -= 2);
    Await(listener_, loop_);
    static_cast<Self*>(this)->Begin();
    OnBegunOrEnded();
  }
  // The two can come in either order.
  void OnBegunOrEnded() {
    if (begun_or_ended_.exchange(true) && connection_ != nullptr && context_.IsCancelled()) OnGone();
  }
  void OnWritten(bool ok) {
    if (!ok) OnGone();
    connection_->OnWritten();
  }
  void Destroy() {
    Listener& listener = listener_;
    listener.dispatcher().CloseStream(connection_);
    delete this;
    listener.AddStreams(-1);
  }

  Listener& listener_;
  CompletionLoop& loop_;
  // Finish counts from the start.
  std::atomic<int> pending_ = 1;
  std::atomic<bool> begun_or_ended_ = false;
  Handler on_accepted_ = MakeHandler([this](bool ok) { OnAccepted(ok); });
  Handler on_written_ = MakeHandler([this](bool ok) { OnWritten(ok); });
  Handler on_finished_ = MakeHandler([](bool) {});
  // The call was cancelled, or its status has gone out.
  Handler on_ended_ = MakeHandler([this](bool) { OnBegunOrEnded(); });
};

class SnapshotStream final : public Stream<SnapshotStream, grpc::ServerAsyncWriter<grpc::ByteBuffer>> {
 public:
  static constexpr std::string_view kMethod = "StreamSnapshots";

  using Stream::Stream;

  void Request(RawPlayService& service, grpc::ServerCompletionQueue* queue, void* tag) {
    service.RequestStreamSnapshots(&context_, &request_, &responder_, queue, queue, tag);
  }
  void Begin() {
    if (const absl::Status status = Watch(); !status.ok()) Finish(status);
  }

  void Read() override { connection_->ReceiveClose(); }
  void Write(netplay::ServerMessage message) override {
    auto& part = std::get<netplay::SnapshotPart>(message);
    Send({std::move(part.plain_head), std::move(part.plain)}, /*is_snapshot=*/true);
  }

 private:
  absl::Status Watch() {
    ASSIGN_OR_RETURN(const auto request, Parse<v1::StreamSnapshotsRequest>(request_));
    ASSIGN_OR_RETURN(const netplay::Watch watch, ReadWatch(request));
    Open(watch);
    return absl::OkStatus();
  }

  grpc::ByteBuffer request_;
};

class PlayStream final
    : public Stream<PlayStream, grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>> {
 public:
  static constexpr std::string_view kMethod = "Play";

  using Stream::Stream;

  void Request(RawPlayService& service, grpc::ServerCompletionQueue* queue, void* tag) {
    service.RequestPlay(&context_, &responder_, queue, queue, tag);
  }
  void Begin() { Open(std::nullopt); }

  void Read() override { responder_.Read(&read_, Expect(on_read_)); }
  void Write(netplay::ServerMessage message) override {
    const bool is_snapshot = std::holds_alternative<netplay::SnapshotPart>(message);
    Send(WritePlayResponse(std::move(message)), is_snapshot);
  }

 private:
  void OnRead(bool ok) {
    if (!ok)
      return grpc_call_failed_before_recv_message(context_.c_call()) != 0 ? OnGone()
                                                                          : connection_->ReceiveClose();
    absl::StatusOr<netplay::ClientMessage> message = Decode();
    if (!message.ok()) return connection_->End(EndReason::kBadMessage, message.status());
    connection_->Receive(*std::move(message));
  }

  absl::StatusOr<netplay::ClientMessage> Decode() {
    if (read_.Length() > kMaxPlayRequestBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("a message can have at most ", kMaxPlayRequestBytes, " bytes, not ", read_.Length()));
    }
    grpc::Slice bytes;
    if (!read_.TrySingleSlice(&bytes).ok() && !read_.DumpToSingleSlice(&bytes).ok())
      return absl::InvalidArgumentError("the message is not a PlayRequest");
    read_.Clear();
    return ReadPlayRequest({reinterpret_cast<const char*>(bytes.begin()), bytes.size()}, *connection_);
  }

  grpc::ByteBuffer read_;
  Handler on_read_ = MakeHandler([this](bool ok) { OnRead(ok); });
};

void Listener::Start() {
  for (CompletionLoop& loop : loops_) {
    SnapshotStream::Await(*this, loop);
    PlayStream::Await(*this, loop);
  }
}

}  // namespace

std::unique_ptr<PlayStreams> PlayStreams::Register(Dispatcher& dispatcher, grpc::ServerBuilder& builder) {
  return std::make_unique<Listener>(dispatcher, builder);
}

}  // namespace tactus::rpc
