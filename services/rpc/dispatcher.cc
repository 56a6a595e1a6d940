#include "services/rpc/dispatcher.h"

#include <chrono>
#include <map>
#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "services/base/status.h"
#include "services/past/past_cache.h"
#include "services/rpc/fingerprint.h"
#include "services/rpc/message_memory.h"
#include "services/rpc/permissions.h"
#include "services/rpc/redaction.h"

namespace tactus::rpc {
namespace {

constexpr int kBackgroundThreads = 32;
constexpr size_t kMaxRequestIdBytes = 64;

// Null for a method that changes nothing.
const google::protobuf::FieldDescriptor* RequestIdField(const google::protobuf::Message& request) {
  return request.GetDescriptor()->FindFieldByName("request_id");
}

// Empty if the request has none.
std::string RequestIdOf(const google::protobuf::Message& request) {
  const google::protobuf::FieldDescriptor* field = RequestIdField(request);
  return field == nullptr ? "" : request.GetReflection()->GetString(request, field);
}

absl::Status ReadBack(const std::string& first_answer, google::protobuf::Message& response) {
  return response.ParseFromString(first_answer) ? absl::OkStatus()
                                                : absl::InternalError("the first answer cannot be read back");
}

// What a retry gets, if the receipt is of a call that succeeded.
std::optional<absl::Status> AnswerFrom(const Receipt& receipt, google::protobuf::Message& response) {
  if (receipt.response) return ReadBack(*receipt.response, response);
  if (!receipt.response_dropped) return std::nullopt;
  return absl::AlreadyExistsError(
      "the call with this request_id has already succeeded, and was not run again; its answer is no longer "
      "kept");
}

using netplay::EndReason;

class RedactingTransport final : public Transport {
 public:
  explicit RedactingTransport(Transport& transport) : transport_(transport) {}

  void Read() override { transport_.Read(); }
  void Write(netplay::ServerMessage message) override { transport_.Write(std::move(message)); }
  void Abort() override { transport_.Abort(); }
  void Finish(const absl::Status& status) override { transport_.Finish(Redacted(status)); }

 private:
  Transport& transport_;
};

EndReason ReasonOf(const absl::Status& refusal) {
  return absl::IsUnauthenticated(refusal) || absl::IsPermissionDenied(refusal) ? EndReason::kDenied
                                                                               : EndReason::kRefused;
}

}  // namespace

Dispatcher::Dispatcher(Host& host, Metrics& metrics, const Gate& gate)
    : host_(host),
      metrics_(metrics),
      gate_(gate),
      past_(std::make_shared<PastCache>(host.context().clock, host.context().encoders, host.memory())),
      background_(kBackgroundThreads, host.limits().max_queued_calls) {
  if (!gate.requires_tokens()) return;
  rechecker_.emplace(gate.recheck_interval(), [this] {
    EndStreams(netplay::EndReason::kDenied, [this](const Caller& caller) { return gate_.Recheck(caller); });
    allowances_.Prune(std::chrono::steady_clock::now());
  });
}

absl::StatusOr<Caller> Dispatcher::Admit(std::string_view method, const AccessHeaders& headers) {
  ASSIGN_OR_RETURN(Caller caller, gate_.Authenticate(headers));
  RETURN_IF_ERROR(CheckMethod(caller, method));
  RETURN_IF_ERROR(allowances_.TakeCall(caller, std::chrono::steady_clock::now()));
  return caller;
}

void Dispatcher::Serve(IncomingCall incoming) {
  const absl::StatusOr<Caller> caller =
      incoming.admitted ? gate_.Authenticate(incoming.headers) : Admit(incoming.method, incoming.headers);
  if (incoming.memory == nullptr) incoming.memory = NewShare();
  const auto shared =
      std::make_shared<const AdmittedCall>(AdmittedCall{std::move(incoming), caller.value_or(Caller())});
  absl::Status allowed =
      caller.ok() ? CheckRequest(*caller, shared->method, shared->request) : caller.status();
  if (allowed.ok()) allowed = MakeRoomToHandle(shared->request, *shared->memory);
  if (!allowed.ok()) return Reply(*shared, allowed);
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

void Dispatcher::Run(const AdmittedCall& incoming, std::optional<Receipt> receipt, Finish finish) {
  const Call call{host_,
                  background_,
                  incoming.cancelled,
                  incoming.response,
                  std::move(receipt),
                  std::move(finish),
                  &incoming.caller,
                  past_.get()};
  if (const absl::Status status = incoming.handle(call); !status.ok()) call.Finish(status);
}

void Dispatcher::RunOnce(const std::shared_ptr<const AdmittedCall>& incoming, std::string_view request_id) {
  // Each caller has ids of its own, so none can get another's answer or take its id.
  const std::string& owner = incoming->caller.identity;
  const Receipt blank{absl::StrCat(owner, owner.empty() ? "" : "\n", incoming->method, "/", request_id),
                      Fingerprint(incoming->request)};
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

void Dispatcher::RunUnlessDone(const std::shared_ptr<const AdmittedCall>& incoming, const Receipt& blank,
                               const Finish& finish) {
  host_.FindReceipt(blank.key, [=, this](const absl::StatusOr<std::optional<Receipt>>& found) {
    if (!found.ok()) return finish(found.status());
    const Receipt receipt = found->value_or(blank);
    if (receipt.fingerprint != blank.fingerprint) return finish(RequestIdIsTaken());
    if (const auto answer = AnswerFrom(receipt, incoming->response)) return finish(*answer);
    if (!found->has_value()) {
      const absl::Status room = host_.receipts().ReserveId(incoming->caller.is_admin());
      if (!room.ok()) return finish(room);
    }
    Run(*incoming, receipt, [=, this](const absl::Status& status) {
      if (!absl::IsAlreadyExists(status) && !absl::IsNotFound(status)) return finish(status);
      // The cause can be an earlier try, which another server has done since the look above.
      host_.FindReceipt(blank.key, [=](const absl::StatusOr<std::optional<Receipt>>& again) {
        if (!again.ok()) return finish(again.status());
        const Receipt first = again->value_or(blank);
        finish(first.fingerprint == blank.fingerprint ? AnswerFrom(first, incoming->response).value_or(status)
                                                      : status);
      });
    });
  });
}

void Dispatcher::Reply(const AdmittedCall& incoming, absl::Status status) {
  const bool is_change = RequestIdField(incoming.request) != nullptr;
  if (status.ok()) status = MakeRoomToAnswer(incoming.response, /*must_answer=*/is_change, *incoming.memory);
  if (absl::IsInternal(status) || absl::IsDataLoss(status)) LOG(ERROR) << incoming.method << ": " << status;
  metrics_.RecordRpc(incoming.method, status.code());
  if (!incoming.caller.is_admin()) {
    Redact(incoming.response);
    incoming.reply(Redacted(status));
  } else if (status.ok() && is_change) {
    // So that no crash loses the admin log's entry of a change that was acknowledged.
    host_.log().WhenStored([reply = incoming.reply] { reply(absl::OkStatus()); });
  } else {
    incoming.reply(status);
  }
}

void Dispatcher::Stop() {
  host_.PrepareToShutDown();
  background_.Stop();
  std::unique_lock lock(streams_mutex_);
  stopped_ = true;
  lock.unlock();
  // As if they had broken, so that their seats are held, and are in the last checkpoint.
  EndStreams(netplay::EndReason::kGone, [](const Caller&) { return ShuttingDown(); });
}

std::shared_ptr<Connection> Dispatcher::Connect(Transport& transport, const AccessHeaders& headers,
                                                std::optional<netplay::Watch> watch) {
  absl::StatusOr<Caller> caller = Admit(watch ? "StreamSnapshots" : "Play", headers);
  if (caller.ok() && watch) {
    if (absl::Status fits = FitHello(*caller, watch->hello); !fits.ok()) caller = std::move(fits);
  }
  const auto redacting =
      caller.ok() && caller->is_admin() ? nullptr : std::make_shared<RedactingTransport>(transport);
  std::shared_ptr<Connection> stream = host_.Connect(redacting == nullptr ? transport : *redacting, watch);
  stream->SetCarrier(transport.carrier());
  // This also keeps the transport for as long as the stream lasts.
  stream->SetHelloCheck([caller, redacting](netplay::Hello& hello) {
    return caller.ok() ? FitHello(*caller, hello) : caller.status();
  });
  const std::lock_guard lock(streams_mutex_);
  unopened_.emplace(stream, std::move(caller));
  return stream;
}

void Dispatcher::OpenStream(const std::shared_ptr<Connection>& stream) {
  const absl::Status added = AddStream(stream);
  if (!added.ok()) return stream->End(ReasonOf(added), added);
  stream->Start();
}

absl::Status Dispatcher::AddStream(const std::shared_ptr<Connection>& stream) {
  const std::lock_guard lock(streams_mutex_);
  auto connected = unopened_.extract(stream);
  if (connected.empty()) return absl::PermissionDeniedError("the stream is not from Dispatcher::Connect");
  ASSIGN_OR_RETURN(Caller caller, std::move(connected.mapped()));
  if (stopped_) return ShuttingDown();
  if (const int64_t limit = host_.limits().max_streams; std::ssize(streams_) >= limit) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the server has reached its limit of ", limit, " streams"));
  }
  RETURN_IF_ERROR(allowances_.TakeStream(caller));
  streams_.emplace(stream, OpenedStream{std::move(caller), opened_++});
  metrics_.streams.Increment(1);
  return absl::OkStatus();
}

void Dispatcher::CloseStream(const std::shared_ptr<Connection>& stream) {
  const std::lock_guard lock(streams_mutex_);
  unopened_.erase(stream);
  const auto open = streams_.extract(stream);
  if (open.empty()) return;
  allowances_.ReturnStream(open.mapped().caller);
  metrics_.streams.Increment(-1);
}

void Dispatcher::EndStreams(EndReason reason, absl::FunctionRef<absl::Status(const Caller&)> check) {
  std::map<uint64_t, std::pair<std::shared_ptr<Connection>, absl::Status>> ending;
  {
    const std::lock_guard lock(streams_mutex_);
    for (const auto& [stream, opened] : streams_) {
      if (absl::Status status = check(opened.caller); !status.ok())
        ending[opened.number] = {stream, std::move(status)};
    }
  }
  for (const auto& [number, end] : ending) end.first->End(reason, end.second);
}

}  // namespace tactus::rpc
