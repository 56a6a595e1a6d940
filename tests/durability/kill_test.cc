// The real binary, on SQLite.
#include "tests/durability/real_server.h"

// These declare tactus::testing, which would hide ::testing from the harness.
#include <sys/resource.h>

#include <array>
#include <random>
#include <thread>

#include "absl/strings/str_cat.h"
#include "clients/cpp/client.h"
#include "services/content/scene_loader.h"
#include "services/store/sql/sqlite_connection.h"
#include "services/store/test_support.h"
#include "sim/ecs/world.h"
#include "sim/systems/builtins.h"
#include "sim/systems/markers/marker.h"
#include "tests/durability/eventually.h"

namespace tactus::testing {
namespace {

using std::chrono::microseconds;
using ::testing::HasSubstr;

// Changes one world as fast as it can, and runs every acknowledged change on a world of its own.
class Caller {
 public:
  Caller(std::string id, bool paused) : id_(std::move(id)), paused_(paused) {}

  const std::string& id() const { return id_; }
  bool paused() const { return paused_; }
  int acknowledged() const { return acknowledged_; }

  // After a failure, the next call is the same one again.
  absl::Status CallOnce(cli::Client& client) {
    RETURN_IF_ERROR(paused_ && acknowledged_ % 2 == 1 ? Step(client) : Spawn(client));
    ++acknowledged_;
    return absl::OkStatus();
  }

  void Check(const v1::World& served) const {
    EXPECT_EQ(served.state(), paused_ ? v1::World::STATE_PAUSED : v1::World::STATE_RUNNING)
        << served.failure();
    World expected(mirror_.state());
    if (!paused_) RunTo(expected, served.tick());
    EXPECT_EQ(served.tick(), expected.state().tick()) << id_;
    EXPECT_EQ(served.hash(), absl::StrCat(absl::Hex(expected.state().Hash(), absl::kZeroPad16))) << id_;
  }

 private:
  static void RunTo(World& world, int64_t tick) {
    while (world.state().tick() < tick) ASSERT_TRUE(world.Step().ok());
  }
  std::string request_id() const { return absl::StrCat(id_, acknowledged_); }

  absl::Status Spawn(cli::Client& client) {
    v1::SpawnEntitiesRequest request;
    request.set_parent("worlds/" + id_);
    request.set_prototype("Ball");
    request.set_speed(2);
    request.set_request_id(request_id());
    ASSIGN_OR_RETURN(const auto response, client.Call<v1::SpawnEntitiesResponse>(request));
    if (!paused_) RunTo(mirror_, response.tick() - 1);
    const SpawnCommand spawn{.prototype = EntityProtoId("Ball"), .speed = 2};
    EXPECT_TRUE(mirror_.Step({.advance = !paused_, .commands = {{spawn}}}).ok());
    EXPECT_EQ(mirror_.report().commands[0].spawned[0], Entity::FromId(response.ids(0)));
    return absl::OkStatus();
  }

  absl::Status Step(cli::Client& client) {
    v1::StepWorldRequest request;
    request.set_name("worlds/" + id_);
    request.set_ticks(1 + acknowledged_ % 40);
    request.set_request_id(request_id());
    RETURN_IF_ERROR(client.Call<v1::World>(request).status());
    RunTo(mirror_, mirror_.state().tick() + request.ticks());
    return absl::OkStatus();
  }

  const std::string id_;
  const bool paused_;
  int acknowledged_ = 0;
  World mirror_ = *World::Create(LoadScene(*BuildGame(), {.scene = {"balls.yaml", kBallsScene}}).value());
};

using KillTest = RealServerTest;

TEST_F(KillTest, FiftyKillsUnderLoadLoseNoAcknowledgedChangeAndRepeatNone) {
  const std::string flags = "--checkpoint-seconds 1 --retain-seconds 2";
  std::array callers = {Caller("paused-a", true), Caller("paused-b", true), Caller("running-a", false),
                        Caller("running-b", false)};
  std::mt19937 random(1);
  RealServer server = Start(flags);
  for (const Caller& caller : callers) ASSERT_THAT(server.Create(caller.id(), caller.paused()), IsOk());
  for (int kill = 1; kill <= 50 && !HasFailure(); ++kill) {
    {
      std::vector<std::jthread> load;
      load.reserve(callers.size());
      for (Caller& caller : callers) {
        load.emplace_back([&caller, address = server.address] {
          for (cli::Client client(address); caller.CallOnce(client).ok();) {
          }
        });
      }
      // A checkpoint is written a second after it is taken.
      std::this_thread::sleep_for(microseconds(random() % 60'000 + (kill % 16 == 0 ? 980'000 : 0)));
      server.process = nullptr;
    }
    if (kill % 5 == 0) {
      const RealServer recovering = Launch(flags);
      std::this_thread::sleep_for(microseconds(random() % 100'000));
    }
    server = Start(flags);
    cli::Client client(server.address);
    for (Caller& caller : callers) {
      ASSERT_TRUE(Eventually([&] { return caller.CallOnce(client).ok(); }))
          << "kill " << kill << ": " << caller.CallOnce(client);
      caller.Check(server.Get(caller.id()).value());
    }
  }
  for (const Caller& caller : callers) EXPECT_GT(caller.acknowledged(), 50);
}

TEST_F(KillTest, WhenFilesCannotGrowChangesFailAndNothingAcknowledgedIsLost) {
  RealServer server = Start("");
  ASSERT_THAT(server.Create("w", /*paused=*/true), IsOk());
  ASSERT_THAT(server.Spawn("w"), IsOk());
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit none{0, before.rlim_max};
  ASSERT_EQ(prlimit(server.pid, RLIMIT_FSIZE, &none, nullptr), 0);
  EXPECT_THAT(server.Spawn("w", "r"), FailsWith(Code::kUnavailable, "retry with the same request_id"));
  EXPECT_THAT(server.Spawn("w"), FailsWith(Code::kUnavailable, "the store failed"));
  EXPECT_THAT(server.Create("other", true), FailsWith(Code::kUnavailable, "the store failed"));
  ASSERT_EQ(prlimit(server.pid, RLIMIT_FSIZE, &before, nullptr), 0);
  EXPECT_TRUE(Eventually([&] { return server.Spawn("w", "r").ok(); }));
  server.process = nullptr;
  EXPECT_EQ(Start("").Get("w").value().entity_count(), 22);
}

TEST_F(KillTest, APlayersCommandIsKeptOnceItHasAnOutcomeAndIsSentAgainUntilThen) {
  RealServer server = Start("");
  const std::string address = server.address;
  ASSERT_THAT(server.Create("w", /*paused=*/false), IsOk());
  const std::unique_ptr<Client> player =
      Client::Connect(address,
                      {.world = "w", .player = 1, .mode = ClientMode::kLockstep, .game = *BuildGame()})
          .value();
  std::vector<CommandOutcome> outcomes;
  const auto play_until = [&](const auto& done) {
    return Eventually([&] {
      EXPECT_THAT(player->Update(), IsOk());
      outcomes.insert(outcomes.end(), player->outcomes().begin(), player->outcomes().end());
      return done();
    });
  };
  const auto last_applied = [&] { return player->confirmed_world()->SeatOf(1).last_command; };
  const auto kill_and_resume = [&] {
    const uint64_t states = player->stats().full_states;
    server.process = nullptr;
    server = Start("", address);
    return play_until([&] { return player->stats().full_states > states; });
  };

  for (uint64_t sent = 1; sent <= 5; ++sent) {
    ASSERT_THAT(player->SendCommand(SetMarkerCommand{Entity::FromId(sent)}), IsOk());
    ASSERT_TRUE(play_until([&] { return outcomes.size() == sent; }));
    ASSERT_TRUE(kill_and_resume());
    EXPECT_EQ(last_applied(), sent);
  }

  // A paused world has nothing else to store, so it runs the command before it finds that it cannot.
  ASSERT_THAT(Tactus("world pause w --server " + address), e2e::Prints(::testing::_));
  const rlimit none{0, 0};
  ASSERT_EQ(prlimit(server.pid, RLIMIT_FSIZE, &none, nullptr), 0);
  ASSERT_THAT(player->SendCommand(SetMarkerCommand{Entity::FromId(6)}), IsOk());
  ASSERT_TRUE(play_until([&] { return last_applied() == 6; }));
  EXPECT_EQ(outcomes.size(), 5);
  ASSERT_TRUE(kill_and_resume());
  ASSERT_TRUE(play_until([&] { return outcomes.size() == 6 && last_applied() == 6; }));
  for (const CommandOutcome& outcome : outcomes) EXPECT_TRUE(outcome.status.ok()) << outcome.status.message();
}

TEST_F(KillTest, TheCommandForksAWorldAndUpgradesOneThatACrashLeftUnderOtherRules) {
  RealServer server = Start("");
  const auto call = [&](const std::string& arguments) {
    return Tactus(arguments + " --server " + server.address);
  };
  ASSERT_THAT(server.Create("w", /*paused=*/true), IsOk());
  const std::string hash = TactusJson("world step w 10 --server " + server.address)["hash"].text();
  ASSERT_THAT(call("world step w 5"), e2e::Prints(::testing::_));
  EXPECT_THAT(call("world fork w past --tick 10"), e2e::Prints(HasSubstr(hash)));
  EXPECT_THAT(call("world fork w future --tick 16"), e2e::FailsWith("OUT_OF_RANGE", "the newest is 15"));
  server.process = nullptr;
  ASSERT_THAT(sql::ConnectToSqlite(folder_ / "tactus-data/tactus.db")
                  .value()
                  ->RunScript("UPDATE worlds SET game_version = 0"),
              IsOk());
  server = Start("");
  EXPECT_EQ(server.Get("past").value().hash(), hash);
  EXPECT_THAT(server.Get("w").value().failure(), HasSubstr("run that build once"));
  EXPECT_THAT(call("world recover w"), e2e::FailsWith("FAILED_PRECONDITION", "would drop 15 frames"));
  EXPECT_THAT(call("world recover w --drop-frames 15"), e2e::Prints(HasSubstr("paused")));
  EXPECT_EQ(server.Get("w").value().tick(), 0);
}

}  // namespace
}  // namespace tactus::testing
