// Starting, reaching and stopping a server.

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include "absl/log/check.h"
#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::HasSubstr;

// A loopback port that this test holds, and on which nothing answers.
class DeadPort {
 public:
  DeadPort() : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in bound = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(bound);
    auto* generic = reinterpret_cast<sockaddr*>(&bound);
    PCHECK(bind(socket_, generic, size) == 0 && getsockname(socket_, generic, &size) == 0);
    address_ = "127.0.0.1:" + std::to_string(ntohs(bound.sin_port));
  }
  ~DeadPort() { close(socket_); }

  // From now on connections are accepted, and then ignored.
  void Listen() const { PCHECK(listen(socket_, 1) == 0); }
  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

TEST_F(CommandTest, AServerThatRefusesOrNeverAnswersIsReportedAsUnreachable) {
  const DeadPort port;
  const std::string server = " --server " + port.address();
  const auto unreachable = FailsWith("UNAVAILABLE", "cannot reach a server at " + port.address());
  EXPECT_THAT(Tactus("world list" + server), AllOf(unreachable, FailsWith("UNAVAILABLE", "refused")));
  EXPECT_THAT(Tactus("watch hive" + server), unreachable);
  port.Listen();
  EXPECT_THAT(Tactus("world list" + server), AllOf(unreachable, FailsWith("UNAVAILABLE", "no answer in 3s")));
  EXPECT_THAT(Tactus("world list --server 127.0.0.1"), IsUsageError("--server takes HOST:PORT"));
}

TEST_F(CommandTest, ServeRefusesABadAddressOrLimit) {
  EXPECT_THAT(Tactus("serve --listen 127.0.0.1"), IsUsageError("--listen takes HOST:PORT"));
  EXPECT_THAT(Tactus("serve --max-worlds 0"), IsUsageError("--max-worlds must be from 1"));
}

TEST_F(HiveTest, ProxyVariablesDoNotApplyToLoopback) {
  const DeadPort proxy;
  EXPECT_THAT(Shell("unset no_proxy no_grpc_proxy; export {grpc,http,https}_proxy=http://" + proxy.address() +
                    "; bazel-bin/tactus world list --server " + address_),
              Prints(HasSubstr("hive")));
}

TEST_F(HiveTest, MetricsCountTicksAndTheirDurations) {
  CallJson("world step hive 25");
  const std::string host_and_port = std::string(metrics_address_).replace(metrics_address_.find(':'), 1, "/");
  EXPECT_THAT(
      Shell("exec 3<>/dev/tcp/" + host_and_port + R"(; printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3; cat <&3)"),
      Prints(AllOf(HasSubstr("200 OK"), HasSubstr("\ntactus_tick_duration_seconds_count 25\n"),
                   HasSubstr("\ntactus_tick_duration_seconds_bucket{le="))));
}

TEST_F(HiveTest, ASignalEndsStreamsAndStoresEveryWorld) {
  for (const int signal : {SIGTERM, SIGINT}) {
    const std::string hash = CallJson("world step hive 40")["hash"].text();
    const std::unique_ptr<Process> watch = StartCall("watch hive");
    ASSERT_TRUE(watch->ReadLine().has_value());
    EXPECT_THAT(StopServer(signal), Prints(""));
    EXPECT_THAT(watch->Finish(), FailsWith("UNAVAILABLE", ""));
    StartServer();
    EXPECT_EQ(CallJson("world get hive")["hash"].text(), hash);
  }
  EXPECT_TRUE(std::filesystem::is_directory(folder_ / "tactus-data"));
}

TEST_F(HiveTest, ASaveSurvivesAKill) {
  CallJson("world step hive 40");
  const std::string hash = CallJson("save create hive safe")["hash"].text();
  StopServer(SIGKILL);
  StartServer();
  EXPECT_EQ(CallJson("save restore hive safe")["hash"].text(), hash);
}

TEST_F(HiveTest, ASecondServerCannotTakeTheFirstOnesPortsOrFolder) {
  const auto serve = [&](const std::string& listen, const std::string& metrics, const std::string& data) {
    const Outcome outcome = Tactus("serve --listen " + listen + " --metrics " + metrics + " --data " + data);
    EXPECT_EQ(outcome.exit_code, 1) << outcome;
    return outcome.err;
  };
  EXPECT_THAT(serve(address_, "off", "other"), HasSubstr(address_));
  EXPECT_THAT(serve("127.0.0.1:0", metrics_address_, "other"), HasSubstr(metrics_address_));
  EXPECT_THAT(serve("127.0.0.1:0", "off", "tactus-data"), HasSubstr("tactus-data"));
  EXPECT_THAT(Call("world get hive"), Prints(_));
}

TEST_F(ServerTest, LimitsComeFromFlags) {
  LaunchServer("--max-worlds 0");
  EXPECT_THAT(std::exchange(server_, nullptr)->Finish(), IsUsageError("--max-worlds must be from 1"));
  StartServer("--max-worlds 1 --workers 1");
  CallJson("world create one hive.yaml");
  EXPECT_THAT(Call("world create two hive.yaml"), FailsWith("RESOURCE_EXHAUSTED", "1"));
}

TEST_F(ServerTest, TheDemoIsLiveAndItsSuggestionsWorkAsTypedOnASecondStartToo) {
  for (int start = 0; start < 2; ++start) {
    LaunchServer("--demo");
    std::string script;
    for (auto line = server_->ReadLine(); line && !line->starts_with("Ctrl-C"); line = server_->ReadLine()) {
      if (line->starts_with("  ")) script += *line + "\n";
    }
    EXPECT_THAT(Shell(script),
                Prints(AllOf(testing::ContainsRegex("flock +running"), HasSubstr("Starling"),
                             testing::ContainsRegex("1000[01] changed"), HasSubstr("selected"))));
    EXPECT_THAT(StopServer(), Prints(""));
  }
}

TEST_F(CommandTest, UnderBazelRunTheDemoSuggestsThePathInTheCheckout) {
  const std::unique_ptr<Process> server = StartShell(
      "export BUILD_WORKSPACE_DIRECTORY=$PWD; exec -a /cache/bazel-out/k8-opt/bin/games/tactus "
      "bazel-bin/tactus serve --demo --listen 127.0.0.1:0 --metrics off");
  ASSERT_TRUE(server->ReadLine().has_value());
  server->Signal(SIGTERM);
  EXPECT_THAT(server->Finish(),
              Prints(HasSubstr("\n  bazel-bin/games/tactus world get flock --server 127.0.0.1:")));
}

}  // namespace
}  // namespace tactus::e2e
