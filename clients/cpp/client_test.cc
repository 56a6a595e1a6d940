#include "clients/cpp/client.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <sstream>

#include "clients/cpp/example.h"
#include "examples/arena/controls.h"
#include "examples/arena/players.h"
#include "examples/arena/weapons.h"
#include "services/server/server.h"
#include "sim/systems/builtins.h"
#include "sim/systems/markers.h"

namespace tactus {
namespace {

using ::testing::HasSubstr;

std::string ReadText(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::optional<Entity> FighterOf(const Client& client, PlayerId player) {
  std::optional<Entity> fighter;
  client.world()->Each([&](Entity entity, const arena::Avatar& avatar) {
    if (avatar.player == player) fighter = entity;
  });
  return fighter;
}

SceneSource BigScene() {
  return {{"big.yaml", R"(
tick_rate: 1
prototypes:
  - {type: entity, id: Star, components: [{type: Position}, {type: Ghost, mode: predicted}]}
spawn:
  - {prototype: Star, count: 600000, area: {min: [-1000000000, -1000000000, -1000000000], max: [1000000000, 1000000000, 1000000000]}}
)"}};
}

class ClientTest : public ::testing::Test {
 protected:
  void SetUp() override {
    server_ = Server::Start(game_, {.listen = "127.0.0.1:0", .metrics = ""}).value();
    ASSERT_EQ(server_->EnsureWorld("demo", ReadSceneSource("examples/arena/arena.yaml").value()),
              absl::OkStatus());
  }
  Client& Join(const ClientOptions& options, const ConnectOptions& connect = {}) {
    return *clients_.emplace_back(Client::Connect(server_->address(), options, connect).value());
  }
  // Updates every open client until `done`, for at most about a minute.
  bool PlayUntil(const std::function<bool()>& done) {
    for (int frame = 0; frame < 3000; ++frame) {
      clients_[0]->Wait(std::chrono::milliseconds(20));
      for (const auto& client : clients_) client->Update().IgnoreError();
      if (done()) return true;
    }
    return false;
  }

  std::shared_ptr<const Game> game_ = *BuildGame(DefineGame);
  std::unique_ptr<Server> server_;
  std::vector<std::unique_ptr<Client>> clients_;
};

TEST_F(ClientTest, TwoPlayersSeeEachOtherAndAThinSpectatorFollows) {
  Client& first = Join({.world = "demo", .player = 1, .game = game_});
  ASSERT_EQ(first.Update(), absl::OkStatus());
  EXPECT_GE(first.appearances().size(), 14);
  Client& second = Join({.world = "demo", .player = 2, .game = game_});
  Client& thin = Join({.world = "demo"});
  ASSERT_TRUE(PlayUntil([&] { return FighterOf(first, 2) && FighterOf(second, 2); }));
  const Entity fighter = *FighterOf(first, 2);
  EXPECT_EQ(FighterOf(second, 2), fighter);

  const Vec3 start = first.world()->Position(fighter);
  ASSERT_EQ(second.SendInput(arena::Controls{.move = {-start.x, -start.y}, .fire = true}), absl::OkStatus());
  bool heard_shot = false;
  EXPECT_TRUE(PlayUntil([&] {
    for (const netplay::Event& event : first.events())
      heard_shot |= EventAs<arena::ShotEvent>(event).value_or(arena::ShotEvent()).shooter == fighter;
    return heard_shot && Distance(first.world()->Position(fighter), start) > 1 &&
           thin.snapshot().Find(fighter);
  }));
  EXPECT_FALSE(thin.world());
  EXPECT_GT(thin.stats().bytes_received, thin.stats().snapshot_bytes);
  EXPECT_EQ(thin.SendInput(arena::Controls()).code(), absl::StatusCode::kFailedPrecondition);

  EXPECT_EQ(second.Close(), absl::OkStatus());
  EXPECT_EQ(second.Update().code(), absl::StatusCode::kCancelled);
  const GhostAppearance gone{fighter, GhostAppearance::Reason::kDestroyed};
  EXPECT_TRUE(PlayUntil([&] { return std::ranges::count(first.appearances(), gone) == 1; }));

  thin.SetView({.center = {500, 500, 0}, .radius = 1});
  EXPECT_TRUE(PlayUntil([&] { return thin.stats().ghosts < 8; }));
}

TEST_F(ClientTest, EveryModePlaysOneArenaOnASlowNetworkAndComesBackAfterARestart) {
  using std::chrono::milliseconds;
  const ServerOptions stored{
      .listen = "127.0.0.1:0", .metrics = "", .data_folder = ::testing::TempDir() + "/every_mode"};
  server_ = Server::Start(game_, stored).value();
  ASSERT_EQ(server_->EnsureWorld("demo", ReadSceneSource("examples/arena/arena.yaml").value()),
            absl::OkStatus());
  const auto join = [&](PlayerId player, ClientMode mode) -> Client& {
    return Join({.world = "demo", .player = player, .mode = mode, .game = game_},
                {.simulated = {milliseconds(150), milliseconds(30), static_cast<uint64_t>(player)}});
  };
  Random random(3);
  const auto play = [&](int64_t ticks, const Client& timer) {
    const int64_t end = timer.stats().server_tick + ticks;
    EXPECT_TRUE(PlayUntil([&] {
      for (const auto& client : clients_) {
        const Vec2 move = random.Direction2();
        if (random.IntBetween(0, 3) == 0)
          client->SendInput(arena::Controls{move, Heading(move), true}).IgnoreError();
        EXPECT_TRUE(client->desyncs().empty()) << client->desyncs()[0].ToString();
      }
      return timer.stats().server_tick >= end;
    }));
  };
  Client& lockstep = join(1, ClientMode::kLockstep);
  Client& rollback = join(2, ClientMode::kRollback);
  Client& ghost = join(3, ClientMode::kGhost);
  Client& leaver = join(4, ClientMode::kRollback);
  play(40, lockstep);
  const Entity fighter = FighterOf(lockstep, 2).value();
  EXPECT_EQ(leaver.Close(), absl::OkStatus());
  play(20, lockstep);

  ServerOptions again = stored;
  again.listen = server_->address();
  server_ = nullptr;
  server_ = Server::Start(game_, again).value();
  Client& late = join(5, ClientMode::kLockstep);
  play(60, lockstep);
  EXPECT_TRUE(PlayUntil([&] { return rollback.connected() && ghost.connected() && FighterOf(ghost, 5); }));
  for (const Client* client : {&lockstep, &rollback, &ghost, &late}) {
    EXPECT_EQ(FighterOf(*client, 2), fighter);
    EXPECT_FALSE(FighterOf(*client, 4));
    EXPECT_EQ(client->stats().reconnects > 0, client != &late);
    EXPECT_EQ(client->stats().hash_checks > 0, client != &ghost);
  }
  EXPECT_GT(rollback.stats().rollbacks, 0);
}

TEST_F(ClientTest, ALockstepClientJoinsAWorldOfTenMegabytesAndItsCommandIsAnswered) {
  ASSERT_EQ(server_->EnsureWorld("big", BigScene()), absl::OkStatus());
  Client& client = Join({.world = "big", .player = 1, .mode = ClientMode::kLockstep, .game = game_});
  EXPECT_GT(client.stats().bytes_received, 10'000'000);
  EXPECT_EQ(client.world()->Count<With<Position>>(), 600'000);
  ASSERT_TRUE(client.SendCommand(SetMarkerCommand{Entity::FromId(999'999)}).ok());
  ASSERT_TRUE(PlayUntil([&] { return !client.outcomes().empty(); }));
  EXPECT_EQ(client.outcomes()[0].status.code(), ErrorCode::kNotFound);
}

TEST_F(ClientTest, RefusalsAndTheEndOfTheStreamHaveAClearStatus) {
  const auto refusal = [&](const ClientOptions& options) {
    return Client::Connect(server_->address(), options).status().code();
  };
  Client& client = Join({.world = "demo", .player = 1, .game = game_}, {.reconnect = false});
  EXPECT_EQ(refusal({.world = "nowhere"}), absl::StatusCode::kNotFound);
  EXPECT_EQ(refusal({.world = "demo", .player = 1}), absl::StatusCode::kAlreadyExists);
  EXPECT_EQ(refusal({.world = "demo", .game = *BuildGame()}), absl::StatusCode::kFailedPrecondition);
  ASSERT_EQ(server_->Shutdown(), absl::OkStatus());
  EXPECT_TRUE(PlayUntil([&] { return !client.Update().ok(); }));
  EXPECT_EQ(client.Update().code(), absl::StatusCode::kUnavailable);
  EXPECT_TRUE(FighterOf(client, 1));
}

TEST_F(ClientTest, AFirstStateOfTenMegabytesShowsAtOnce) {
  ASSERT_EQ(server_->EnsureWorld("big", BigScene()), absl::OkStatus());
  const Client& client = Join({.world = "big", .game = game_});
  EXPECT_GT(client.stats().snapshot_bytes, 10'000'000);
  EXPECT_EQ(client.world()->Count<With<Position>>(), 600'000);
}

TEST_F(ClientTest, ContentOfTwoMegabytesComesInPartsAndIsWhole) {
  const std::string name(250, 'n');
  SceneSource source{{"wide.yaml", "spawn: [{prototype: P7999}]\nprototypes:\n"}};
  for (int i = 0; i < 8000; ++i) {
    source.scene.text +=
        Concat("- {type: entity, id: P", i, ", name: ", name, ", components: [{type: Ghost}]}\n");
  }
  ASSERT_EQ(server_->EnsureWorld("wide", source), absl::OkStatus());
  const Client& client = Join({.world = "wide", .game = game_});
  EXPECT_EQ(client.world()->content().entity_prototypes().size(), 8000);
  EXPECT_EQ(client.world()->Name(Entity::FromId(1)), name);
}

TEST_F(ClientTest, TheManualsExampleRuns) {
  EXPECT_THAT(WalkEast(server_->address()).value(), HasSubstr("Player"));
  const std::string source = ReadText("clients/cpp/example.cc");
  const size_t begin = source.find("absl::StatusOr");
  EXPECT_THAT(ReadText("docs/clients.md"), HasSubstr(source.substr(begin, source.find("\n}\n") - begin)));
}

}  // namespace
}  // namespace tactus
