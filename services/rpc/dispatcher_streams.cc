// The half of Dispatcher that serves Play and StreamSnapshots.
#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/rpc/dispatcher.h"
#include "services/rpc/permissions.h"
#include "services/rpc/redaction.h"

namespace tactus::rpc {
namespace {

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

std::shared_ptr<Connection> Dispatcher::Connect(Transport& transport, const AccessHeaders& headers,
                                                std::optional<netplay::Watch> watch) {
  absl::StatusOr<Caller> caller = Admit(watch ? "StreamSnapshots" : "Play", headers);
  if (caller.ok() && watch) {
    if (absl::Status fits = FitHello(*caller, watch->hello); !fits.ok()) caller = std::move(fits);
  }
  const auto redacting =
      caller.ok() && caller->is_admin() ? nullptr : std::make_shared<RedactingTransport>(transport);
  std::shared_ptr<Connection> stream = host_.Connect(redacting == nullptr ? transport : *redacting, watch);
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
  metrics_.AddStreams(1);
  return absl::OkStatus();
}

void Dispatcher::CloseStream(const std::shared_ptr<Connection>& stream) {
  const std::lock_guard lock(streams_mutex_);
  unopened_.erase(stream);
  const auto open = streams_.extract(stream);
  if (open.empty()) return;
  allowances_.ReturnStream(open.mapped().caller);
  metrics_.AddStreams(-1);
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
