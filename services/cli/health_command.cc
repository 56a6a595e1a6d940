#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "health.pb.h"
#include "services/base/status.h"
#include "services/cli/client.h"
#include "services/cli/commands.h"
#include "services/telemetry/http.h"

namespace tactus::cli {
namespace {

constexpr auto kTimeout = std::chrono::seconds(3);
constexpr size_t kMaxReasonBytes = 200;

absl::Status Unhealthy(bool live, std::string_view reason) {
  return absl::UnavailableError(absl::StrCat(live ? "not live: " : "not ready: ", reason));
}

absl::Status AskOverHttp(std::string address, bool live) {
  ASSIGN_OR_RETURN(const std::string_view host, HostOf("--metrics", address));
  // So that it can share a variable with the server.
  if (host == "0.0.0.0" || host == "[::]")
    address.replace(0, host.size(), host == "[::]" ? "[::1]" : "127.0.0.1");
  const absl::StatusOr<HttpResponse> response =
      CallHttp(address, {.path = live ? "/healthz" : "/readyz"}, kTimeout);
  if (!response.ok()) return About(absl::StrCat("cannot reach a server at ", address), response.status());
  if (response->status == 200) return absl::OkStatus();
  return Unhealthy(live, absl::StripAsciiWhitespace(response->body).substr(0, kMaxReasonBytes));
}

absl::Status AskOverGrpc(const Invocation& call, bool live) {
  using Response = grpc::health::v1::HealthCheckResponse;
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(live ? "liveness" : "readiness");
  ASSIGN_OR_RETURN(const Response response,
                   Client(call.connection).Call<Response>(request, absl::FromChrono(kTimeout)));
  return response.status() == Response::SERVING ? absl::OkStatus()
                                                : Unhealthy(live, "the server says NOT_SERVING");
}

struct HealthFlags {
  bool live = false;
  std::string metrics = "off";

  void Declare(FlagSet& flags) {
    flags.Add("--live", &live, "Ask whether it is alive, even if it is not ready");
    flags.Add("--metrics HOST:PORT", &metrics, "If given, ask there over HTTP, in place of --server");
  }
};

absl::Status Health(const Invocation& call, const HealthFlags& flags) {
  const auto& [live, metrics] = flags;
  const bool over_http = metrics != "off" && call.sources.at("--metrics") >= call.sources.at("--server");
  RETURN_IF_ERROR(over_http ? AskOverHttp(metrics, live) : AskOverGrpc(call, live));
  const std::string_view word = live ? "live" : "ready";
  return call.Print({{word, true}}, absl::StrCat(word, "\n"));
}

}  // namespace

std::vector<Subcommand> HealthCommands() {
  return CallingServer({{"health", "", "Exit with 0 if a server is ready", Health}});
}

}  // namespace tactus::cli
