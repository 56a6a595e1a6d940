#include "tests/bench/load/tactus_server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <map>
#include <thread>
#include <utility>

#include "absl/log/check.h"
#include "absl/log/log.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/telemetry/http.h"
#include "sim/systems/builtins.h"
#include "tactus/v1/world_service.pb.h"
#include "tests/bench/load/player.h"
#include "tests/e2e/json_value.h"

namespace tactus::bench {
namespace {

constexpr auto kCallTimeout = std::chrono::minutes(1);
constexpr size_t kCallsAtOnce = 4;

std::string WorldName(int index) { return absl::StrCat("w", index); }

int PortOf(const std::string& address) { return std::stoi(address.substr(address.rfind(':') + 1)); }

}  // namespace

TactusServer::TactusServer(const std::string& program, SceneSource source, Route route, ClientMode mode)
    : source_(std::move(source)),
      scene_(LoadScene(*BuildGame(DefineGame), source_).value()),
      route_(route),
      mode_(mode) {
  CHECK_EQ(scene_.content->settings().tick_rate, kTickRate);
  // Nothing reads its log, so there must be little of it.
  const auto addresses = e2e::JsonValue::Parse(
      process_.Start({std::filesystem::absolute(program), "serve", "--json", "--log-level=error",
                      "--data=" + process_.folder().string(), "--listen=127.0.0.1:0", "--web=127.0.0.1:0",
                      "--metrics=127.0.0.1:0", "--max-worlds=100000", "--max-streams=100000",
                      "--max-web-connections=100000"}));
  grpc_port_ = PortOf(addresses["address"].text());
  web_port_ = PortOf(addresses["web"].text());
  metrics_address_ = addresses["metrics"].text();
}

void TactusServer::Resize(int matches) {
  const int before = std::exchange(worlds_, matches);
  std::atomic<int> next = std::min(before, matches);
  std::array<std::jthread, kCallsAtOnce> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = next++; i < std::max(before, matches); i = next++) i < matches ? Create(i) : Delete(i);
    });
  }
}

std::unique_ptr<LoadClient> TactusServer::Join(int match, int seat) {
  return std::make_unique<Player>(*scene_.content, mode_, Connect(), WorldName(match), seat);
}

std::unique_ptr<Link> TactusServer::Connect() const {
  switch (route_) {
    case Route::kGrpc:
      return ConnectStream(Protocol::kGrpc, grpc_port_);
    case Route::kWebSocket:
      return ConnectStream(Protocol::kWebSocket, web_port_);
    case Route::kUdp:
      return WithDatagrams(ConnectStream(Protocol::kWebSocket, web_port_));
    case Route::kUdpBesideGrpc:
      return WithDatagrams(ConnectStream(Protocol::kGrpc, grpc_port_));
  }
  LOG(FATAL) << "no such route";
}

std::optional<TickTotals> TactusServer::ReadTicks() const {
  const std::string text = CallHttp(metrics_address_, {.path = "/metrics"}, kCallTimeout).value().body;
  std::map<std::string_view, double> series;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const size_t space = line.rfind(' ');
    if (line[0] != '#') CHECK(absl::SimpleAtod(line.substr(space + 1), &series[line.substr(0, space)]));
  }
  return TickTotals{.count = series.at("tactus_tick_lateness_seconds_count"),
                    .on_time = series.at("tactus_tick_lateness_seconds_bucket{le=\"0.005\"}"),
                    .step_seconds = series.at("tactus_tick_duration_seconds_sum")};
}

void TactusServer::Create(int index) const {
  v1::CreateWorldRequest request;
  request.set_world_id(WorldName(index));
  request.set_scene(source_.scene.text);
  request.set_scene_path(source_.scene.path);
  for (const auto& [path, text] : source_.included) {
    v1::SourceFile& file = *request.add_included_files();
    file.set_path(path);
    file.set_text(text);
  }
  Call("CreateWorld", request.SerializeAsString());
}

void TactusServer::Delete(int index) const {
  v1::DeleteWorldRequest request;
  request.set_name("worlds/" + WorldName(index));
  Call("DeleteWorld", request.SerializeAsString());
}

void TactusServer::Call(const std::string& method, std::string request) const {
  const HttpResponse response =
      CallHttp(absl::StrCat("127.0.0.1:", web_port_),
               {"POST", "/tactus.v1.WorldService/" + method, std::move(request), "application/proto"},
               kCallTimeout)
          .value();
  CHECK_EQ(response.status, 200) << response.body;
}

}  // namespace tactus::bench
