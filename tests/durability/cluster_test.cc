// Real binaries that share a real PostgreSQL.
#include "tests/durability/real_server.h"

// These declare tactus::testing, which would hide ::testing from the harness.
#include <future>

#include "absl/time/clock.h"
#include "clients/cpp/client.h"
#include "services/store/test_postgres.h"
#include "services/store/test_support.h"
#include "sim/systems/builtins.h"
#include "tests/durability/eventually.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class ClusterTest : public RealServerTest {
 protected:
  // Unlike a call to the world, this never leads to another server.
  static bool Has(const RealServer& server, int worlds) {
    const auto list = cli::Client(server.address).Call<v1::ListWorldsResponse>(v1::ListWorldsRequest());
    return list.ok() && list->worlds_size() - std::ssize(list->servers()) == worlds;
  }
  static std::unique_ptr<Client> Join(const RealServer& server, const std::string& world) {
    return Client::Connect(server.address,
                           {.world = world, .player = 1, .mode = ClientMode::kLockstep, .game = *BuildGame()})
        .value();
  }
  static void ExpectToPlayOn(Client& player, const RealServer& owner, const std::string& world) {
    const int64_t tick = owner.Get(world).value().tick();
    EXPECT_TRUE(Eventually([&] {
      return !player.Update().ok() || (player.connected() && player.confirmed_world()->tick() > tick + 60);
    }));
    EXPECT_THAT(player.Update(), IsOk());
    EXPECT_GT(player.stats().reconnects, 0u);
    const v1::World served = owner.Get(world).value();
    EXPECT_EQ(served.players_size(), 1);
    EXPECT_EQ(served.desync_count(), 0);
  }

  TestPostgres& postgres_ = TestPostgres::Shared();
  const std::string store_ = "--store '" + postgres_.FreshDatabase() + "'";
  RealServer first_ = Start(store_);
  RealServer second_ = Start(store_);
};

TEST_F(ClusterTest, AFrozenServersWorldsAreTakenOverWithinTenSecondsAndItCanWriteNothing) {
  ASSERT_THAT(first_.Create("live", /*paused=*/false), IsOk());
  ASSERT_THAT(first_.Create("still", /*paused=*/true), IsOk());
  ASSERT_THAT(second_.Spawn("still", "before"), IsOk());
  const std::unique_ptr<Client> player = Join(second_, "live");
  ASSERT_THAT(first_.Spawn("live"), IsOk());  // So the join is durable too.
  cli::Client stale_caller(first_.address);
  ASSERT_THAT(stale_caller.Call<v1::ListWorldsResponse>(v1::ListWorldsRequest()), IsOk());

  first_.process->Signal(SIGSTOP);
  const absl::Time frozen_at = absl::Now();
  auto stale_step = std::async(std::launch::async, [&] {
    v1::StepWorldRequest step;
    step.set_name("worlds/still");
    step.set_ticks(1);
    return stale_caller.Call<v1::World>(step);
  });
  EXPECT_TRUE(Eventually([&] { return player->Update().IgnoreError(), Has(second_, 2); }));
  const absl::Duration take_over = absl::Now() - frozen_at;
  RecordProperty("take_over", absl::FormatDuration(take_over));
  EXPECT_LT(take_over, absl::Seconds(10));
  EXPECT_THAT(second_.Spawn("still", "before"), IsOk());
  EXPECT_THAT(second_.Spawn("still", "after"), IsOk());
  ExpectToPlayOn(*player, second_, "live");

  // It wakes with both worlds in memory, and a call waiting. That fails, or is sent on to the owner.
  first_.process->Signal(SIGCONT);
  const bool stepped = stale_step.get().ok();
  ASSERT_TRUE(Eventually([&] { return Has(first_, 0); }));
  const v1::World still = first_.Get("still").value();
  EXPECT_EQ(std::tuple(still.epoch(), still.entity_count(), still.tick()),
            std::tuple(2, 22, stepped ? 1 : 0));
  // What is stored is the owner's history alone: it replays to the owner's hash.
  EXPECT_EQ(TactusJson("world fork still copy --server " + first_.address)["hash"].text(), still.hash());
  EXPECT_THAT(Tactus("world fork live copy2 --server " + first_.address), e2e::Prints(HasSubstr("running")));
}

TEST_F(ClusterTest, AServerThatStopsHandsItsWorldsAndPlayersOverInTheSameEpoch) {
  ASSERT_THAT(first_.Create("w", /*paused=*/false), IsOk());
  EXPECT_THAT(TactusJson("world list --server " + second_.address).Texts("state"), ElementsAre("running"));
  EXPECT_THAT(Tactus("watch w --count 1 --server " + second_.address), e2e::Prints(::testing::_));
  const std::unique_ptr<Client> player = Join(second_, "w");
  first_.process->Signal(SIGTERM);
  EXPECT_EQ(first_.process->Finish().exit_code, 0);
  ASSERT_TRUE(Eventually([&] { return Has(second_, 1); }));
  EXPECT_EQ(second_.Get("w").value().epoch(), 1);
  ExpectToPlayOn(*player, second_, "w");
}

TEST_F(ClusterTest, WorldsOutliveARestartOfTheDatabase) {
  ASSERT_THAT(first_.Create("w", /*paused=*/false), IsOk());
  ASSERT_THAT(first_.Spawn("w"), IsOk());
  postgres_.Stop();
  EXPECT_THAT(first_.Spawn("w"), FailsWith(Code::kUnavailable, "the store failed"));
  const v1::World during = first_.Get("w").value();
  postgres_.Start();
  EXPECT_TRUE(Eventually([&] { return second_.Spawn("w", "r").ok(); }));
  const v1::World after = second_.Get("w").value();
  EXPECT_EQ(after.epoch(), 1);
  EXPECT_EQ(after.entity_count(), during.entity_count() + 1);
  EXPECT_THAT(Tactus("world fork w copy --server " + first_.address), e2e::Prints(HasSubstr("running")));
}

}  // namespace
}  // namespace tactus::testing
