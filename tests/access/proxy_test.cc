// A server with no tokens, behind a proxy.
#include <array>
#include <memory>

#include "grpcpp/channel.h"
#include "grpcpp/client_context.h"
#include "services/rpc/test_client.h"
#include "tactus/v1/play_service.grpc.pb.h"
#include "tactus/v1/save_service.grpc.pb.h"
#include "tactus/v1/world_service.grpc.pb.h"
#include "tests/web/web_peer.h"

namespace tactus::testing {
namespace {

using ::testing::HasSubstr;

class ProxyTest : public ServerTest {
 protected:
  ProxyTest() {
    options_.web.listen = "127.0.0.1:0";
    Restart();
    Create(1);
  }

  static std::unique_ptr<grpc::ClientContext> Forwarded() {
    auto context = std::make_unique<grpc::ClientContext>();
    context->AddMetadata("x-forwarded-for", "192.0.2.1");
    return context;
  }
  grpc::StatusCode ListOverGrpc() const {
    v1::ListWorldsResponse worlds;
    return v1::WorldService::NewStub(channel_)->ListWorlds(Forwarded().get(), {}, &worlds).error_code();
  }
  WebPeer Browser() const { return WebPeer({PortOf(server_->web_url())}); }
};

TEST_F(ProxyTest, EveryKindOfGrpcCallIsRefused) {
  constexpr auto kDenied = grpc::StatusCode::PERMISSION_DENIED;
  EXPECT_EQ(ListOverGrpc(), kDenied);
  const auto saves = v1::SaveService::NewStub(channel_);
  const auto play = v1::PlayService::NewStub(channel_);
  v1::StreamSnapshotsRequest watch;
  watch.set_name("worlds/w");
  v1::World world;
  const std::array contexts = {Forwarded(), Forwarded(), Forwarded(), Forwarded()};
  EXPECT_EQ(saves->ExportReplay(contexts[0].get(), {})->Finish().error_code(), kDenied);
  EXPECT_EQ(saves->ImportSave(contexts[1].get(), &world)->Finish().error_code(), kDenied);
  EXPECT_EQ(play->Play(contexts[2].get())->Finish().error_code(), kDenied);
  EXPECT_EQ(play->StreamSnapshots(contexts[3].get(), watch)->Finish().error_code(), kDenied);
}

TEST_F(ProxyTest, TheWebPortRefusesCallsAndSocketsAndSaysWhy) {
  for (const char* header : {"Forwarded", "X-Forwarded-Host", "X-Real-IP", "Via"}) {
    const Reply reply = Browser().Call("WorldService/ListWorlds", "{}", {{header, "x"}});
    EXPECT_EQ(reply.status, 403) << header;
    EXPECT_THAT(reply.body, AllOf(HasSubstr("forwarded by a proxy"), HasSubstr("--token-keys")));
    WebPeer socket = Browser();
    socket.Upgrade({{header, "x"}, {"Sec-WebSocket-Protocol", "tactus.v1, bearer.x"}});
    EXPECT_THAT(socket.ReadToEnd().message, HasSubstr("forwarded by a proxy"));
  }
  WebPeer bare_proxy = Browser();
  bare_proxy.SendRaw(
      "POST /tactus.v1.WorldService/ListWorlds HTTP/1.0\r\nHost: localhost\r\nContent-Type: "
      "application/json\r\n\r\n");
  EXPECT_THAT(bare_proxy.ReadReply().body, HasSubstr("forwarded by a proxy"));
}

TEST_F(ProxyTest, AnInsecureServerTakesThem) {
  options_.access.insecure = true;
  Restart();
  EXPECT_EQ(ListOverGrpc(), grpc::StatusCode::OK);
  EXPECT_EQ(Browser().Call("WorldService/ListWorlds", "{}", {{"Via", "1.1 proxy"}}).status, 200);
}

}  // namespace
}  // namespace tactus::testing
