#include "tests/bench/load/pinned_server.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/telemetry/http.h"
#include "tactus/v1/world_service.pb.h"
#include "tests/e2e/json_value.h"

namespace tactus::bench {
namespace {

namespace fs = std::filesystem;

constexpr auto kTimeout = std::chrono::minutes(1);
constexpr size_t kCallsAtOnce = 4;

fs::path MakeFolder() {
  std::string path = fs::temp_directory_path() / "tactus-load-XXXXXX";
  PCHECK(mkdtemp(path.data()) != nullptr);
  return path;
}

// As they were before any thread was pinned.
const cpu_set_t& AllCores() {
  static const cpu_set_t all = [] {
    cpu_set_t cores;
    PCHECK(sched_getaffinity(0, sizeof(cores), &cores) == 0);
    CHECK_GE(CPU_COUNT(&cores), 2) << "the server needs a core of its own";
    return cores;
  }();
  return all;
}

int LastCore() {
  int last = CPU_SETSIZE - 1;
  while (!CPU_ISSET(last, &AllCores())) --last;
  return last;
}

// A child gets the cores of the thread that starts it.
std::unique_ptr<e2e::Process> StartOnLastCore(const std::vector<std::string>& argv, const fs::path& folder) {
  cpu_set_t one{};
  CPU_SET(LastCore(), &one);
  PCHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
  auto process = std::make_unique<e2e::Process>(argv, folder);
  cpu_set_t others = AllCores();
  CPU_CLR(LastCore(), &others);
  PCHECK(sched_setaffinity(0, sizeof(others), &others) == 0);
  return process;
}

int PortOf(const std::string& address) { return std::stoi(address.substr(address.rfind(':') + 1)); }

}  // namespace

PinnedServer::PinnedServer(const std::string& program, SceneSource scene)
    : scene_(std::move(scene)), folder_(MakeFolder()) {
  // Nothing reads its log, so there must be little of it.
  process_ = StartOnLastCore(
      {fs::absolute(program), "serve", "--json", "--log-level=error", "--data=" + folder_.string(),
       "--listen=127.0.0.1:0", "--web=127.0.0.1:0", "--metrics=127.0.0.1:0", "--max-worlds=100000",
       "--max-streams=100000", "--max-web-connections=100000"},
      folder_);
  const std::optional<std::string> line = process_->ReadLine();
  CHECK(line.has_value()) << process_->Finish();
  const auto addresses = e2e::JsonValue::Parse(*line);
  grpc_port_ = PortOf(addresses["address"].text());
  web_port_ = PortOf(addresses["web"].text());
  metrics_address_ = addresses["metrics"].text();
}

PinnedServer::~PinnedServer() {
  process_.reset();
  fs::remove_all(folder_);
}

void PinnedServer::Resize(int worlds) {
  const int before = std::exchange(worlds_, worlds);
  std::atomic<int> next = std::min(before, worlds);
  std::array<std::jthread, kCallsAtOnce> callers;
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = next++; i < std::max(before, worlds); i = next++) i < worlds ? Create(i) : Delete(i);
    });
  }
}

std::map<std::string, double> PinnedServer::Scrape() const {
  const std::string text = CallHttp(metrics_address_, {.path = "/metrics"}, kTimeout).value().body;
  std::map<std::string, double> series;
  for (const std::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    const size_t space = line.rfind(' ');
    if (line[0] != '#')
      CHECK(absl::SimpleAtod(line.substr(space + 1), &series[std::string(line.substr(0, space))]));
  }
  return series;
}

double PinnedServer::IdleSeconds() {
  std::ifstream stat("/proc/stat");
  const std::string name = absl::StrCat("cpu", LastCore());
  for (std::string word; stat >> word && word != name;) {
  }
  double user = 0, niced = 0, system = 0, idle = 0, waiting = 0;
  CHECK(stat >> user >> niced >> system >> idle >> waiting);
  return (idle + waiting) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

void PinnedServer::Create(int index) const {
  v1::CreateWorldRequest request;
  request.set_world_id(WorldName(index));
  request.set_scene(scene_.scene.text);
  request.set_scene_path(scene_.scene.path);
  for (const auto& [path, text] : scene_.included) {
    v1::SourceFile& file = *request.add_included_files();
    file.set_path(path);
    file.set_text(text);
  }
  Call("CreateWorld", request.SerializeAsString());
}

void PinnedServer::Delete(int index) const {
  v1::DeleteWorldRequest request;
  request.set_name("worlds/" + WorldName(index));
  Call("DeleteWorld", request.SerializeAsString());
}

void PinnedServer::Call(const std::string& method, std::string request) const {
  const HttpResponse response =
      CallHttp(absl::StrCat("127.0.0.1:", web_port_),
               {"POST", "/tactus.v1.WorldService/" + method, std::move(request), "application/proto"},
               kTimeout)
          .value();
  CHECK_EQ(response.status, 200) << response.body;
}

}  // namespace tactus::bench
