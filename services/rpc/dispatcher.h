#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "google/protobuf/message.h"
#include "services/host/host.h"
#include "services/host/task_pool.h"
#include "services/rpc/call.h"
#include "services/rpc/request_ledger.h"
#include "services/telemetry/metrics.h"

namespace tactus::rpc {

// A unary call, as a transport hands it over.
struct IncomingCall {
  std::string_view method;
  const google::protobuf::Message& request;
  google::protobuf::Message& response;
  std::function<absl::Status(const Call&)> handle;
  std::function<bool()> cancelled;
  // Called once, on any thread.
  std::function<void(const absl::Status&)> reply;
};

// What every call passes through, whatever its transport: retries, the limit on streams, and metrics.
class Dispatcher {
 public:
  Dispatcher(Host& host, Metrics& metrics);

  Host& host() const { return host_; }
  Metrics& metrics() const { return metrics_; }

  // Never blocks.
  void Serve(IncomingCall incoming);

  // Each stream that is opened must be closed.
  absl::Status OpenStream();
  void CloseStream();

  // Waits for the calls that are at the disk, and refuses those that would go there.
  void Stop() { background_.Stop(); }

 private:
  void Run(const IncomingCall& incoming, int64_t progress,
           std::function<void(const absl::Status&, int64_t)> finish);
  void RunOnce(const std::shared_ptr<const IncomingCall>& incoming, std::string_view request_id);
  void Reply(const IncomingCall& incoming, const absl::Status& status);

  Host& host_;
  Metrics& metrics_;
  RequestLedger ledger_;
  std::atomic<int64_t> streams_ = 0;
  TaskPool background_;
};

}  // namespace tactus::rpc
