// What a stream shows its caller, and when it is refused or ended.
#include <deque>
#include <string>

#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "services/access/key_set.h"
#include "services/access/secret_file.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/builtins.h"
#include "tactus/v1/play_service.grpc.pb.h"
#include "tactus/v1/save_service.grpc.pb.h"
#include "tests/access/fixture.h"

namespace tactus::testing {
namespace {

using absl::StrCat;
using ::testing::ElementsAre;
using ::testing::Key;

// Everyone sees entity 1, player 9 sees 2, and team 5 sees 3. Entity 4 is no ghost.
constexpr std::string_view kHideouts = R"(
seed: 987654321
prototypes:
  - {type: entity, id: Prop, components: [{type: Position}]}
  - {type: entity, id: Rock, parent: Prop, components: [{type: Ghost}]}
  - {type: entity, id: Spy, parent: Prop, components: [{type: Ghost, visible_to: owner}, {type: GhostOwner, player: 9}]}
  - {type: entity, id: Base, parent: Prop, components: [{type: Ghost, visible_to: team}, {type: GhostTeam, team: 5}]}
spawn: [{prototype: Rock}, {prototype: Spy}, {prototype: Base}, {prototype: Prop}]
)";
constexpr std::string_view kResumable = ", 'resume_token': 'AAAAAAAAAAAAAAAAAAAAAAAA'";

class StreamsTest : public AccessTest {
 protected:
  // A game with nothing server-only, which so can have lockstep clients.
  StreamsTest() {
    game_ = *BuildGame([](GameBuilder&) {});
    Restart();
    CreateFrom(kHideouts);
  }

  // Starts again, with a game that has the server-only component Secret.
  void AddSecrets(std::string_view scene) {
    Do("DeleteWorld", "{'name': 'worlds/w'}");
    game_ = TestGame();
    Restart();
    CreateFrom(scene);
  }
};

TEST_F(StreamsTest, APlayerTakesItsOwnSeatAndTeamAndNoOthers) {
  Player member = Play(keys_.Token({.role = Role::kPlayer, .world = "w", .player = 1, .team = 5}));
  EXPECT_EQ(member.Next().value().welcome().player(), 1);
  member.NextSnapshot();
  EXPECT_THAT(member.ghosts(), ElementsAre(Key(1), Key(3)));

  EXPECT_THAT(Play(PlayerToken(2), ", 'player': 9").Drain(), FailsWith(Code::kPermissionDenied, "player 2"));
  EXPECT_THAT(Play(PlayerToken(2), ", 'team': 5").Drain(), FailsWith(Code::kPermissionDenied, "no team"));
  EXPECT_THAT(Play(PlayerToken(1)).Drain(), FailsWith(Code::kAlreadyExists, "player 1"));
  EXPECT_THAT(Play(SpectatorToken(), ", 'player': 9").Drain(),
              FailsWith(Code::kPermissionDenied, "spectator"));
}

TEST_F(StreamsTest, AWatcherCannotBorrowAnotherPlayersEyes) {
  const std::string as_spy = "{'name': 'worlds/w', 'player': 9}";
  for (const std::string& token : {SpectatorToken(), PlayerToken(2)}) {
    EXPECT_EQ(Watcher(server_->address(), as_spy, token).Drain().code(), Code::kPermissionDenied);
    Watcher plain(server_->address(), "{'name': 'worlds/w'}", token);
    ASSERT_THAT(plain.Next().status(), IsOk());
    EXPECT_THAT(plain.ghosts(), ElementsAre(Key(1)));
  }
  Watcher owner(server_->address(), "{'name': 'worlds/w'}", PlayerToken(9));
  ASSERT_THAT(owner.Next().status(), IsOk());
  EXPECT_THAT(owner.ghosts(), ElementsAre(Key(1), Key(2)));
}

TEST_F(StreamsTest, TheWholeWorldGoesOnlyWhereTheSceneOrTheTokenSaysSo) {
  const std::string start = StrCat(", 'game': {'name': '", game_->name(), "', 'version': ", game_->version(),
                                   ", 'rules_version': ", kRulesVersion, "}, 'mode': ");
  const std::string lockstep = start + "'CLIENT_MODE_LOCKSTEP'";
  for (const std::string& mode : {lockstep, start + "'CLIENT_MODE_ROLLBACK'"}) {
    for (const std::string& token : {SpectatorToken(), PlayerToken(1)})
      EXPECT_THAT(Play(token, mode).Drain(), FailsWith(Code::kPermissionDenied, "play.modes"));
  }
  EXPECT_THAT(Play(keys_.Token({.world = "w", .whole_world = true}), lockstep).Next().status(), IsOk());
  Do("DeleteWorld", "{'name': 'worlds/w'}");
  CreateFrom(StrCat(kHideouts, "play: {modes: [lockstep]}"));
  EXPECT_THAT(Play(PlayerToken(1), lockstep).Next().status(), IsOk());
}

TEST_F(StreamsTest, AGhostClientCannotAskForTheStateDumpOfADesync) {
  Player player = Play(PlayerToken(1));
  player.NextSnapshot();
  player.Send("{'desync_notice': {'first': {'epoch': 1, 'frame': 1}, 'fingerprints': [1]}}");
  EXPECT_THAT(player.Drain(), FailsWith(Code::kInvalidArgument, "only a lockstep or rollback client"));
}

TEST_F(StreamsTest, AMarkerFindsNothingThatIsHiddenByCallOrByCommand) {
  Player player = Play(PlayerToken(1));
  player.NextSnapshot();
  for (const int target : {1, 2, 3, 4, 5}) {
    const Code expected = target == 1 ? Code::kOk : Code::kNotFound;
    EXPECT_EQ(CallAs(PlayerToken(1), "SetMarker",
                     StrCat("{'parent': 'worlds/w', 'player': 1, 'target': ", target, "}"))
                  .code(),
              expected)
        << target;
    player.Send(StrCat("{'command': {'type': 'SetMarker', 'sequence': ", target,
                       ", 'fields': {'target': ", target, "}}}"));
    v1::PlayResponse response;
    while (!response.has_outcome()) response = player.Next().value();
    EXPECT_EQ(static_cast<Code>(response.outcome().code()), expected) << target;
  }
}

TEST_F(StreamsTest, ListingAModeThatTheGameCannotAdmitLetsNobodyMarkMore) {
  AddSecrets(StrCat("play: {modes: [ghost, rollback]}", kHideouts));
  EXPECT_THAT(CallAs(PlayerToken(1), "SetMarker", "{'parent': 'worlds/w', 'player': 1, 'target': 4}"),
              FailsWith(Code::kNotFound, "4"));
}

TEST_F(StreamsTest, AGhostClientIsNotToldTheSeed) {
  const std::string image =
      Play(PlayerToken(1), ", 'wants_content': true").Next().value().welcome().content();
  const Result<WorldState> state = ReadImage(game_, image);
  ASSERT_TRUE(state.ok());
  EXPECT_EQ(state->content().settings().seed, 0);
}

TEST_F(StreamsTest, AnExpiredTokenEndsItsStreamsAndTheSeatWaitsForANewOne) {
  Player player = Play(PlayerToken(1), kResumable);
  player.NextSnapshot();
  Watcher watcher(server_->address(), "{'name': 'worlds/w'}", SpectatorToken());
  ASSERT_THAT(watcher.Next().status(), IsOk());
  hours_ahead_ = 2;
  EXPECT_THAT(player.Drain(), FailsWith(Code::kUnauthenticated, "expired"));
  EXPECT_THAT(watcher.Drain(), FailsWith(Code::kUnauthenticated, "expired"));
  const std::string renewed = Lasting({.role = Role::kPlayer, .world = "w", .player = 1});
  EXPECT_THAT(Play(renewed, StrCat(kResumable, ", 'resuming': true")).Next().status(), IsOk());
}

TEST_F(StreamsTest, APlayersOwnTokenTakesItsSeatFromAnAdminAndNotTheReverse) {
  const std::string as_player = ", 'player': 1";
  Player admin = Play(token_, StrCat(as_player, kResumable));
  admin.NextSnapshot();
  EXPECT_THAT(Play(token_, as_player).Drain(), FailsWith(Code::kAlreadyExists, "already playing"));
  {
    Player player = Play(PlayerToken(1));
    EXPECT_EQ(player.Next().value().welcome().player(), 1);
    EXPECT_EQ(admin.Drain().code(), Code::kAborted);
    EXPECT_THAT(Play(token_, StrCat(as_player, kResumable)).Drain(),
                FailsWith(Code::kAlreadyExists, "already playing"));
    hours_ahead_ = 2;
    EXPECT_THAT(player.Drain(), FailsWith(Code::kUnauthenticated, "expired"));
  }
  EXPECT_THAT(Play(token_, as_player).Drain(), FailsWith(Code::kAlreadyExists, "that player's own token"));
  // It would be refused if the seat had been given up.
  Player renewed = Play(Lasting({.role = Role::kPlayer, .world = "w", .player = 1}),
                        StrCat(kResumable, ", 'resuming': true"));
  EXPECT_EQ(renewed.Next().value().welcome().player(), 1);
}

TEST_F(StreamsTest, AnExportEndsWhenItsTokenExpires) {
  Do("CreateSave", "{'parent': 'worlds/w', 'save_id': 's'}");
  // A window so small that the server's first write waits for this client.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 64);
  const auto stub = v1::SaveService::NewStub(
      grpc::CreateCustomChannel(server_->address(), grpc::InsecureChannelCredentials(), arguments));
  grpc::ClientContext context;
  context.AddMetadata("authorization", "Bearer " + keys_.Token({.role = Role::kAdmin}));
  v1::ExportSaveRequest request;
  request.set_name("worlds/w/saves/s");
  const auto reader = stub->ExportSave(&context, request);
  reader->WaitForInitialMetadata();
  hours_ahead_ = 2;
  int parts = 0;
  for (v1::ExportSaveResponse part; reader->Read(&part);) ++parts;
  EXPECT_EQ(parts, 1);
  EXPECT_EQ(reader->Finish().error_code(), grpc::UNAUTHENTICATED);
}

TEST_F(StreamsTest, KeysRotateWithNoRestartAndAWithdrawnOneEndsItsStreams) {
  Player old = Play(PlayerToken(1));
  old.NextSnapshot();
  const TestKeys next(Algorithm::kEdDSA);
  const std::string token = next.Token({.role = Role::kPlayer, .world = "w", .player = 2});
  EXPECT_EQ(CallAs(token, "GetCaller", "{}").code(), Code::kUnauthenticated);

  ASSERT_THAT(WriteSecretFile(keys_.file(), WriteKeySet(std::vector{keys_.key(), next.key()})), IsOk());
  while (!CallAs(token, "GetCaller", "{}").ok()) absl::SleepFor(absl::Milliseconds(5));
  Player young = Play(token);
  young.NextSnapshot();
  old.Sync();

  ASSERT_THAT(WriteSecretFile(keys_.file(), WriteKeySet(std::vector{next.key()})), IsOk());
  EXPECT_THAT(old.Drain(), FailsWith(Code::kUnauthenticated, "withdrawn"));
  young.Sync();
}

TEST_F(StreamsTest, OneCallerCannotTakeAllTheStreamsOrCalls) {
  const std::string greedy = keys_.Token({.world = "w", .max_streams = 2, .subject = "greedy"});
  std::deque<Watcher> watchers;
  const auto watch = [&](const std::string& token) {
    return watchers.emplace_back(server_->address(), "{'name': 'worlds/w'}", token).Next().status();
  };
  for (int i = 0; i < 2; ++i) ASSERT_THAT(watch(greedy), IsOk());
  EXPECT_THAT(watch(greedy), FailsWith(Code::kResourceExhausted, "limit of 2 streams"));
  EXPECT_THAT(watch(SpectatorToken()), IsOk());
  watchers.pop_front();
  while (!watch(greedy).ok()) absl::SleepFor(absl::Milliseconds(5));

  absl::Status status;
  for (int i = 0; i < 10'000 && status.ok(); ++i) status = CallAs(greedy, "GetCaller", "{}");
  EXPECT_THAT(status, FailsWith(Code::kResourceExhausted, "limit of 8 calls a second"));
  EXPECT_THAT(CallAs(PlayerToken(1), "GetCaller", "{}"), IsOk());
}

TEST_F(StreamsTest, TheServersLimitsOnStreamsRateAndSizeEachNameThemselves) {
  options_.limits.max_streams = 3;
  options_.limits.max_input_rate = 2;
  Restart();
  CreateFrom(kHideouts);
  Player hasty = Play(PlayerToken(1));
  Player wordy = Play(PlayerToken(2));
  Player quiet = Play(PlayerToken(3));
  for (Player* player : {&hasty, &wordy, &quiet})
    EXPECT_EQ(player->Next().value().welcome().limits().max_messages_per_second(), 2);
  EXPECT_THAT(Play(PlayerToken(4)).Drain(), FailsWith(Code::kResourceExhausted, "limit of 3 streams"));

  for (int i = 0; i < 500; ++i) hasty.Send("{'view': {}}");
  EXPECT_THAT(hasty.Drain(), FailsWith(Code::kResourceExhausted, "2 messages"));
  wordy.Send(StrCat("{'command': {'type': '", std::string(70'000, 'x'), "'}}"));
  EXPECT_THAT(wordy.Drain(), FailsWith(Code::kInvalidArgument, "at most 65536 bytes"));
  quiet.Sync();
}

TEST_F(StreamsTest, ACompressedRequestIsRefused) {
  const auto channel = grpc::CreateChannel(server_->address(), grpc::InsecureChannelCredentials());
  for (const grpc_compression_algorithm algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP}) {
    grpc::ClientContext context;
    context.set_compression_algorithm(algorithm);
    v1::StreamSnapshotsRequest request;
    request.set_name(std::string(10'000, 'x'));
    const grpc::Status status =
        v1::PlayService::NewStub(channel)->StreamSnapshots(&context, request)->Finish();
    EXPECT_EQ(status.error_code(), grpc::StatusCode::UNIMPLEMENTED) << status.error_message();
  }
}

TEST_F(StreamsTest, ACommandCannotAskAboutAServerOnlyType) {
  AddSecrets(kHideouts);
  Player player = Play(PlayerToken(1));
  ASSERT_THAT(player.Next(), IsOk());
  player.Send("{'command': {'sequence': 1, 'type': 'Secret', 'fields': {'x': 1}}}");
  EXPECT_THAT(player.Drain(), FailsWith(Code::kInvalidArgument, "unknown command"));
}

// gRPC counts pings by the real clock. By default a server closes the connection at the fourth that comes
// within five minutes, so any interval that passes here does too if it is longer.
TEST_F(StreamsTest, APausedWorldKeepsAClientThatPingsEverySixSecondsButNotOneThatFloods) {
  const auto watch_until_deadline = [&](int ping_ms, absl::Duration time) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, ping_ms);
    arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    v1::PlayService::Stub stub(
        grpc::CreateCustomChannel(server_->address(), grpc::InsecureChannelCredentials(), arguments));
    grpc::ClientContext context;
    context.AddMetadata("authorization", "Bearer " + token_);
    context.set_deadline(absl::ToChronoTime(absl::Now() + time));
    v1::StreamSnapshotsRequest request;
    request.set_name("worlds/w");
    const auto stream = stub.StreamSnapshots(&context, request);
    for (v1::Snapshot snapshot; stream->Read(&snapshot);) {
    }
    return stream->Finish();
  };
  const grpc::Status flooding = watch_until_deadline(100, absl::Minutes(1));
  EXPECT_THAT(flooding.error_message(), ::testing::ContainsRegex("oo.many.pings"));
  const grpc::Status patient = watch_until_deadline(6000, absl::Seconds(27));
  EXPECT_EQ(patient.error_code(), grpc::DEADLINE_EXCEEDED) << patient.error_message();
}

}  // namespace
}  // namespace tactus::testing
