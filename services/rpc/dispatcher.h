#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include "absl/container/flat_hash_set.h"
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

  // Starts the stream, or ends it if there is no room. Either way it must be closed.
  void OpenStream(const std::shared_ptr<Connection>& stream);
  void CloseStream(const std::shared_ptr<Connection>& stream);

  // Ends every stream. Waits for the calls that are at the disk, and refuses those that would go there.
  void Stop();

 private:
  using Finish = std::function<void(const absl::Status&)>;

  void Run(const IncomingCall& incoming, std::optional<Receipt> receipt, Finish finish);
  // Answers from the stored receipt with this key, if there is one, or goes on from it.
  void RunUnlessDone(const std::shared_ptr<const IncomingCall>& incoming, const Receipt& blank,
                     const Finish& finish);
  void RunOnce(const std::shared_ptr<const IncomingCall>& incoming, std::string_view request_id);
  absl::Status AddStream(const std::shared_ptr<Connection>& stream);
  void Reply(const IncomingCall& incoming, const absl::Status& status);

  Host& host_;
  Metrics& metrics_;
  RequestLedger ledger_;
  std::mutex streams_mutex_;
  absl::flat_hash_set<std::shared_ptr<Connection>> streams_;
  bool stopped_ = false;
  TaskPool background_;
};

}  // namespace tactus::rpc
