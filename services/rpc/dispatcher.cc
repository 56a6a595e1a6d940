#include "services/rpc/dispatcher.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "services/rpc/fingerprint.h"

namespace tactus::rpc {
namespace {

constexpr int kBackgroundThreads = 4;
constexpr size_t kLedgerBytes = size_t{32} << 20;
constexpr size_t kMaxRequestIdBytes = 64;

// Empty if the request has none.
std::string RequestIdOf(const google::protobuf::Message& request) {
  const google::protobuf::FieldDescriptor* field = request.GetDescriptor()->FindFieldByName("request_id");
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

absl::Status ReadBack(const std::string& first_answer, google::protobuf::Message& response) {
  return response.ParseFromString(first_answer) ? absl::OkStatus()
                                                : absl::InternalError("the first answer cannot be read back");
}

}  // namespace

Dispatcher::Dispatcher(Host& host, Metrics& metrics)
    : host_(host),
      metrics_(metrics),
      ledger_(kLedgerBytes),
      background_(kBackgroundThreads, host.limits().max_queued_calls) {}

void Dispatcher::Serve(IncomingCall incoming) {
  const auto shared = std::make_shared<const IncomingCall>(std::move(incoming));
  const std::string request_id = RequestIdOf(shared->request);
  if (request_id.size() > kMaxRequestIdBytes) {
    Reply(*shared, absl::InvalidArgumentError(
                       absl::StrCat("request_id must be at most ", kMaxRequestIdBytes, " bytes")));
  } else if (request_id.empty()) {
    Run(*shared, std::nullopt, [this, shared](const absl::Status& status) { Reply(*shared, status); });
  } else {
    RunOnce(shared, request_id);
  }
}

void Dispatcher::Run(const IncomingCall& incoming, std::optional<Receipt> receipt, Finish finish) {
  const Call call{
      host_, background_, incoming.cancelled, incoming.response, std::move(receipt), std::move(finish)};
  if (const absl::Status status = incoming.handle(call); !status.ok()) call.Finish(status);
}

void Dispatcher::RunOnce(const std::shared_ptr<const IncomingCall>& incoming, std::string_view request_id) {
  const Receipt blank{absl::StrCat(incoming->method, "/", request_id), Fingerprint(incoming->request)};
  const auto finish = [this, incoming, key = blank.key](const absl::Status& status) {
    ledger_.End(key, status.ok() ? std::optional(incoming->response.SerializeAsString()) : std::nullopt);
    Reply(*incoming, status);
  };
  const auto answer = [this, incoming](const absl::StatusOr<std::string>& response) {
    Reply(*incoming, response.ok() ? ReadBack(*response, incoming->response) : response.status());
  };
  ledger_.Begin(blank.key, blank.fingerprint,
                {[=, this] { RunUnlessDone(incoming, blank, finish); }, answer});
}

void Dispatcher::RunUnlessDone(const std::shared_ptr<const IncomingCall>& incoming, const Receipt& blank,
                               const Finish& finish) {
  host_.FindReceipt(blank.key, [=, this](const absl::StatusOr<std::optional<Receipt>>& found) {
    if (!found.ok()) return finish(found.status());
    const Receipt receipt = found->value_or(blank);
    if (receipt.fingerprint != blank.fingerprint) return finish(RequestIdIsTaken());
    if (receipt.response) return finish(ReadBack(*receipt.response, incoming->response));
    Run(*incoming, receipt, finish);
  });
}

void Dispatcher::Reply(const IncomingCall& incoming, const absl::Status& status) {
  if (absl::IsInternal(status) || absl::IsDataLoss(status)) LOG(ERROR) << incoming.method << ": " << status;
  metrics_.RecordRpc(incoming.method, status.code());
  incoming.reply(status);
}

void Dispatcher::OpenStream(const std::shared_ptr<Connection>& stream) {
  const absl::Status added = AddStream(stream);
  if (!added.ok()) return stream->End(netplay::EndReason::kRefused, added);
  stream->Start();
}

absl::Status Dispatcher::AddStream(const std::shared_ptr<Connection>& stream) {
  const std::lock_guard lock(streams_mutex_);
  if (stopped_) return ShuttingDown();
  if (const int64_t limit = host_.limits().max_streams; std::ssize(streams_) >= limit) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server has reached its limit of ", limit, " streams"));
  }
  streams_.insert(stream);
  metrics_.AddStreams(1);
  return absl::OkStatus();
}

void Dispatcher::CloseStream(const std::shared_ptr<Connection>& stream) {
  const std::lock_guard lock(streams_mutex_);
  if (streams_.erase(stream) != 0) metrics_.AddStreams(-1);
}

void Dispatcher::Stop() {
  background_.Stop();
  std::unique_lock lock(streams_mutex_);
  stopped_ = true;
  const auto streams = streams_;
  lock.unlock();
  // As if they had broken, so that their seats are held, and are in the last checkpoint.
  for (const auto& stream : streams) stream->End(netplay::EndReason::kGone, ShuttingDown());
}

}  // namespace tactus::rpc
