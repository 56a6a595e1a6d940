#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <thread>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/telemetry/http.h"
#include "services/telemetry/metrics.h"
#include "services/telemetry/process.h"

namespace tactus {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(MetricsTest, ABucketIncludesItsTopAndThoseBelow) {
  Metrics metrics;
  for (const std::chrono::nanoseconds lateness : {0ns, 5'000'000ns, 5'000'001ns, 6'000'000'000ns})
    metrics.lateness.Observe(lateness);
  EXPECT_THAT(metrics.Text(), AllOf(HasSubstr("lateness_seconds_bucket{le=\"0.0025\"} 1\n"),
                                    HasSubstr("lateness_seconds_bucket{le=\"0.005\"} 2\n"),
                                    HasSubstr("lateness_seconds_bucket{le=\"5\"} 3\n"),
                                    HasSubstr("lateness_seconds_bucket{le=\"+Inf\"} 4\n"),
                                    HasSubstr("lateness_seconds_sum 6.010000001\n")));
}

TEST(MetricsTest, MoreThreadsThanStripesLoseNoCount) {
  Metrics metrics;
  std::vector<std::jthread> threads(100);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 1234; ++i) metrics.ticks.Observe(1ms);
    });
  }
  threads.clear();
  EXPECT_THAT(metrics.Text(), HasSubstr("tactus_tick_duration_seconds_count 123400\n"));
}

TEST(MetricsTest, AGamesNamesStayInsideTheirLabels) {
  Metrics metrics;
  metrics.Describe({.game = "a\"} 1\nb"});
  metrics.TimeOfSystem("c\\\"").Add(1'500'000'000);
  EXPECT_THAT(metrics.Text(), AllOf(HasSubstr(R"(game="a\"} 1\nb")"), HasSubstr(R"({system="c\\\""} 1.5)")));
}

TEST(ProcessTest, FiguresFollowWhatTheProcessHolds) {
  const ProcessFigures before = ReadProcessFigures();
  const std::ifstream file("/dev/null");
  const std::string memory(size_t{32} << 20, 'x');
  const ProcessFigures after = ReadProcessFigures();
  EXPECT_EQ(memory.find('y'), std::string::npos);
  EXPECT_EQ(after.open_files, before.open_files + 1);
  EXPECT_GT(after.resident_bytes, before.resident_bytes + (16 << 20));
  EXPECT_GT(after.cpu_seconds, before.cpu_seconds);
  EXPECT_GE(after.threads, 1);
}

TEST(ProcessTest, ACpuQuotaOfEitherVersionLimitsTheCores) {
  const std::filesystem::path cgroup = testing::TempDir() + "cgroup";
  std::filesystem::create_directories(cgroup / "cpu");
  const int all = UsableCores(cgroup);
  const auto with = [&](const char* file, const char* text) {
    std::ofstream(cgroup / file) << text;
    return UsableCores(cgroup);
  };
  with("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(with("cpu/cpu.cfs_quota_us", "-1\n"), all);
  EXPECT_EQ(with("cpu/cpu.cfs_quota_us", "100000\n"), 1);
  EXPECT_EQ(with("cpu.max", "max 100000\n"), all);
  EXPECT_EQ(with("cpu.max", "25000 100000\n"), 1);
  EXPECT_EQ(with("cpu.max", "150000 100000\n"), std::min(all, 2));
}

class HttpTest : public testing::Test {
 protected:
  ~HttpTest() override {
    for (const int connection : connections_) close(connection);
  }

  int Connect() {
    const sockaddr_in peer{.sin_family = AF_INET,
                           .sin_port = htons(static_cast<uint16_t>(server_->port())),
                           .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int connection = connections_.emplace_back(socket(AF_INET, SOCK_STREAM, 0));
    EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)), 0);
    return connection;
  }
  std::string Exchange(std::string_view request) {
    const int connection = Connect();
    EXPECT_EQ(write(connection, request.data(), request.size()), std::ssize(request));
    std::string answer;
    std::array<char, 256> block{};
    for (ssize_t size = 0; (size = read(connection, block.data(), block.size())) > 0;)
      answer.append(block.data(), size);
    return answer;
  }
  std::string address() const { return absl::StrCat("127.0.0.1:", server_->port()); }

  std::vector<int> connections_;
  std::unique_ptr<HttpServer> server_ =
      HttpServer::Start("127.0.0.1:0", [](const HttpRequest& request) {
        if (request.path == "/slow") std::this_thread::sleep_for(200ms);
        return HttpResponse{201, request.method + request.path + request.body};
      }).value();
};

TEST_F(HttpTest, CarriesARequestAndItsAnswer) {
  const HttpResponse response = CallHttp(address(), {"PATCH", "/a?b", "{}"}, 60s).value();
  EXPECT_EQ(response.status, 201);
  EXPECT_EQ(response.body, "PATCH/a{}");
  EXPECT_THAT(Exchange("HEAD /a HTTP/1.1\r\n\r\n"), testing::EndsWith("Content-Length: 6\r\n\r\n"));
}

TEST_F(HttpTest, RefusesWhatIsMalformedOrTooLarge) {
  EXPECT_THAT(Exchange("hello\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(Exchange("POST / HTTP/1.1\r\nContent-Length: 1000000\r\n\r\n"),
              AllOf(StartsWith("HTTP/1.1 400"), HasSubstr("limit")));
}

TEST_F(HttpTest, IdleConnectionsKeepNoProbeOut) {
  for (size_t i = 0; i < 2 * HttpServer::kMaxConnections; ++i) Connect();
  EXPECT_EQ(CallHttp(address(), {.path = "/"}, 60s).value().status, 201);
  char byte = 0;
  EXPECT_EQ(recv(connections_.front(), &byte, 1, MSG_DONTWAIT), 0) << "the oldest has been closed";
}

TEST_F(HttpTest, ACallGivesUpInTimeAndATakenPortIsAnError) {
  EXPECT_THAT(CallHttp(address(), {.path = "/slow"}, 1ms).status().message(), "no answer in 1 ms");
  EXPECT_THAT(HttpServer::Start(address(), nullptr).status().message(), HasSubstr("in use"));
}

}  // namespace
}  // namespace tactus
