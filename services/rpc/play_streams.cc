#include "services/rpc/play_streams.h"

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "grpcpp/impl/proto_utils.h"
#include "services/base/status.h"
#include "services/host/connection.h"
#include "services/rpc/grpc_status.h"
#include "services/rpc/play_messages.h"

namespace tactus::rpc {
namespace {

using netplay::EndReason;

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

// The writing side, and the life of the call.
template <class Reactor>
class Stream : public Reactor, public Transport {
 public:
  Stream(Dispatcher& dispatcher, grpc::CallbackServerContext& context, std::string_view method)
      : dispatcher_(dispatcher), context_(context), method_(method) {}

  void Abort() final { context_.TryCancel(); }
  void Finish(const absl::Status& status) final {
    dispatcher_.metrics().RecordRpc(method_, status.code());
    Reactor::Finish(ToGrpc(status));
  }

  void OnWriteDone(bool ok) final {
    written_.Clear();
    if (!ok) OnCancel();
    connection_->OnWritten();
  }
  void OnCancel() final {
    if (connection_ != nullptr)
      connection_->End(EndReason::kGone, absl::CancelledError("the client has gone"));
  }
  void OnDone() final {
    dispatcher_.CloseStream(connection_);
    delete this;
  }

 protected:
  void Open(const std::optional<netplay::Watch>& watch) {
    connection_ = dispatcher_.host().Connect(*this, watch);
    dispatcher_.OpenStream(connection_);
  }
  void Send(OutgoingBytes bytes, bool is_snapshot) {
    written_ = ToByteBuffer(std::move(bytes));
    if (is_snapshot) dispatcher_.metrics().RecordSnapshotBytes(written_.Length());
    this->StartWrite(&written_);
  }
  Connection& connection() const { return *connection_; }
  bool cancelled() const { return context_.IsCancelled(); }

 private:
  Dispatcher& dispatcher_;
  grpc::CallbackServerContext& context_;
  const std::string_view method_;
  // Null for a request that was refused at once.
  std::shared_ptr<Connection> connection_;
  grpc::ByteBuffer written_;
};

class SnapshotStream final : public Stream<grpc::ServerWriteReactor<grpc::ByteBuffer>> {
 public:
  SnapshotStream(Dispatcher& dispatcher, grpc::CallbackServerContext& context, grpc::ByteBuffer request)
      : Stream(dispatcher, context, "StreamSnapshots") {
    if (const absl::Status status = Watch(request); !status.ok()) Finish(status);
  }

  void Read() override { connection().ReceiveClose(); }
  void Write(netplay::ServerMessage message) override {
    auto& part = std::get<netplay::SnapshotPart>(message);
    Send({std::move(part.plain_head), std::move(part.plain)}, /*is_snapshot=*/true);
  }

 private:
  absl::Status Watch(grpc::ByteBuffer& bytes) {
    ASSIGN_OR_RETURN(const auto request, Parse<v1::StreamSnapshotsRequest>(bytes));
    ASSIGN_OR_RETURN(const netplay::Watch watch, ReadWatch(request));
    Open(watch);
    return absl::OkStatus();
  }
};

class PlayStream final : public Stream<grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>> {
 public:
  PlayStream(Dispatcher& dispatcher, grpc::CallbackServerContext& context)
      : Stream(dispatcher, context, "Play") {
    Open(std::nullopt);
  }

  void Read() override { StartRead(&read_); }
  void Write(netplay::ServerMessage message) override {
    const bool is_snapshot = std::holds_alternative<netplay::SnapshotPart>(message);
    Send(WritePlayResponse(std::move(message)), is_snapshot);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return cancelled() ? OnCancel() : connection().ReceiveClose();
    absl::StatusOr<netplay::ClientMessage> message = Decode();
    if (!message.ok()) return connection().End(EndReason::kBadMessage, message.status());
    connection().Receive(*std::move(message));
  }

 private:
  absl::StatusOr<netplay::ClientMessage> Decode() {
    if (read_.Length() > kMaxPlayRequestBytes) {
      return absl::InvalidArgumentError(
          absl::StrCat("a message can have at most ", kMaxPlayRequestBytes, " bytes, not ", read_.Length()));
    }
    ASSIGN_OR_RETURN(const auto request, Parse<v1::PlayRequest>(read_));
    return ReadPlayRequest(request, connection());
  }

  grpc::ByteBuffer read_;
};

}  // namespace

grpc::ServerWriteReactor<grpc::ByteBuffer>* StartSnapshotStream(Dispatcher& dispatcher,
                                                                grpc::CallbackServerContext& context,
                                                                const grpc::ByteBuffer& request) {
  return new SnapshotStream(dispatcher, context, request);
}

grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>* StartPlayStream(
    Dispatcher& dispatcher, grpc::CallbackServerContext& context) {
  return new PlayStream(dispatcher, context);
}

}  // namespace tactus::rpc
