#include "services/cli/client.h"

#include <future>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "services/base/status.h"
#include "services/cli/command.h"
#include "services/cli/read_credentials.h"
#include "sim/base/check.h"
#include "sim/netplay/redirect.h"
#include "tactus/v1/play_service.grpc.pb.h"
#include "tactus/v1/save_service.grpc.pb.h"

namespace tactus::cli {
namespace {

using google::protobuf::Message;

// Pings notice a server that vanishes during a call with no deadline.
constexpr int kKeepAliveMilliseconds = 30'000;
// Above gRPC's 4 MiB, for a large schema or an entity with long buffers.
constexpr int kMaxResponseBytes = 256 << 20;

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepAliveMilliseconds);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  arguments.SetMaxReceiveMessageSize(kMaxResponseBytes);
  return arguments;
}

std::string MethodPath(const Message& request, const Message& response) {
  const google::protobuf::ServiceDescriptor& service = *request.GetDescriptor()->file()->service(0);
  for (int index = 0; index < service.method_count(); ++index) {
    const google::protobuf::MethodDescriptor& method = *service.method(index);
    if (method.input_type() == request.GetDescriptor() && method.output_type() == response.GetDescriptor()) {
      return absl::StrCat("/", service.full_name(), "/", method.name());
    }
  }
  TACTUS_CHECK(false, "no method has this request and response");
}

// The server could not parse such a request, and so could not say what is wrong with it.
absl::Status CheckText(const Message& request) {
  const std::unique_ptr<Message> copy(request.New());
  return copy->ParseFromString(request.SerializeAsString()) ? absl::OkStatus()
                                                            : UsageError("an argument is not UTF-8 text");
}

// Small, so that a server's --max-request-bytes can be too.
constexpr size_t kPartBytes = size_t{64} << 10;

}  // namespace

absl::Status Client::Connect() {
  if (route_.channel != nullptr) return absl::OkStatus();
  RETURN_IF_ERROR(HostOf("--server", flags_.server).status());
  if (!credentials_) {
    ASSIGN_OR_RETURN(credentials_, ReadCredentials(flags_));
  }
  ASSIGN_OR_RETURN(route_, internal::OpenRoute(flags_.server, *credentials_, Arguments()));
  const auto deadline = absl::ToChronoTime(absl::Now() + kConnectTimeout);
  while (true) {
    const grpc_connectivity_state state = route_.channel->GetState(/*try_to_connect=*/true);
    connected_ = state == GRPC_CHANNEL_READY;
    // After a failure the call ends at once, and only it is told the reason.
    if (connected_ || state == GRPC_CHANNEL_TRANSIENT_FAILURE) return absl::OkStatus();
    if (!route_.channel->WaitForStateChange(state, deadline)) {
      return Explain(
          {grpc::UNAVAILABLE, absl::StrCat("no answer in ", absl::FormatDuration(kConnectTimeout))});
    }
  }
}

absl::Status Client::FollowRedirects(absl::FunctionRef<absl::Status(grpc::ClientContext&)> call) {
  for (int redirects = 0;; ++redirects) {
    RETURN_IF_ERROR(Connect());
    grpc::ClientContext context;
    route_.Authorize(context);
    absl::Status status = call(context);
    const std::optional<std::string> elsewhere = netplay::RedirectOf(FromAbsl(status));
    if (!elsewhere || redirects == netplay::kMaxRedirects) return status;
    RETURN_IF_ERROR(internal::CheckRedirect(flags_.server, *elsewhere));
    flags_.server = *elsewhere;
    route_ = {};
    connected_ = false;
  }
}

absl::Status Client::CallInto(const Message& request, Message& response, absl::Duration timeout) {
  RETURN_IF_ERROR(CheckText(request));
  return FollowRedirects([&](grpc::ClientContext& context) {
    context.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
    const auto done = std::make_shared<std::promise<grpc::Status>>();
    std::future<grpc::Status> status = done->get_future();
    grpc::TemplatedGenericStub<Message, Message> stub(route_.channel);
    stub.UnaryCall(&context, MethodPath(request, response), {}, &request, &response,
                   [done](grpc::Status result) { done->set_value(std::move(result)); });
    return Explain(status.get());
  });
}

template <class Part, class Stub, class Method>
absl::Status Client::ReadStream(Method Stub::* method, const auto& request, auto receive) {
  return FollowRedirects([&](grpc::ClientContext& context) {
    Stub stub(route_.channel);
    const auto stream = (stub.*method)(&context, request);
    absl::Status status;
    while (status.ok()) {
      // An arena makes and frees a part's many small messages at once.
      google::protobuf::Arena arena;
      auto* part = google::protobuf::Arena::Create<Part>(&arena);
      if (!stream->Read(part)) break;
      status = receive(*part);
    }
    if (!status.ok()) context.TryCancel();
    status.Update(Explain(stream->Finish()));
    return status;
  });
}

absl::Status Client::StreamSnapshots(const v1::StreamSnapshotsRequest& request,
                                     absl::FunctionRef<absl::Status(v1::Snapshot&)> receive) {
  RETURN_IF_ERROR(CheckText(request));
  return ReadStream<v1::Snapshot>(&v1::PlayService::Stub::StreamSnapshots, request, receive);
}

absl::Status Client::Explain(const grpc::Status& status) const {
  const auto code = static_cast<absl::StatusCode>(status.error_code());
  if (code == absl::StatusCode::kUnauthenticated && route_.token.empty())
    return {code, "the server needs a token: set TACTUS_TOKEN, or give --token-file"};
  if (connected_ || code != absl::StatusCode::kUnavailable) return {code, status.error_message()};
  // Something listens there if it took the connection, and then closed it or failed the handshake.
  const std::string cause = absl::AsciiStrToLower(status.error_message());
  const bool listens = absl::StrContains(cause, "handshake") || absl::StrContains(cause, "socket closed") ||
                       absl::StrContains(cause, "reset by peer") || absl::StrContains(cause, "peer name");
  const std::string_view question = !listens            ? "is `tactus serve` running?"
                                    : credentials_->tls ? "does it serve TLS, and are the --tls flags right?"
                                                        : "does it need --tls?";
  return absl::UnavailableError(absl::StrCat("cannot reach a server at ", flags_.server, "; ", question, " (",
                                             status.error_message(), ")"));
}

absl::Status Client::Export(const v1::ExportSaveRequest& request, ReceivePart receive) {
  return ReadStream<v1::ExportSaveResponse>(&v1::SaveService::Stub::ExportSave, request,
                                            [&](auto& part) { return receive(part.data()); });
}

absl::Status Client::Export(const v1::ExportReplayRequest& request, ReceivePart receive) {
  return ReadStream<v1::ExportReplayResponse>(&v1::SaveService::Stub::ExportReplay, request,
                                              [&](auto& part) { return receive(part.data()); });
}

absl::Status Client::Import(const v1::ImportSaveRequest& first, std::string_view file, v1::World& world) {
  return FollowRedirects([&](grpc::ClientContext& context) {
    v1::SaveService::Stub stub(route_.channel);
    const auto stream = stub.ImportSave(&context, &world);
    bool open = stream->Write(first);
    v1::ImportSaveRequest part;
    for (size_t sent = 0; open && sent < file.size(); sent += kPartBytes) {
      part.set_data(file.substr(sent, kPartBytes));
      open = stream->Write(part);
    }
    stream->WritesDone();
    return Explain(stream->Finish());
  });
}

}  // namespace tactus::cli
