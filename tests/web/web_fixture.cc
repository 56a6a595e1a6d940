#include "tests/web/web_fixture.h"

#include <chrono>
#include <thread>

#include "absl/log/check.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/host/test_game.h"

namespace tactus::testing {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Field;
using ::testing::Pair;

::testing::Matcher<Reply> IsError(int status, const std::string& code, const std::string& cause) {
  return AllOf(Field(&Reply::status, status),
               Field(&Reply::headers, Contains(Pair("content-type", "application/json"))),
               Field(&Reply::body, AllOf(HasSubstr(R"("code":")" + code + '"'), HasSubstr(cause))));
}

::testing::Matcher<Ending> EndsWith(absl::StatusCode code, const std::string& cause) {
  return AllOf(Field(&Ending::code, static_cast<int>(code)), Field(&Ending::message, HasSubstr(cause)),
               Field(&Ending::close_code, 1000));
}

v1::PlayRequest Hello(std::string_view world, std::optional<int64_t> player) {
  v1::PlayRequest request;
  request.mutable_hello()->set_world(absl::StrCat("worlds/", world));
  if (player) {
    request.mutable_hello()->set_player(*player);
    request.mutable_hello()->set_resume_token(absl::StrCat("the token of player ", *player));
  }
  return request;
}

v1::PlaySnapshot NextSnapshot(WebPeer& peer) {
  while (const std::optional<v1::PlayResponse> response = peer.Receive()) {
    if (response->has_snapshot()) return response->snapshot();
  }
  ADD_FAILURE() << peer.ReadToEnd();
  return {};
}

void Acknowledge(WebPeer& peer, const v1::PlaySnapshot& snapshot) {
  v1::PlayRequest request;
  request.set_acknowledge(snapshot.sequence());
  peer.Send(request);
}

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

void WebTest::Start() {
  absl::StatusOr<std::unique_ptr<Server>> started = Server::Start(TestGame(), options_);
  CHECK_OK(started);
  server_ = *std::move(started);
  route_.port = PortOf(server_->web_url());
  AddWorld("w", TestSceneText(3) + "\nplay: {hold_seat: 1h}\n");
}

void WebTest::AddWorld(const std::string& id, const std::string& scene) {
  CHECK_OK(server_->EnsureWorld(id, {.scene = {"scene.yaml", scene}}));
}

v1::World WebTest::GetWorld(const HeaderMap& headers) const {
  HeaderMap all = headers;
  all["Content-Type"] = "application/proto";
  const Reply reply = Call("WorldService/GetWorld", "\x0a\x08worlds/w", all);
  v1::World world;
  EXPECT_TRUE(reply.status == 200 && world.ParseFromString(reply.body)) << reply;
  return world;
}

std::unique_ptr<WebPeer> WebTest::Open(const HeaderMap& headers) const {
  auto peer = std::make_unique<WebPeer>(route_);
  const Reply reply = peer->Upgrade(headers);
  EXPECT_EQ(reply.status, 101) << reply;
  return peer;
}

std::unique_ptr<WebPeer> WebTest::Join(const v1::PlayRequest& hello, const HeaderMap& headers) const {
  std::unique_ptr<WebPeer> peer = Open(headers);
  peer->Send(hello);
  EXPECT_TRUE(peer->Receive().value_or(v1::PlayResponse()).has_welcome()) << peer->ReadToEnd();
  return peer;
}

bool WebTest::MetricsShow(std::string_view line) const {
  return Eventually([&] {
    const Reply reply = WebPeer({PortOf(server_->metrics_address())}).Ask("GET", "/metrics");
    return absl::StrContains(reply.body, absl::StrCat(line, "\n"));
  });
}

}  // namespace tactus::testing
