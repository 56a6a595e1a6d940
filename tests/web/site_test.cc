#include "absl/strings/str_cat.h"
#include "services/host/test_game.h"
#include "tests/web/web_fixture.h"

namespace tactus::testing {
namespace {

class SiteTest : public WebTest {
 protected:
  Reply List(const HeaderMap& headers) const { return Call("WorldService/ListWorlds", "{}", headers); }
  std::string StartError() const {
    return std::string(Server::Start(TestGame(), options_).status().message());
  }
};

TEST_F(SiteTest, AddressesLocalhostAndListedNamesAreTheServers) {
  options_.web.allowed_hosts = {"Play.Example"};
  Start();
  for (const char* host :
       {"localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:7421", "[::1]", "play.example:443"})
    EXPECT_EQ(List({{"Host", host}}).status, 200) << host;
}

TEST_F(SiteTest, ASiteThatPointsItsNameHereGetsNothing) {
  Start();
  for (const std::string name : {"other.example", "localhost.other.example", "127.0.0.1.other.example"}) {
    const HeaderMap rebound = {{"Host", name + ":7421"}, {"Origin", "http://" + name + ":7421"}};
    const auto refused = IsError(403, "permission_denied", "--web-hosts");
    EXPECT_THAT(List(rebound), refused);
    EXPECT_THAT(WebPeer(route_).Upgrade(rebound), refused);
    EXPECT_THAT(WebPeer(route_).Ask("GET", "/examples.json", {{"Host", name}}), refused);
  }
}

TEST_F(SiteTest, AMissingMalformedOrRepeatedHostIsRefused) {
  Start();
  for (const char* host :
       {"", "localhost:", "localhost:80@other.example", "[::1", "localhost\r\nHost: localhost"})
    EXPECT_THAT(List({{"Host", host}}), IsError(400, "invalid_argument", "Host header")) << host;
}

TEST_F(SiteTest, OnlyTheServersOwnPagesCanCallByDefault) {
  Start();
  const std::string own = absl::StrCat("http://127.0.0.1:", route_.port);
  EXPECT_EQ(List({{"Origin", own}}).status, 200);
  Join(Hello("w"), {{"Origin", own}});
  for (const std::string& origin : std::vector<std::string>{"https://other.example", "http://127.0.0.1:1",
                                                            "http://127.0.0.1", own + "0", "null", ""}) {
    const auto refused = IsError(403, "permission_denied", "--web-origins");
    const Reply reply = Call("WorldService/DeleteWorld", R"({"name": "worlds/w"})", {{"Origin", origin}});
    EXPECT_THAT(reply, refused) << origin;
    EXPECT_FALSE(reply.headers.contains("access-control-allow-origin"));
    EXPECT_THAT(WebPeer(route_).Upgrade({{"Origin", origin}}), refused);
    EXPECT_THAT(WebPeer(route_).Ask("OPTIONS", "/tactus.v1.WorldService/GetWorld", {{"Origin", origin}}),
                refused);
  }
  EXPECT_EQ(GetWorld().name(), "worlds/w");
}

TEST_F(SiteTest, AListedSiteGetsCorsForAnswersAndErrorsAlike) {
  options_.web.allowed_origins = {"https://Game.Example:443/"};
  Start();
  const HeaderMap game = {{"Origin", "https://game.example"}};
  Reply preflight = WebPeer(route_).Ask("OPTIONS", "/tactus.v1.WorldService/GetWorld", game);
  EXPECT_EQ(preflight.status, 204);
  EXPECT_THAT(preflight.headers["access-control-allow-headers"], HasSubstr("Authorization"));
  for (Reply reply : {preflight, List(game), Call("WorldService/GetWorld", "{}", game)})
    EXPECT_EQ(reply.headers["access-control-allow-origin"], "https://game.example") << reply;
  Join(Hello("w"), game);
  EXPECT_EQ(List({{"Origin", "http://game.example"}}).status, 403);
}

TEST_F(SiteTest, ListsThatCouldNeverMatchStopTheStart) {
  for (const char* origin : {"game.example", "https://game.example/play", "https://*.example"}) {
    options_.web.allowed_origins = {origin};
    EXPECT_THAT(StartError(), HasSubstr("--web-origins takes origins such as")) << origin;
  }
  options_.web.allowed_hosts = {"play.example:443"};
  EXPECT_THAT(StartError(), HasSubstr("--web-hosts takes names with no port"));
}

TEST_F(SiteTest, AServerWithoutTokensCannotAllowEverySite) {
  options_.web.allowed_origins = {"*"};
  EXPECT_THAT(StartError(), HasSubstr("would let any site control this server"));
  std::swap(options_.web.allowed_origins, options_.web.allowed_hosts);
  EXPECT_THAT(StartError(), HasSubstr("would let any site control this server"));
}

}  // namespace
}  // namespace tactus::testing
