#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/server/server.h"
#include "tactus/v1/resources.pb.h"
#include "tests/web/web_peer.h"

namespace tactus::testing {

using ::testing::HasSubstr;

// A Reply with a Connect error.
::testing::Matcher<Reply> IsError(int status, const std::string& code, const std::string& cause);
// An Ending that was sent whole.
::testing::Matcher<Ending> EndsWith(absl::StatusCode code, const std::string& cause);

v1::PlayRequest Hello(std::string_view world, std::optional<int64_t> player = std::nullopt);
v1::PlaySnapshot NextSnapshot(WebPeer& peer);
void Acknowledge(WebPeer& peer, const v1::PlaySnapshot& snapshot);
// Polls for up to a minute.
bool Eventually(const std::function<bool()>& condition);

// A real server of TestGame, with the world `w`: three balls, and seats that are held for an hour.
class WebTest : public ::testing::Test {
 protected:
  // Set `options_` first.
  void Start();
  void AddWorld(const std::string& id, const std::string& scene);

  // Each on a new connection.
  Reply Call(std::string_view method, std::string_view body, const HeaderMap& headers = {}) const {
    return WebPeer(route_).Call(method, body, headers);
  }
  v1::World GetWorld(const HeaderMap& headers = {}) const;
  std::unique_ptr<WebPeer> Open(const HeaderMap& headers = {}) const;
  // Returns after the Welcome.
  std::unique_ptr<WebPeer> Join(const v1::PlayRequest& hello, const HeaderMap& headers = {}) const;

  // Whether /metrics comes to have a line that ends so.
  bool MetricsShow(std::string_view line) const;

  ServerOptions options_ = {
      .listen = "127.0.0.1:0", .metrics = "127.0.0.1:0", .web = {.listen = "127.0.0.1:0"}};
  std::unique_ptr<Server> server_;
  Route route_;
};

}  // namespace tactus::testing
