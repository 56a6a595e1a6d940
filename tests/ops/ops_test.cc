// Configuring, probing, limiting, measuring and stopping the real binary.
#include <cstdlib>
#include <fstream>
#include <map>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/telemetry/http.h"
#include "tests/bench/load/wire.h"
#include "tests/e2e/harness.h"
#include "tests/ops/udp_relay.h"

// These declare tactus::testing, which would hide ::testing from the harness.
#include "tests/durability/eventually.h"
#include "tests/web/web_peer.h"

namespace tactus::e2e {
namespace {

namespace fs = std::filesystem;
using ::testing::_;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using testing::Eventually;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::WebPeer;

constexpr char kWeb[] = "--web 127.0.0.1:0 ";

class OpsTest : public ServerTest {
 protected:
  ~OpsTest() override {
    for (const char* name : variables_) unsetenv(name);
  }

  void SetVariable(const char* name, const std::string& value) {
    setenv(variables_.emplace_back(name), value.c_str(), /*replace=*/1);
  }
  // As "200 ok\n".
  std::string Get(const std::string& path) const {
    const HttpResponse response = CallHttp(metrics_address_, {.path = path}, std::chrono::minutes(1)).value();
    return absl::StrCat(response.status, " ", response.body);
  }
  // `series` is a name with its labels.
  double Metric(const std::string& series) const {
    const std::string text = Get("/metrics");
    const size_t at = text.find("\n" + series + " ");
    return at == std::string::npos ? -1 : std::stod(text.substr(at + series.size() + 2));
  }
  std::unique_ptr<WebPeer> Join(const std::string& world) const {
    auto peer = std::make_unique<WebPeer>(testing::Route{testing::PortOf(web_url_)});
    EXPECT_EQ(peer->Upgrade().status, 101);
    v1::PlayRequest request;
    request.mutable_hello()->set_world("worlds/" + world);
    peer->Send(request);
    return peer;
  }

 private:
  std::vector<const char*> variables_;
};

// The game can be slow, hang or crash.
class TroubleTest : public OpsTest {
 protected:
  TroubleTest() {
    UseProgram("tests/e2e/broken");
    WriteFile("calm.yaml", "tick_rate: 30\n");
  }

  void CreateTrouble(const std::string& arguments, const std::string& fields = "millis: 0") const {
    WriteFile("trouble.yaml",
              "tick_rate: 30\nspawn: [{prototype: T}]\n"
              "prototypes: [{type: entity, id: T, components: [{type: Trouble, " +
                  fields + "}]}]\n");
    CallJson("world create trouble trouble.yaml " + arguments);
  }
  Outcome AwaitExit() { return std::exchange(server_, nullptr)->Finish(); }
};

// A real client plays in the world `park`.
class DatagramTest : public OpsTest {
 protected:
  // As StartServer, but `flags` must have --listen. Returns the UDP address, or nothing if there is none.
  std::string Serve(const std::string& flags) {
    server_ = StartShell("exec bazel-bin/tactus serve --json --metrics 127.0.0.1:0 " + flags);
    const std::string line = server_->ReadLine().value_or("{}");
    if (line == "{}") return "";
    const JsonValue addresses = JsonValue::Parse(line);
    address_ = addresses["address"].text();
    metrics_address_ = addresses["metrics"].text();
    return ::testing::Value(line, ContainsRegex("\"udp\": *null")) ? "" : addresses["udp"].text();
  }
  std::unique_ptr<Process> StartBot() const {
    CallJson("world create park examples/scenes/playground.yaml");
    return StartCall("bots park --mode ghost");
  }
  JsonValue Clients() const { return CallJson("world get park")["stats"]["clients"]; }
  bool BotUses(const std::string& transport) const {
    return Eventually([&] { return Clients().Texts("transport") == std::vector{transport}; });
  }
  void ExpectPlayOnTheStream() const {
    const std::unique_ptr<Process> bot = StartBot();
    EXPECT_TRUE(Eventually([&] { return Metric("tactus_snapshot_encode_duration_seconds_count") > 20; }));
    EXPECT_TRUE(BotUses("grpc"));
    EXPECT_EQ(Metric("tactus_sent_datagrams_total"), 0);
  }
};

TEST_F(OpsTest, TheVersionIsThatOfTheBuildMetric) {
  const std::string version = TactusJson("--version")["version"].text();
  EXPECT_THAT(Tactus("--version"), Prints(::testing::StartsWith("tactus " + version + " (rules 2, game ")));
  StartServer();
  EXPECT_THAT(Get("/metrics"), ContainsRegex("\ntactus_build_info.*[{,]version=\"" + version + "\"} 1\n"));
}

TEST_F(OpsTest, EveryFlagIsAVariableAndTheFlagWins) {
  SetVariable("TACTUS_MAX_WORLDS", "7");
  SetVariable("TACTUS_MAX_STREAMS", "8");
  SetVariable("TACTUS_MAX_ENTITES", "9");
  SetVariable("TACTUS_DATA", "elsewhere");
  SetVariable("TACTUS_PORT", "tcp://service:7420");
  StartServer("--max-streams 5");
  EXPECT_EQ(Metric("tactus_limit{resource=\"worlds\"}"), 7);
  EXPECT_EQ(Metric("tactus_limit{resource=\"streams\"}"), 5);
  EXPECT_TRUE(fs::exists(folder_ / "elsewhere/tactus.db"));
  SetVariable("TACTUS_SERVER", address_);
  EXPECT_THAT(Tactus("world list --json"), Prints("[]\n"));
  EXPECT_THAT(StopServer().err, AllOf(ContainsRegex("TACTUS_MAX_ENTITES is ignored.*MAX_ENTITIES"),
                                      Not(HasSubstr("TACTUS_PORT"))));

  for (const auto& [value, cause] : {std::pair("0", "must be from 1"), {"many", "takes a whole number"}}) {
    SetVariable("TACTUS_MAX_WORLDS", value);
    EXPECT_THAT(Tactus("serve --listen 127.0.0.1:0 --metrics off"),
                IsUsageError(absl::StrCat("TACTUS_MAX_WORLDS ", cause)));
  }
}

TEST_F(OpsTest, AJsonLogHasNothingButJsonEvenWhenTheStartFails) {
  StartServer("--log-format json --data 'a \"b\nc'");
  CallJson("world create hive hive.yaml");
  const Outcome refused = Tactus("serve --log-format json --metrics off --listen " + address_);
  EXPECT_EQ(refused.exit_code, 1);
  std::map<std::string, std::string> levels;
  std::vector<std::string> worlds;
  for (const std::string& line : Lines(StopServer().err + refused.err)) {
    const JsonValue entry = JsonValue::Parse(line);
    EXPECT_THAT(entry["time"].text(), ::testing::MatchesRegex("[-0-9]{10}T[:.0-9]{12}Z"));
    levels[entry["level"].text()] += entry["message"].text();
    if (entry.Has("world")) worlds.push_back(entry["world"].text());
  }
  EXPECT_THAT(levels["info"], HasSubstr("a \"b\nc"));
  EXPECT_THAT(levels["error"], HasSubstr("cannot listen on"));
  EXPECT_THAT(worlds, ::testing::Contains("hive"));
  StartServer("--log-level warning");
  EXPECT_THAT(StopServer().err, Not(HasSubstr("INFO")));
}

TEST_F(OpsTest, AServerWithNothingToDoLogsLittle) {
  StartServer();
  EXPECT_THAT(Lines(StopServer().err), ::testing::SizeIs(::testing::Lt(10)));
}

TEST_F(OpsTest, ADrainingServerIsLiveButNotReadyAndGoesOnServing) {
  StartServer("--drain-seconds 3600");
  const std::string over_http = "health --metrics " + metrics_address_;
  EXPECT_EQ(Get("/readyz"), "200 ok\n");
  EXPECT_THAT(Call("health"), Prints("ready\n"));
  EXPECT_THAT(Tactus(over_http), Prints("ready\n"));

  server_->Signal(SIGTERM);
  ASSERT_TRUE(Eventually([&] { return Get("/readyz") == "503 the server is shutting down\n"; }));
  server_->Signal(SIGTERM);
  EXPECT_EQ(Get("/healthz"), "200 ok\n");
  EXPECT_EQ(Metric("tactus_ready"), 0);
  EXPECT_THAT(Call("health"), FailsWith("UNAVAILABLE", "not ready"));
  EXPECT_THAT(Tactus(over_http), FailsWith("UNAVAILABLE", "shutting down"));
  EXPECT_THAT(Call("health --live"), Prints("live\n"));
  EXPECT_THAT(Tactus(over_http + " --live"), Prints("live\n"));
  EXPECT_THAT(Call("world create hive hive.yaml"), Prints(_));
  EXPECT_THAT(StopServer(SIGINT), Prints(""));
}

TEST_F(TroubleTest, AServerIsReadyWithoutAWorldThatIsSlowToRecover) {
  StartServer();
  CallJson("world create calm calm.yaml");
  CreateTrouble("");
  StopServer(SIGKILL);
  WriteFile("hang", "");
  StartServer("--max-tick-ms 600000");
  EXPECT_EQ(Get("/readyz"), "200 ok\n");
  EXPECT_EQ(CallJson("world get calm")["state"].text(), "running");
  EXPECT_THAT(Call("world get trouble"), FailsWith("UNAVAILABLE", "being recovered"));
  ASSERT_TRUE(Eventually([&] { return fs::remove(folder_ / "hanging"); }));
  EXPECT_TRUE(Eventually([&] { return Call("world get trouble").exit_code == 0; }));
  EXPECT_EQ(CallJson("world get trouble")["state"].text(), "running");
}

TEST_F(TroubleTest, ASystemThatNeverReturnsFailsOnlyItsOwnWorld) {
  StartServer("--max-tick-ms 300");
  CallJson("world create calm calm.yaml");
  CreateTrouble("", "spin_tick: 5");
  ASSERT_TRUE(Eventually([&] { return CallJson("world get trouble")["state"].text() == "failed"; }));
  EXPECT_THAT(CallJson("world get trouble")["failure"].text(),
              HasSubstr("tick 5, in MakeTrouble: it ran for over 300ms"));
  EXPECT_TRUE(Eventually([&] { return Metric("tactus_stuck_threads") == 1; }));
  RestartServer("--max-tick-ms 300");
  EXPECT_EQ(CallJson("world get calm")["epoch"].integer(), 1);
  EXPECT_THAT(Call("world delete trouble"), Prints(_));
}

TEST_F(TroubleTest, APauseThatCannotWaitForALongTickTakesEffectAfterIt) {
  StartServer("--max-tick-ms 8000");
  CreateTrouble("");
  WriteFile("hang", "");
  ASSERT_TRUE(Eventually([&] { return fs::exists(folder_ / "hanging"); }));
  EXPECT_THAT(Call("world pause trouble"), FailsWith("UNAVAILABLE", "It pauses when that frame ends"));
  fs::remove(folder_ / "hanging");
  EXPECT_TRUE(Eventually([&] { return CallJson("world get trouble")["state"].text() == "paused"; }));
}

TEST_F(OpsTest, AStopInvitesIdleAndStalledStreamsBackAndKeepsTheEpoch) {
  StartServer(kWeb);
  CallJson("world create hive hive.yaml --paused");
  CallJson("world create flock flock.yaml");
  const std::unique_ptr<Process> idle = StartCall("watch hive");
  const std::unique_ptr<Process> stalled = StartCall("watch flock");
  const std::unique_ptr<WebPeer> browser = Join("hive");
  ASSERT_TRUE(idle->ReadLine() && stalled->ReadLine() && browser->Receive());
  stalled->Signal(SIGSTOP);
  const int64_t tick = CallJson("world get flock")["tick"].integer();
  ASSERT_TRUE(Eventually([&] { return CallJson("world get flock")["tick"].integer() > tick + 10; }));

  server_->Signal(SIGTERM);
  const testing::Ending ending = browser->ReadToEnd();
  EXPECT_EQ(ending.code, static_cast<int>(absl::StatusCode::kUnavailable)) << ending;
  EXPECT_THAT(StopServer(), Prints(""));
  EXPECT_THAT(idle->Finish(), FailsWith("UNAVAILABLE", "shutting down"));
  StartServer();
  EXPECT_THAT(CallJson("world list").Integers("epoch"), ElementsAre(1, 1));
}

TEST_F(OpsTest, AStopEndsInTimeThoughAWriteToAFrozenClientIsBlocked) {
  StartServer("--shutdown-seconds 8");
  CallJson("world create flock flock.yaml");
  // Its HTTP/2 window is larger than the socket's buffers, and it reads nothing.
  const bench::Wire frozen(bench::Protocol::kGrpc, testing::PortOf(address_));
  v1::PlayRequest request;
  request.mutable_hello()->set_world("worlds/flock");
  frozen.Send(request.SerializeAsString());
  const int64_t tick = CallJson("world get flock")["tick"].integer();
  ASSERT_TRUE(Eventually([&] { return CallJson("world get flock")["tick"].integer() > tick + 30; }));
  ASSERT_GT(Metric("tactus_snapshot_bytes_total"), 1 << 20);
  EXPECT_THAT(StopServer(), Prints(""));
}

TEST_F(TroubleTest, AStopThatTakesTooLongIsCutShort) {
  StartServer("--shutdown-seconds 1");
  CreateTrouble("");
  WriteFile("hang", "");
  ASSERT_TRUE(Eventually([&] { return fs::exists(folder_ / "hanging"); }));
  EXPECT_EQ(StopServer().exit_code, 1);
}

TEST_F(TroubleTest, AStopEndsInTimeThoughGameCodeHangs) {
  StartServer();
  CreateTrouble("");
  WriteFile("hang", "");
  ASSERT_TRUE(Eventually([&] { return fs::exists(folder_ / "hanging"); }));
  EXPECT_EQ(StopServer().exit_code, 0);
  fs::remove(folder_ / "hanging");
  StartServer();
  EXPECT_EQ(CallJson("world get trouble")["epoch"].integer(), 2);
}

TEST_F(TroubleTest, AWorldThatCrashesTheServerIsGivenUpAfterTwoAttemptsAndTheOthersComeBack) {
  StartServer();
  CallJson("world create calm calm.yaml");
  CreateTrouble("--paused", "crash_tick: 10");
  Call("world resume trouble");
  EXPECT_EQ(AwaitExit().exit_code, 128 + SIGKILL);
  for (int attempt = 0; attempt < 2; ++attempt) {
    LaunchServer("");
    EXPECT_EQ(AwaitExit().exit_code, 128 + SIGKILL);
  }
  StartServer();
  EXPECT_THAT(CallJson("world list").Texts("state"), ElementsAre("running", "failed"));
  EXPECT_THAT(CallJson("world get trouble")["failure"].text(), HasSubstr("it was given up"));
  EXPECT_EQ(Metric("tactus_recoveries_total{result=\"failed\"}"), 1);
}

TEST_F(TroubleTest, AWorldThatOverrunsSlowsDownWhileAnotherOnItsWorkerKeepsUp) {
  StartServer("--workers 1");
  CreateTrouble("", "millis: 150");
  CallJson("world create calm calm.yaml");
  EXPECT_TRUE(Eventually([&] {
    const std::vector<int64_t> ticks = CallJson("world list").Integers("tick");
    return ticks[1] > 3 && ticks[0] > 2 * ticks[1];
  }));
  const JsonValue stats = CallJson("world get trouble")["stats"];
  EXPECT_GE(stats["mean_tick_seconds"].number(), 0.15);
  EXPECT_GT(stats["skipped_ticks"].integer(), 0);
  EXPECT_GT(Metric("tactus_skipped_ticks_total"), 0);
  EXPECT_GE(Metric("tactus_system_seconds_total{system=\"MakeTrouble\"}"), 0.15);
}

TEST_F(OpsTest, EntitiesAreLimitedInEachWorldAndInAll) {
  StartServer("--max-entities 15 --max-world-entities 10");
  EXPECT_THAT(Call("world create flock flock.yaml"),
              FailsWith("RESOURCE_EXHAUSTED", "limit of 10 for one world"));
  for (const std::string world : {"a", "b"}) CallJson("world create " + world + " hive.yaml --paused");
  EXPECT_THAT(Call("entity spawn a Bee --count 10"),
              FailsWith("RESOURCE_EXHAUSTED", "limit of 10 for one world"));
  CallJson("entity spawn a Bee --count 9");
  for (const char* more : {"entity spawn b Bee --count 5", "world fork a c"})
    EXPECT_THAT(Call(more), FailsWith("RESOURCE_EXHAUSTED", "the server has 11 entities"));
  EXPECT_EQ(Metric("tactus_entities"), 11);
  // Its hive makes one more, which stops that world alone and frees its room.
  EXPECT_THAT(Call("world step a 30"), FailsWith("FAILED_PRECONDITION", "limit of 10 for one world"));
  CallJson("entity spawn b Bee --count 9");
  EXPECT_EQ(Metric("tactus_entities"), 10);
}

TEST_F(OpsTest, StreamsRequestsStepsAndInputRatesAreLimited) {
  StartServer(
      absl::StrCat(kWeb, "--max-streams 1 --max-request-bytes 2000 --max-step-ticks 10 --max-input-rate 2"));
  CallJson("world create hive hive.yaml --paused");
  WriteFile("long.yaml", "# " + std::string(2000, 'x'));
  EXPECT_THAT(Call("world create long long.yaml"), FailsWith("RESOURCE_EXHAUSTED", "2000"));
  EXPECT_THAT(WebPeer({testing::PortOf(web_url_)})
                  .Call("WorldService/StepWorld", R"({"name": "worlds/hive", "ticks": 11})")
                  .body,
              HasSubstr("ticks must be from 1 to 10"));

  const std::unique_ptr<WebPeer> peer = Join("hive");
  ASSERT_EQ(peer->Receive().value().welcome().limits().max_messages_per_second(), 2);
  EXPECT_THAT(Call("watch hive"), FailsWith("RESOURCE_EXHAUSTED", "limit of 1 streams"));
  v1::PlayRequest ping;
  ping.mutable_ping();
  for (int i = 0; i < 100; ++i) peer->Send(ping);
  EXPECT_THAT(peer->ReadToEnd().message, HasSubstr("more than 2 messages a second"));
  EXPECT_EQ(Metric("tactus_play_disconnects_total{reason=\"too_fast\"}"), 1);
  EXPECT_THAT(Call("watch hive --count 1"), Prints(_));
}

TEST_F(OpsTest, MetricsHaveTheTotalsAndGetWorldTheDetail) {
  StartServer(absl::StrCat(kWeb, "--checkpoint-seconds 1 --retain-seconds 1"));
  CallJson("world create secret-name examples/scenes/playground.yaml");
  const std::unique_ptr<Process> bot = StartCall("bots secret-name --mode rollback --first-player 7");
  const std::unique_ptr<Process> watcher = StartCall("watch secret-name --rate 1");
  const std::unique_ptr<WebPeer> browser = Join("secret-name");
  ASSERT_TRUE(Eventually([&] {
    const JsonValue world = CallJson("world get secret-name");
    const std::vector<int64_t> sent = world["stats"]["clients"].Integers("sent_bytes");
    return sent.size() == 3 && std::ranges::min(sent) > 0 && world["oldest_tick"].integer() > 0;
  })) << Call("world get secret-name --json");
  const JsonValue stats = CallJson("world get secret-name")["stats"];
  EXPECT_EQ(stats["clients"][0]["player"].integer(), 7);
  EXPECT_GT(stats["mean_tick_seconds"].number(), 0);
  EXPECT_GT(stats["systems"].size(), 0u);
  EXPECT_GE(Metric("tactus_sent_bytes_total"), stats["sent_bytes"].number());
  EXPECT_THAT(Call("world get secret-name"),
              Prints(ContainsRegex("\nTicks: .*\nSent: .*\nRetained: from tick [1-9]")));

  for (const char* series : {"tactus_clients{mode=\"rollback\"}", "tactus_clients{mode=\"ghost\"}",
                             "tactus_clients{mode=\"watcher\"}", "tactus_worlds{state=\"running\"}",
                             "tactus_rpcs_total{code=\"OK\",method=\"CreateWorld\"}", "tactus_ready"})
    EXPECT_EQ(Metric(series), 1) << series;
  for (const char* series :
       {"tactus_tick_duration_seconds_sum", "tactus_tick_lateness_seconds_count", "tactus_entities",
        "tactus_snapshot_bytes_total", "tactus_journal_bytes_total", "tactus_checkpoint_duration_seconds_sum",
        "process_cpu_seconds_total", "process_resident_memory_bytes"})
    EXPECT_GT(Metric(series), 0) << series;

  const std::string text = Get("/metrics");
  EXPECT_THAT(text, AllOf(Not(HasSubstr("secret-name")), Not(ContainsRegex("(world|player)[_a-z]*=\""))));
  const std::string manual = ReadFile(fs::absolute("docs/operations.md"));
  for (const std::string& line : Lines(text)) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (!line.starts_with("# TYPE ")) continue;
    EXPECT_TRUE(::testing::Value(manual, ContainsRegex("`" + words[2] + "[`{]")))
        << words[2] << " is not documented";
  }
}

TEST_F(DatagramTest, ByDefaultAClientPlaysByDatagramAndTheMetricsCountIt) {
  ASSERT_NE(Serve("--listen 127.0.0.1:0"), "");
  const std::unique_ptr<Process> bot = StartBot();
  ASSERT_TRUE(BotUses("udp")) << Call("world get park --json");
  EXPECT_GT(Clients()[0]["round_trip_seconds"].number(), 0);
  for (const char* series :
       {"tactus_sent_datagrams_total", "tactus_received_datagrams_total",
        "tactus_datagram_round_trip_seconds_sum", "tactus_ignored_datagrams_total{reason=\"new_address\"}"})
    EXPECT_TRUE(Eventually([&] { return Metric(series) > 0; })) << series;
}

TEST_F(DatagramTest, LossAndFallbacksAreCountedBehindAPortWithAnotherNumber) {
  UdpRelay relay;
  const std::string udp = Serve(absl::StrCat("--listen 127.0.0.1:0 --udp-advertise :", relay.port()));
  ASSERT_NE(udp, "");
  relay.ForwardTo(udp);
  const std::unique_ptr<Process> bot = StartBot();
  ASSERT_TRUE(BotUses("udp"));

  relay.DropOneIn(4);
  EXPECT_TRUE(Eventually([&] { return Metric("tactus_lost_datagrams_total") > 0; }));
  EXPECT_TRUE(Eventually([&] { return Clients()[0]["loss"].number() > 0; }));

  relay.DropOneIn(1);
  ASSERT_TRUE(BotUses("grpc"));
  EXPECT_GT(Clients()[0]["fallbacks"].integer(), 0);
  EXPECT_TRUE(Eventually([&] { return Metric("tactus_datagram_fallbacks_total") > 0; }));

  relay.DropOneIn(0);
  EXPECT_TRUE(BotUses("udp"));
}

TEST_F(DatagramTest, DatagramsThatReachAnotherServerAreCountedThereAndPlayStaysOnTheStream) {
  const std::string other_udp = Serve("--listen 127.0.0.1:0 --data other");
  ASSERT_NE(other_udp, "");
  const std::unique_ptr<Process> other = std::move(server_);
  const std::string other_metrics = metrics_address_;
  Serve("--listen 127.0.0.1:0 --udp-advertise " + other_udp);
  ExpectPlayOnTheStream();
  metrics_address_ = other_metrics;
  EXPECT_TRUE(Eventually([&] { return Metric("tactus_ignored_datagrams_total{reason=\"no_stream\"}") > 0; }));
}

TEST_F(DatagramTest, WithUdpOffPlayStaysOnTheStream) {
  EXPECT_EQ(Serve("--listen 127.0.0.1:0 --udp off"), "");
  ExpectPlayOnTheStream();
  EXPECT_THAT(StopServer().err, Not(HasSubstr("datagrams")));
}

TEST_F(DatagramTest, ADefaultPortThatIsTakenIsAWarningAndPlayStaysOnTheStream) {
  std::optional<UdpRelay> taken;
  // Something else can have the TCP port of that number.
  for (int attempt = 0; attempt < 10 && address_.empty(); ++attempt)
    EXPECT_EQ(Serve(absl::StrCat("--listen 127.0.0.1:", taken.emplace().port())), "");
  ASSERT_NE(address_, "");
  ExpectPlayOnTheStream();
  const std::string warning =
      "WARNING.* cannot take datagrams on " + address_ + ": Address already in use; play stays on streams";
  EXPECT_THAT(StopServer().err, ContainsRegex(warning));
}

TEST_F(DatagramTest, AGivenPortThatIsTakenIsAnError) {
  const UdpRelay taken;
  const std::string address = absl::StrCat("127.0.0.1:", taken.port());
  EXPECT_THAT(Tactus("serve --listen 127.0.0.1:0 --metrics off --udp " + address),
              FailsWith("UNAVAILABLE", "cannot take datagrams on " + address + ": Address already in use"));
}

TEST_F(DatagramTest, BadAddressesAreRefusedWithTheirFlag) {
  const std::string serve = "serve --listen 127.0.0.1:0 --metrics off ";
  EXPECT_THAT(Tactus(serve + "--udp 7420"), IsUsageError("--udp"));
  for (const char* bad : {":0", ":65536", "localhost:", "localhost:port", "::1", "udp://localhost:7420"}) {
    const Outcome outcome = Tactus(absl::StrCat(serve, "--udp-advertise ", bad));
    EXPECT_NE(outcome.exit_code, 0) << bad;
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("--udp-advertise takes HOST:PORT, HOST or :PORT"), HasSubstr(bad)));
  }
}

}  // namespace
}  // namespace tactus::e2e
