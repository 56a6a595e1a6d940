// --agones, against a stand-in for the sidecar that follows Agones's guide to its REST API.
#include <cstdlib>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "services/agones/reporter.h"
#include "services/telemetry/http.h"
#include "tests/e2e/harness.h"
#include "tests/ops/udp_relay.h"

// This declares tactus::testing, which would hide ::testing from the harness.
#include "tests/durability/eventually.h"

namespace tactus::e2e {
namespace {

using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;

struct GameServer {
  // The sidecar can start after the game server.
  bool answers = true;
  bool declares_counter = true;
  std::vector<std::string> states = {"Scheduled"};
  int pings = 0;
  int64_t count = 0;
  int64_t capacity = 1000;
  int refusals = 0;
  std::string address = "127.0.0.1";
  // The host port that is named udp, or 0 if there is none.
  int udp_port = 0;
};

class FakeSidecar {
 public:
  int port() const { return http_->port(); }
  GameServer state() {
    const std::lock_guard lock(mutex_);
    return server_;
  }
  void Set(GameServer server) {
    const std::lock_guard lock(mutex_);
    server_ = std::move(server);
  }

 private:
  HttpResponse Answer(const HttpRequest& request) {
    const std::lock_guard lock(mutex_);
    if (!server_.answers) return ++server_.refusals, HttpResponse{503};
    const std::string call = request.method + " " + request.path;
    if (call == "GET /gameserver") {
      const std::string udp =
          server_.udp_port == 0 ? "" : absl::StrCat(R"(, {"name": "udp", "port": )", server_.udp_port, "}");
      return {200,
              absl::StrCat(R"({"status": {"state": ")", server_.states.back(), R"(", "address": ")",
                           server_.address,
                           R"(", "ports": [{"name": "web", "port": 7001}, {"name": "grpc", "port": 7002})",
                           udp, "]}}")};
    }
    if (request.path == "/v1beta1/counters/worlds") return AnswerForCounter(request);
    EXPECT_EQ(request.body, "{}") << call;
    EXPECT_EQ(request.content_type, "application/json") << call;
    if (call == "POST /health") {
      ++server_.pings;
    } else if (call == "POST /ready" || call == "POST /allocate" || call == "POST /shutdown") {
      server_.states.emplace_back(call == "POST /ready"      ? "Ready"
                                  : call == "POST /allocate" ? "Allocated"
                                                             : "Shutdown");
    } else {
      ADD_FAILURE() << "Agones has no " << call;
    }
    return {200, "{}"};
  }

  HttpResponse AnswerForCounter(const HttpRequest& request) {
    if (!server_.declares_counter) return {404, R"({"code": 5, "message": "counter not found"})"};
    if (request.method != "GET") {
      EXPECT_EQ(request.method, "PATCH");
      const JsonValue change = JsonValue::Parse(request.body);
      if (change.Has("capacity")) server_.capacity = std::stoll(change["capacity"].text());
      if (change.Has("count")) server_.count = std::stoll(change["count"].text());
      EXPECT_LE(server_.count, server_.capacity);
    }
    return {200, absl::StrCat(R"({"name": "worlds", "count": ")", server_.count, R"(", "capacity": ")",
                              server_.capacity, "\"}")};
  }

  std::mutex mutex_;
  GameServer server_;
  const std::unique_ptr<HttpServer> http_ =
      HttpServer::Start("127.0.0.1:0", [this](const HttpRequest& request) {
        return Answer(request);
      }).value();
};

class AgonesTest : public ServerTest {
 protected:
  AgonesTest() { setenv("AGONES_SDK_HTTP_PORT", std::to_string(sidecar_.port()).c_str(), /*replace=*/1); }
  ~AgonesTest() override { unsetenv("AGONES_SDK_HTTP_PORT"); }

  bool Reaches(std::string_view state, int64_t count) {
    return Eventually([&] {
      const GameServer server = sidecar_.state();
      return server.states.back() == state && server.count == count && server.pings > 0;
    });
  }

  // Starts a server with the world `park`, whose datagrams can come through `relay`.
  void ServeBehind(UdpRelay& relay, const std::string& flags = "") {
    LaunchServer("--json --agones " + flags);
    const JsonValue addresses = JsonValue::Parse(server_->ReadLine().value());
    address_ = addresses["address"].text();
    relay.ForwardTo(addresses["udp"].text());
    CallJson("world create park examples/scenes/playground.yaml");
  }
  bool ABotGetsToUseUdp() const {
    const std::unique_ptr<Process> bot = StartCall("bots park");
    return Eventually([&] {
      return ::testing::Value(CallJson("world get park")["stats"]["clients"].Texts("transport"),
                              ::testing::Contains("udp"));
    });
  }

  FakeSidecar sidecar_;
};

TEST_F(AgonesTest, TheGameServerFollowsTheWorldsFromALateSidecarToTheStop) {
  sidecar_.Set({.answers = false});
  StartServer("--agones --max-worlds 5");
  ASSERT_TRUE(Eventually([&] { return sidecar_.state().refusals > 0; }));
  sidecar_.Set({});
  ASSERT_TRUE(Reaches("Ready", 0));
  CallJson("world create a hive.yaml");
  CallJson("world create b hive.yaml");
  ASSERT_TRUE(Reaches("Allocated", 2));
  CallJson("world delete a");
  CallJson("world delete b");
  ASSERT_TRUE(Reaches("Ready", 0));
  const Outcome outcome = StopServer();
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("clients reach this server at 127.0.0.1:7002"));
  EXPECT_THAT(sidecar_.state().states, ElementsAre("Scheduled", "Ready", "Allocated", "Ready", "Shutdown"));
  EXPECT_EQ(sidecar_.state().capacity, 5);
}

TEST_F(AgonesTest, AFleetWithNoCounterIsWarnedOfAndGetsTheRest) {
  sidecar_.Set({.declares_counter = false});
  StartServer("--agones");
  CallJson("world create a hive.yaml");
  ASSERT_TRUE(Reaches("Allocated", 0));
  EXPECT_THAT(StopServer().err, HasSubstr("counter not found"));
}

TEST_F(AgonesTest, DatagramsGoToTheNodesAddressAndTheHostPort) {
  UdpRelay host_port("127.0.0.2");
  sidecar_.Set({.address = "127.0.0.2", .udp_port = host_port.port()});
  ServeBehind(host_port);
  ASSERT_TRUE(Reaches("Allocated", 1));
  EXPECT_TRUE(ABotGetsToUseUdp());
  EXPECT_GT(host_port.forwarded(), 0);
  EXPECT_THAT(StopServer().err, HasSubstr(absl::StrCat("send datagrams to 127.0.0.2:", host_port.port())));
}

TEST_F(AgonesTest, AGivenUdpAddressWinsOverTheHostPort) {
  const UdpRelay host_port;
  UdpRelay given;
  sidecar_.Set({.udp_port = host_port.port()});
  ServeBehind(given, absl::StrCat("--udp-advertise :", given.port()));
  ASSERT_TRUE(Reaches("Allocated", 1));
  EXPECT_TRUE(ABotGetsToUseUdp());
  EXPECT_GT(given.forwarded(), 0);
}

TEST_F(AgonesTest, AFleetWithNoUdpPortIsWarnedOfOnceAndItsClientsAreOfferedNoDatagrams) {
  StartServer("--agones");
  CallJson("world create park examples/scenes/playground.yaml");
  ASSERT_TRUE(Reaches("Allocated", 1));
  CallJson("bots park --seconds 0.5");
  EXPECT_THAT(CallHttp(metrics_address_, {.path = "/metrics"}, std::chrono::minutes(1)).value().body,
              HasSubstr("\ntactus_received_datagrams_total 0\n"));
  EXPECT_THAT(Lines(StopServer().err), ::testing::Contains(HasSubstr("or give --udp-advertise")).Times(1));
}

TEST_F(AgonesTest, WithUdpOffNoUdpPortIsLookedFor) {
  StartServer("--agones --udp off");
  ASSERT_TRUE(Reaches("Ready", 0));
  EXPECT_THAT(StopServer().err, ::testing::Not(HasSubstr("--udp")));
}

TEST_F(AgonesTest, TheUdpAddressIsAskedForUntilTheGameServerHasOne) {
  std::vector<std::string> told;
  agones::Reporter reporter(sidecar_.port(), /*max_worlds=*/5, nullptr, [&](std::string address) {
    told.push_back(std::move(address));
    return absl::OkStatus();
  });
  sidecar_.Set({.address = ""});
  reporter.Update({}, {});
  sidecar_.Set({.address = "::1", .udp_port = 7003});
  for (int i = 0; i < 2; ++i) reporter.Update({}, {});
  EXPECT_THAT(told, ElementsAre("[::1]:7003"));
}

TEST_F(AgonesTest, OutsideAPodItIsRefused) {
  unsetenv("AGONES_SDK_HTTP_PORT");
  EXPECT_THAT(Tactus("serve --agones --listen 127.0.0.1:0 --metrics off"),
              IsUsageError("needs AGONES_SDK_HTTP_PORT"));
}

TEST_F(AgonesTest, AServerIsReadyOnlyOnceItIsAndPingsOnlyWhileItIsLive) {
  agones::Reporter reporter(sidecar_.port(), /*max_worlds=*/5, nullptr, nullptr);
  agones::Reporter::Instant now;
  for (const bool live : {true, true, false})
    reporter.Update({.live = live}, now += agones::Reporter::kHealthPeriod);
  EXPECT_EQ(sidecar_.state().pings, 2);
  EXPECT_THAT(sidecar_.state().states, ElementsAre("Scheduled"));
}

TEST_F(AgonesTest, AnAllocationWhoseWorldNeverComesIsUndoneButNotAtOnce) {
  agones::Reporter reporter(sidecar_.port(), /*max_worlds=*/5, nullptr, nullptr);
  agones::Reporter::Instant now;
  const auto review = [&] {
    reporter.Update({.ready = true}, now += agones::Reporter::kReviewPeriod);
    return absl::StrCat(sidecar_.state().states.back(), " ", sidecar_.state().count);
  };
  EXPECT_EQ(review(), "Ready 0");
  sidecar_.Set({.states = {"Allocated"}, .count = 1});
  EXPECT_EQ(review(), "Allocated 1");
  EXPECT_EQ(review(), "Ready 0");
}

}  // namespace
}  // namespace tactus::e2e
