// clients/cpp with TLS and tokens.
#include "clients/cpp/client.h"

#include <string>

#include "clients/cpp/channel.h"
#include "grpcpp/generic/callback_generic_service.h"
#include "grpcpp/security/server_credentials.h"
#include "grpcpp/server_builder.h"
#include "grpcpp/support/channel_arguments.h"
#include "services/access/secret_file.h"
#include "sim/netplay/redirect.h"
#include "tests/access/fixture.h"

namespace tactus::testing {
namespace {

// A TLS server that says that the world is at `next`, or with none at itself.
class Signpost : grpc::CallbackGenericService {
 public:
  Signpost(const TestCertificate& own, std::string next) : next_(std::move(next)) {
    grpc::SslServerCredentialsOptions tls;
    tls.pem_key_cert_pairs.push_back({own.private_key, own.certificate});
    grpc::ServerBuilder builder;
    builder.AddListeningPort("127.0.0.1:0", grpc::SslServerCredentials(tls), &port_);
    server_ = builder.RegisterCallbackGenericService(this).BuildAndStart();
  }

  std::string address() const { return absl::StrCat("127.0.0.1:", port_); }
  int calls() const { return calls_; }

 private:
  struct Answer : grpc::ServerGenericBidiReactor {
    void OnDone() override { delete this; }
  };

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* /*context*/) override {
    ++calls_;
    auto* const answer = new Answer;
    answer->Finish(
        {grpc::UNAVAILABLE, netplay::WorldIsElsewhere("w", next_.empty() ? address() : next_).message()});
    return answer;
  }

  const std::string next_;
  int port_ = 0;
  std::atomic<int> calls_ = 0;
  std::unique_ptr<grpc::Server> server_;
};

class ClientTest : public AccessTest {
 protected:
  void Start() {
    options_.access.tls_cert_file = own_.certificate_file;
    options_.access.tls_key_file = own_.key_file;
    Restart();
    ASSERT_THAT(server_->EnsureWorld("w", {.scene = {"test.yaml", TestSceneText(1)}}), IsOk());
  }
  absl::Status Spectate(std::optional<TlsOptions> tls) const {
    const Credentials credentials{.tls = std::move(tls), .token = SpectatorToken()};
    return Client::Connect(server_->address(), {.world = "w"}, {.credentials = credentials}).status();
  }

  const TestAuthority authority_;
  const TestAuthority stranger_;
  const TestCertificate own_ = authority_.Issue();
  const TlsOptions trusting_{.authorities = authority_.certificate()};
};

TEST_F(ClientTest, ItJoinsOnlyAServerWhoseCertificateItTrustsUnderTheRightName) {
  Start();
  EXPECT_THAT(Spectate(trusting_), IsOk());
  EXPECT_THAT(Spectate(TlsOptions{.authorities = authority_.certificate(), .server_name = "localhost"}),
              IsOk());
  EXPECT_EQ(Spectate(TlsOptions{.authorities = authority_.certificate(), .server_name = "other.test"}).code(),
            Code::kUnavailable);
  EXPECT_EQ(Spectate(TlsOptions{.authorities = stranger_.certificate()}).code(), Code::kUnavailable);
  EXPECT_EQ(Spectate(std::nullopt).code(), Code::kUnavailable);
  EXPECT_THAT(Spectate(TlsOptions{.authorities = "junk"}),
              FailsWith(Code::kInvalidArgument, "no PEM certificate"));
}

TEST_F(ClientTest, AServerThatAsksForCertificatesTakesOnlyThoseOfItsAuthority) {
  options_.access.tls_client_ca_file = authority_.file();
  Start();
  const auto showing = [&](const TestCertificate& shown) {
    return TlsOptions{authority_.certificate(), shown.certificate, shown.private_key};
  };
  EXPECT_THAT(Spectate(showing(authority_.Issue())), IsOk());
  EXPECT_EQ(Spectate(showing(stranger_.Issue())).code(), Code::kUnavailable);
  EXPECT_EQ(Spectate(trusting_).code(), Code::kUnavailable);
}

TEST_F(ClientTest, ARenewedCertificateIsServedOnceItsKeyHasComeAndNobodyIsDropped) {
  Start();
  const auto client = Client::Connect(server_->address(), {.world = "w", .player = 1},
                                      {.credentials = {.tls = trusting_, .token = PlayerToken(1)}})
                          .value();
  const TestCertificate renewed = stranger_.Issue();
  ASSERT_THAT(WriteSecretFile(own_.certificate_file, renewed.certificate), IsOk());
  absl::SleepFor(10 * options_.access.recheck_interval);
  EXPECT_THAT(Spectate(trusting_), IsOk());

  ASSERT_THAT(WriteSecretFile(own_.key_file, renewed.private_key), IsOk());
  while (!Spectate(TlsOptions{.authorities = stranger_.certificate()}).ok())
    ASSERT_THAT(client->Update(), IsOk());
  EXPECT_EQ(Spectate(trusting_).code(), Code::kUnavailable);
  EXPECT_THAT(client->Update(), IsOk());
  EXPECT_EQ(client->stats().reconnects, 0);
}

TEST_F(ClientTest, WithASourceOfTokensItOutlivesOneAndWithoutItIsToldWhy) {
  Start();
  std::string newest = PlayerToken(1);
  const auto renewing =
      Client::Connect(server_->address(), {.world = "w", .player = 1},
                      {.credentials = {.tls = trusting_, .token_source = [&] { return newest; }}})
          .value();
  const auto fixed = Client::Connect(server_->address(), {.world = "w", .player = 2},
                                     {.credentials = {.tls = trusting_, .token = PlayerToken(2)}})
                         .value();
  newest = Lasting({.role = Role::kPlayer, .world = "w", .player = 1});
  hours_ahead_ = 2;
  while (fixed->Update().ok() || renewing->stats().reconnects == 0 || !renewing->connected()) {
    renewing->Wait(std::chrono::milliseconds(10));
    ASSERT_THAT(renewing->Update(), IsOk());
  }
  EXPECT_THAT(fixed->Update(), FailsWith(Code::kUnauthenticated, "expired"));
}

TEST_F(ClientTest, ARedirectKeepsTlsAndTheTokenGoesOnlyToATrustedServer) {
  Start();
  const auto join = [&](const Signpost& first) {
    return Client::Connect(first.address(), {.world = "w"},
                           {.credentials = {.tls = trusting_, .token = SpectatorToken()}})
        .status();
  };
  EXPECT_THAT(join(Signpost(own_, server_->address())), IsOk());
  for (const TestCertificate& wrong : {stranger_.Issue(), authority_.Issue("DNS:other.test")}) {
    const Signpost impostor(wrong, server_->address());
    EXPECT_EQ(join(Signpost(own_, impostor.address())).code(), Code::kUnavailable);
    EXPECT_EQ(impostor.calls(), 0);
  }
  const Signpost circle(own_, "");
  EXPECT_THAT(join(circle), FailsWith(Code::kUnavailable, "is on the server at"));
  EXPECT_EQ(circle.calls(), 1 + netplay::kMaxRedirects);
}

TEST_F(ClientTest, APlayersTokenNamesTheSeatAndTakesItFromAnEarlierClient) {
  Start();
  const ConnectOptions connect{.credentials = {.tls = trusting_, .token = PlayerToken(4)}};
  const auto first = Client::Connect(server_->address(), {.world = "w", .game = TestGame()}, connect).value();
  const auto second =
      Client::Connect(server_->address(), {.world = "w", .game = TestGame()}, connect).value();
  while (first->Update().ok()) first->Wait(std::chrono::milliseconds(10));
  EXPECT_EQ(first->Update().code(), Code::kAborted);
  EXPECT_THAT(second->Update(), IsOk());
  EXPECT_TRUE(second->world()->HasSeat(4));
  EXPECT_THAT(Client::Connect(server_->address(), {.world = "w", .player = 5}, connect).status(),
              FailsWith(Code::kPermissionDenied, "player 4"));
}

// A route connects only when it is used, and none of these is.
TEST(RouteTest, ATokenGoesInPlainTextOnlyToThisMachine) {
  const auto open = [](std::string_view address, const Credentials& credentials) {
    return internal::OpenRoute(address, credentials, {}).status();
  };
  for (const char* address : {"127.0.0.1:1", "localhost:1", "[::1]:1"})
    EXPECT_THAT(open(address, {.token = "t"}), IsOk());
  for (const char* address : {"game.test:1", "127.0.0.1.game.test:1", "192.0.2.1:1"})
    EXPECT_THAT(open(address, {.token = "t"}), FailsWith(Code::kFailedPrecondition, "plain text"));
  for (const char* address : {"", "host", "unix:/a/socket", "a:1,b:2"})
    EXPECT_THAT(open(address, {}), FailsWith(Code::kInvalidArgument, "HOST:PORT"));
  EXPECT_THAT(open("localhost:1", {.token = "two\nlines"}), FailsWith(Code::kInvalidArgument, "token"));
}

TEST(RouteTest, AnotherMachineCannotRedirectToThisOne) {
  EXPECT_THAT(internal::CheckRedirect("a.test:1", "b.test:1"), IsOk());
  EXPECT_THAT(internal::CheckRedirect("a.test:1", "192.0.2.1:1"), IsOk());
  EXPECT_THAT(internal::CheckRedirect("localhost:1", "127.0.0.1:2"), IsOk());
  for (const char* next : {"127.0.0.1:1", "localhost:1", "0.0.0.0:1", "[::1]:1", "[::ffff:127.0.0.1]:1",
                           "127.1:1", "0:1", "[::0]:1", "a.LOCALHOST.:1"})
    EXPECT_THAT(internal::CheckRedirect("a.test:1", next),
                FailsWith(Code::kFailedPrecondition, "this machine"));
}

}  // namespace
}  // namespace tactus::testing
