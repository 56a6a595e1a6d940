#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "health.pb.h"
#include "services/base/status.h"
#include "services/cli/client.h"
#include "services/cli/commands.h"
#include "services/cli/shared_flags.h"
#include "services/telemetry/http.h"

ABSL_DECLARE_FLAG(std::string, metrics);
ABSL_FLAG(bool, live, false, "Ask whether it is alive, even if it is not ready");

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

absl::Status AskOverGrpc(bool live) {
  using Response = grpc::health::v1::HealthCheckResponse;
  grpc::health::v1::HealthCheckRequest request;
  request.set_service(live ? "liveness" : "readiness");
  ASSIGN_OR_RETURN(const Response response, Client().Call<Response>(request, absl::FromChrono(kTimeout)));
  return response.status() == Response::SERVING ? absl::OkStatus()
                                                : Unhealthy(live, "the server says NOT_SERVING");
}

absl::Status Health(const Invocation& call) {
  const bool live = absl::GetFlag(FLAGS_live);
  const std::string metrics = absl::GetFlag(FLAGS_metrics);
  const Source source = call.SourceOf("metrics");
  const bool over_http = source != Source::kDefault && source >= call.SourceOf("server") && metrics != "off";
  RETURN_IF_ERROR(over_http ? AskOverHttp(metrics, live) : AskOverGrpc(live));
  const std::string_view word = live ? "live" : "ready";
  return call.Print(Json::Object({{word, true}}), absl::StrCat(word, "\n"));
}

}  // namespace

std::vector<Subcommand> HealthCommands() {
  return {{"health",
           "",
           "Exit with 0 if a server is ready",
           {{"live"},
            kServerOption,
            {.name = "metrics",
             .value = "HOST:PORT",
             .help = "If given, ask there over HTTP, in place of --server"}},
           Health}};
}

}  // namespace tactus::cli
