#pragma once

#include <optional>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "clients/cpp/channel.h"
#include "clients/cpp/credentials.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/message.h"
#include "services/base/status.h"
#include "services/cli/connection_flags.h"
#include "tactus/v1/play_service.pb.h"
#include "tactus/v1/save_service.pb.h"

namespace grpc {
class Status;
}  // namespace grpc

namespace tactus::cli {

// Calls a server, or the one that it says has the world. It connects on first use.
class Client {
 public:
  static constexpr absl::Duration kConnectTimeout = absl::Seconds(3);
  static constexpr absl::Duration kCallTimeout = absl::Minutes(2);

  explicit Client(ConnectionFlags flags) : flags_(std::move(flags)) {}
  // Takes the server's HOST:PORT, and credentials that have been read already.
  explicit Client(std::string address, Credentials credentials = {})
      : flags_{.server = std::move(address)}, credentials_(std::move(credentials)) {}

  // Calls the one method of the API that takes this type of request.
  template <class Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request,
                                absl::Duration timeout = kCallTimeout) {
    Response response;
    RETURN_IF_ERROR(CallInto(request, response, timeout));
    return response;
  }

  // Gives `receive` each page of a listing, until there are no more or it returns false.
  template <class Response, class Request>
  absl::Status ForEachPage(Request request, absl::FunctionRef<bool(const Response&)> receive) {
    do {
      // An arena makes and frees a page's many small messages at once.
      google::protobuf::Arena arena;
      Response& page = *google::protobuf::Arena::Create<Response>(&arena);
      RETURN_IF_ERROR(CallInto(request, page, kCallTimeout));
      if (!receive(page)) break;
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // Gives `receive` each message, until the stream ends or it returns an error.
  absl::Status StreamSnapshots(const v1::StreamSnapshotsRequest& request,
                               absl::FunctionRef<absl::Status(v1::Snapshot&)> receive);

  // These move a file in parts, for as long as that takes.
  using ReceivePart = absl::FunctionRef<absl::Status(std::string_view)>;
  absl::Status Export(const v1::ExportSaveRequest& request, ReceivePart receive);
  absl::Status Export(const v1::ExportReplayRequest& request, ReceivePart receive);
  absl::Status Import(const v1::ImportSaveRequest& first, std::string_view file, v1::World& world);

 private:
  absl::Status Connect();
  // Connects and makes a call, and again at each server that the answer points to.
  absl::Status FollowRedirects(absl::FunctionRef<absl::Status(grpc::ClientContext&)> call);
  absl::Status CallInto(const google::protobuf::Message& request, google::protobuf::Message& response,
                        absl::Duration timeout);
  // Calls a method of a stub that streams, and gives `receive` each part until it returns an error.
  template <class Part, class Stub, class Method>
  absl::Status ReadStream(Method Stub::* method, const auto& request, auto receive);
  absl::Status Explain(const grpc::Status& status) const;

  // Its `server` follows redirects.
  ConnectionFlags flags_;
  // Read once, since a token can come through a pipe.
  std::optional<Credentials> credentials_;
  internal::Route route_;
  bool connected_ = false;
};

}  // namespace tactus::cli
