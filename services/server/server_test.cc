#include "services/server/server.h"

#include <future>

#include "absl/strings/str_cat.h"
#include "health.pb.h"
#include "services/host/test_game.h"
#include "services/rpc/test_client.h"
#include "services/telemetry/http.h"

namespace tactus::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::string Scrape(const std::string& address) {
  return CallHttp(address, {.path = "/metrics"}, std::chrono::minutes(1)).value().body;
}

TEST_F(ServerTest, ReportsItsHealth) {
  using Health = grpc::health::v1::HealthCheckResponse;
  for (const char* json : {"{}", "{'service': 'tactus.v1.WorldService'}"}) {
    EXPECT_EQ(Get<Health>("grpc.health.v1.Health.Check", json).status(), Health::SERVING);
  }
}

TEST_F(ServerTest, ServesMetrics) {
  options_.metrics = "127.0.0.1:0";
  Restart();
  Create(3);
  Step(5);
  Watcher watcher = Watch();
  ASSERT_THAT(watcher.Next(), IsOk());
  EXPECT_THAT(Call("GetWorld", "{'name': 'worlds/x'}"), FailsWith(Code::kNotFound, ""));
  EXPECT_THAT(Scrape(server_->metrics_address()),
              AllOf(HasSubstr("tactus_tick_duration_seconds_count 5\n"), HasSubstr("tactus_entities 3\n"),
                    HasSubstr("tactus_streams 1\n"), HasSubstr("tactus_worlds{state=\"paused\"} 1\n"),
                    HasSubstr("tactus_rpcs_total{code=\"NOT_FOUND\",method=\"GetWorld\"} 1\n")));
}

TEST_F(ServerTest, RefusesATakenPortAndATakenFolder) {
  const auto start = [](const ServerOptions& options) { return Server::Start(TestGame(), options); };
  const std::string taken = server_->address();
  const std::string any = "127.0.0.1:0";
  EXPECT_THAT(start({.listen = taken, .metrics = ""}),
              FailsWith(Code::kUnavailable, "cannot listen on " + taken));
  EXPECT_THAT(start({.listen = any, .metrics = taken}), FailsWith(Code::kUnavailable, "metrics on " + taken));
  EXPECT_THAT(start(options_), FailsWith(Code::kFailedPrecondition, "another server"));
}

TEST_F(ServerTest, RefusesARequestThatIsTooLarge) {
  options_.limits.max_request_bytes = 100;
  Restart();
  EXPECT_THAT(Call("GetWorld", absl::StrCat("{'name': '", std::string(100, 'x'), "'}")),
              FailsWith(Code::kResourceExhausted, "100"));
}

TEST_F(ServerTest, EnsureWorldLeavesAWorldThatExists) {
  const SceneSource source{.scene = {"demo.yaml", TestSceneText(2)}};
  Create(7);
  ASSERT_THAT(server_->EnsureWorld("w", source), IsOk());
  ASSERT_THAT(server_->EnsureWorld("demo", source), IsOk());
  EXPECT_EQ(Get("GetWorld", "{'name': 'worlds/w'}").entity_count(), 7);
  EXPECT_EQ(Get("GetWorld", "{'name': 'worlds/demo'}").state(), v1::World::STATE_RUNNING);
}

TEST_F(ServerTest, ShutdownEndsALongStep) {
  Create(50'000);
  auto step = std::async([&] { return Call("StepWorld", "{'name': 'worlds/w', 'ticks': 1000000}"); });
  while (Get("GetWorld", "{'name': 'worlds/w'}").tick() == 0) {
  }
  EXPECT_THAT(server_->Shutdown(), IsOk());
  EXPECT_THAT(step.get(), FailsWith(Code::kUnavailable, "shutting down"));
}

}  // namespace
}  // namespace tactus::testing
