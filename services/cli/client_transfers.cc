// The calls of Client that move a file in parts.
#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "services/cli/client.h"
#include "tactus/v1/save_service.grpc.pb.h"

namespace tactus::cli {
namespace {

// Small, so that a server's --max-request-bytes can be too.
constexpr size_t kPartBytes = size_t{64} << 10;

template <class Response>
grpc::Status ReadParts(grpc::ClientContext& context, grpc::ClientReader<Response>& stream,
                       Client::ReceivePart receive, absl::Status& received) {
  for (Response part; received.ok() && stream.Read(&part);) received = receive(part.data());
  if (!received.ok()) context.TryCancel();
  return stream.Finish();
}

}  // namespace

absl::Status Client::Export(const v1::ExportSaveRequest& request, ReceivePart receive) {
  return FollowRedirects([&](grpc::ClientContext& context) {
    v1::SaveService::Stub stub(route_.channel);
    absl::Status status;
    status.Update(Explain(ReadParts(context, *stub.ExportSave(&context, request), receive, status)));
    return status;
  });
}

absl::Status Client::Export(const v1::ExportReplayRequest& request, ReceivePart receive) {
  return FollowRedirects([&](grpc::ClientContext& context) {
    v1::SaveService::Stub stub(route_.channel);
    absl::Status status;
    status.Update(Explain(ReadParts(context, *stub.ExportReplay(&context, request), receive, status)));
    return status;
  });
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
