#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "services/agones/reporter.h"
#include "services/host/datagram_router.h"
#include "services/host/host.h"
#include "services/host/scheduler.h"
#include "services/telemetry/http.h"
#include "services/telemetry/metrics.h"

namespace tactus {

// Decides whether a server is live and ready, and tells all who want to know: HTTP probes, Prometheus, gRPC's
// health service and Agones. Safe from any thread.
class Monitor {
 public:
  using OnChange = std::function<void(bool live, bool ready)>;

  // The references must outlive it.
  Monitor(const Clock& clock, Metrics& metrics) : clock_(clock), metrics_(metrics) {}
  ~Monitor() { threads_.Stop(); }

  // Serves /metrics, /healthz and /readyz at HOST:PORT, and gives the port that it bound.
  absl::StatusOr<int> Serve(const std::string& address);
  // Follows the host until Finish, and calls `on_change` at once and on each change.
  void Watch(Host& host, OnChange on_change);
  // `advertise` has the host advertise the address that Agones gives it. Unless `datagrams` is null, it gets
  // the UDP address from Agones as its target, and must last until Finish. Call it after Watch.
  void ReportToAgones(int sidecar_port, bool advertise, DatagramRouter* datagrams);

  // Looks at the host now, and gives what it saw.
  HostHealth Refresh();
  // The server is never ready again.
  void Drain();
  // Lets go of the host and of `on_change`, and tells Agones that the server is done.
  void Finish();

 private:
  // Empty if it is ready. The caller holds the lock.
  std::string_view WhyNotReady() const;
  agones::Report Report();
  HttpResponse Answer(const HttpRequest& request);

  const Clock& clock_;
  Metrics& metrics_;

  std::mutex mutex_;
  Host* host_ = nullptr;
  OnChange on_change_;
  HostHealth health_;
  bool draining_ = false;
  // What `on_change_` was last told.
  std::optional<std::pair<bool, bool>> told_;

  std::optional<agones::Reporter> agones_;
  // One can wait for the sidecar.
  Scheduler threads_{clock_, 2};
  std::unique_ptr<HttpServer> http_;
};

}  // namespace tactus
