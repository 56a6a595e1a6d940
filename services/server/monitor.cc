#include "services/server/monitor.h"

#include <utility>

#include "absl/log/log.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/datagrams/udp_target.h"

namespace tactus {
namespace {

constexpr Duration kPeriod = std::chrono::milliseconds(250);

HttpResponse Verdict(std::string_view trouble) {
  return trouble.empty() ? HttpResponse{200, "ok\n"} : HttpResponse{503, absl::StrCat(trouble, "\n")};
}

}  // namespace

absl::StatusOr<int> Monitor::Serve(const std::string& address) {
  const auto answer = [this](const HttpRequest& request) { return Answer(request); };
  ASSIGN_OR_RETURN(http_, About("cannot serve metrics on " + address, HttpServer::Start(address, answer)));
  return http_->port();
}

void Monitor::Watch(Host& host, OnChange on_change) {
  {
    const std::lock_guard lock(mutex_);
    host_ = &host;
    on_change_ = std::move(on_change);
  }
  Refresh();
  threads_.Repeat(kPeriod, [this] { Refresh(); });
}

void Monitor::ReportToAgones(int sidecar_port, bool advertise, DatagramRouter* datagrams) {
  agones::Reporter::Advertise tell_host;
  if (advertise) {
    tell_host = [this, host = host_](std::string address) {
      // That would renew leases which the host is about to end.
      if (const std::lock_guard lock(mutex_); draining_) return ShuttingDown();
      return host->ownership().Advertise(std::move(address));
    };
  }
  agones::Reporter::Advertise tell_router;
  if (datagrams != nullptr) {
    tell_router = [datagrams](std::string_view address) -> absl::Status {
      ASSIGN_OR_RETURN(netplay::DatagramTarget target, ParseUdpTarget(address));
      datagrams->SetTarget(std::move(target));
      return absl::OkStatus();
    };
  }
  agones_.emplace(sidecar_port, host_->limits().max_worlds, std::move(tell_host), std::move(tell_router));
  threads_.Wake(*threads_.Repeat(kPeriod, [this] { agones_->Update(Report(), clock_.Now()); }));
}

HostHealth Monitor::Refresh() {
  const std::lock_guard lock(mutex_);
  if (host_ == nullptr) return health_;
  health_ = host_->Health();
  const std::pair verdict(health_.live, WhyNotReady().empty());
  if (std::exchange(told_, verdict) == verdict) return health_;
  LOG_IF(ERROR, !health_.live) << WhyNotReady();
  metrics_.ready.Set(verdict.second ? 1 : 0);
  on_change_(verdict.first, verdict.second);
  return health_;
}

void Monitor::Drain() {
  {
    const std::lock_guard lock(mutex_);
    draining_ = true;
  }
  Refresh();
}

void Monitor::Finish() {
  threads_.Stop();
  if (agones_) agones_->Shutdown();
  agones_.reset();
  const std::lock_guard lock(mutex_);
  host_ = nullptr;
}

std::string_view Monitor::WhyNotReady() const {
  if (!health_.live) return "every worker is stuck";
  if (draining_) return "the server is shutting down";
  if (!health_.recovered) return "the server is bringing its worlds back";
  return health_.store_healthy ? "" : "the store is not taking changes";
}

agones::Report Monitor::Report() {
  Refresh();
  const std::lock_guard lock(mutex_);
  return {health_.live, WhyNotReady().empty(), health_.worlds};
}

HttpResponse Monitor::Answer(const HttpRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") return {405, "only GET and HEAD are served\n"};
  if (request.path == "/metrics") return {200, metrics_.Text(), "text/plain; version=0.0.4; charset=utf-8"};
  Refresh();
  const std::lock_guard lock(mutex_);
  if (request.path == "/healthz") return Verdict(health_.live ? "" : WhyNotReady());
  if (request.path == "/readyz") return Verdict(WhyNotReady());
  return {404, "this port has /metrics, /healthz and /readyz\n"};
}

}  // namespace tactus
