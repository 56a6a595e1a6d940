#include "services/host/host.h"

#include <array>
#include <atomic>
#include <future>
#include <shared_mutex>

#include "services/host/task_pool.h"
#include "services/host/test_game.h"
#include "services/store/faulty_store.h"
#include "services/store/sql/sqlite_connection.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"
#include "sim/systems/builtins.h"
#include "tests/durability/eventually.h"

namespace tactus::testing {
namespace {

using std::chrono::milliseconds;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class HostTest : public ::testing::Test {
 protected:
  HostTest() { Restart(); }

  void Restart() {
    host_ = nullptr;
    host_ = Host::Start(TestGame(), *store_, clock_, metrics_, {.threads = 2, .limits = {.max_worlds = 2}})
                .value();
  }
  WorldInfo Create(const std::string& id, std::string_view extra = "") {
    return host_->worlds().Create(id, TestScene(5, extra), /*paused=*/true).value();
  }
  WorldInfo Describe(const std::string& id) {
    return host_->registry()
        .Find(id)
        .value()
        ->Ask([](WorldRunner& runner) { return runner.Describe(); })
        .get();
  }
  absl::Status Step(const std::string& id, int64_t ticks) {
    const auto result = std::make_shared<std::promise<absl::Status>>();
    const StepOrder order{ticks, [] { return false; },
                          [result](const absl::Status& status, int64_t) { result->set_value(status); }};
    host_->registry().Find(id).value()->Ask([order](WorldRunner& runner) { runner.Step(order); });
    return result->get_future().get();
  }
  void RunSql(const std::string& script) {
    ASSERT_THAT(sql::ConnectToSqlite(folder_ + "/tactus.db").value()->RunScript(script), IsOk());
  }

  SteadyClock clock_;
  Metrics metrics_;
  std::string folder_ = FreshFolder();
  std::unique_ptr<Store> store_ = OpenSqliteStore(folder_).value();
  std::unique_ptr<Host> host_;
};

TEST_F(HostTest, WorldsComeBackAsTheyWereAfterACleanStop) {
  Create("a");
  ASSERT_THAT(host_->worlds().Create("b", TestScene(1), /*paused=*/false), IsOk());
  ASSERT_THAT(Step("a", 30), IsOk());
  const WorldInfo before = Describe("a");
  Restart();
  const WorldInfo after = Describe("a");
  EXPECT_EQ(std::tie(after.epoch, after.frame, after.hash, after.state),
            std::tie(before.epoch, before.frame, before.hash, before.state));
  EXPECT_EQ(Describe("b").state, RunState::kRunning);
}

TEST_F(HostTest, AWorldThatWasNotCheckpointedAtTheStopIsReplayedInANewEpoch) {
  Create("w");
  ASSERT_THAT(Step("w", 10), IsOk());
  Restart();
  ASSERT_THAT(Step("w", 10), IsOk());
  RunSql("CREATE TRIGGER no BEFORE INSERT ON checkpoints BEGIN SELECT RAISE(FAIL, 'refused'); END");
  EXPECT_THAT(host_->Shutdown(), FailsWith(Code::kInternal, "refused"));
  Restart();
  EXPECT_EQ(Describe("w").epoch, 2);
  EXPECT_EQ(Describe("w").tick, 20);
  EXPECT_THAT(host_->ReadLog("w", "", 0, 99)->back().message, HasSubstr("recovered at tick 20"));
}

TEST_F(HostTest, AWorldThatCannotBeLoadedIsListedAsFailedAndLeftUntouched) {
  Create("bad");
  Create("good");
  const SaveRecord save = host_->saves().Create("bad", "s").value();
  host_ = nullptr;
  RunSql(
      "UPDATE checkpoints SET archive = x'00' WHERE history = (SELECT history FROM worlds WHERE id = 'bad')");
  Restart();
  Restart();
  const std::vector<ListedWorld> worlds = host_->ListWorlds("", 9).value();
  EXPECT_THAT(worlds.at(0).failure, HasSubstr("damaged"));
  EXPECT_EQ(worlds.at(1).state, RunState::kPaused);
  EXPECT_EQ(store_->ReadCheckpoint(store_->FindWorld("bad")->lease.history, 1).value(), std::string(1, '\0'));
  EXPECT_EQ(host_->saves().Restore("bad", SaveScope::kAll, "s").value().hash, save.hash);
}

TEST_F(HostTest, AFailedWorldCanBeRestoredOrDeletedButNotSaved) {
  Create("w", "{type: Bomb, tick: 5}");
  ASSERT_THAT(host_->saves().Create("w", "s"), IsOk());
  EXPECT_THAT(Step("w", 9), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_THAT(host_->saves().Create("w", "t"), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_EQ(host_->saves().Restore("w", SaveScope::kAll, "s").value().state, RunState::kPaused);
  EXPECT_THAT(Step("w", 4), IsOk());
  EXPECT_THAT(Step("w", 1), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_THAT(host_->worlds().Delete("w"), IsOk());
  EXPECT_THAT(metrics_.Text(), HasSubstr("tactus_worlds{state=\"failed\"} 0"));
}

TEST_F(HostTest, ASaveOutlivesItsWorldAndNoEpochIsUsedTwice) {
  Create("w");
  const SaveRecord save = host_->saves().Create("w", "s").value();
  EXPECT_EQ(host_->saves().Restore("w", SaveScope::kAll, "s").value().epoch, 2);
  ASSERT_THAT(host_->worlds().Delete("w"), IsOk());
  Restart();
  EXPECT_THAT(host_->ListWorlds("", 9).value(), IsEmpty());
  const WorldInfo restored = host_->saves().Restore("w", SaveScope::kAll, "s").value();
  EXPECT_EQ(restored.epoch, 3);
  EXPECT_EQ(restored.hash, save.hash);
  EXPECT_THAT(host_->ReadLog("w", "", 0, 99)->front().message, HasSubstr("restored"));
}

TEST_F(HostTest, ADamagedSaveOrAFailedWriteChangesNothing) {
  Create("w");
  for (const char* id : {"good", "bad"}) ASSERT_THAT(host_->saves().Create("w", id), IsOk());
  ASSERT_THAT(Step("w", 3), IsOk());
  RunSql(
      "UPDATE saves SET archive = substr(archive, 1, 40) WHERE id = 'bad';"
      "CREATE TRIGGER no BEFORE INSERT ON checkpoints BEGIN SELECT RAISE(FAIL, 'refused'); END");
  EXPECT_THAT(host_->saves().Restore("w", SaveScope::kAll, "bad"), FailsWith(Code::kDataLoss, "save 'bad'"));
  EXPECT_THAT(host_->saves().Restore("w", SaveScope::kAll, "good"), FailsWith(Code::kInternal, "refused"));
  EXPECT_THAT(host_->worlds().Create("new", TestScene(1), false), FailsWith(Code::kInternal, "refused"));
  EXPECT_EQ(Describe("w").tick, 3);
  EXPECT_EQ(Describe("w").epoch, 1);
  RunSql("DROP TRIGGER no");
  EXPECT_EQ(Create("new").epoch, 1);
}

TEST_F(HostTest, TheNumberOfWorldsIsLimited) {
  Create("a");
  Create("b");
  EXPECT_THAT(host_->worlds().Create("c", TestScene(1), true),
              FailsWith(Code::kResourceExhausted, "limit of 2"));
  ASSERT_THAT(host_->worlds().Delete("a"), IsOk());
  EXPECT_THAT(host_->worlds().Create("c", TestScene(1), true), IsOk());
}

TEST_F(HostTest, AWorldThatHangsAtTheStopDoesNotHoldUpTheOthersCheckpoints) {
  Create("a");
  Create("b");
  std::promise<void> release;
  host_->registry().Find("a").value()->Enqueue([&](WorldRunner&) { release.get_future().wait(); });
  std::future<absl::Status> stopped = std::async(std::launch::async, [&] { return host_->Shutdown(); });
  EXPECT_TRUE(Eventually([&] { return store_->FindWorld("b")->clean; }));
  EXPECT_FALSE(store_->FindWorld("a")->clean);
  release.set_value();
  EXPECT_THAT(stopped.get(), IsOk());
  EXPECT_TRUE(store_->FindWorld("a")->clean);
}

TEST_F(HostTest, ADeleteGoesThroughOnAFullDiskAndIsRefusedAtOnceWhenThatStalls) {
  host_ = nullptr;
  FaultyStore store(*store_);
  const auto host = Host::Start(TestGame(), store, clock_, metrics_,
                                {.durability = {.max_lag = milliseconds(100), .patience = milliseconds(50)}})
                        .value();
  for (const char* id : {"a", "b"})
    ASSERT_THAT(host->worlds().Create(id, TestScene(1), /*paused=*/false), IsOk());
  std::shared_mutex disk;
  std::atomic<int> deletes = 0;
  store.SetPlan([&](std::string_view method) {
    if (method == "DeleteWorld") return ++deletes == 1 ? Fault::kNone : Fault::kFail;
    if (method != "AppendJournal") return Fault::kNone;
    return std::shared_lock(disk).unlock(), Fault::kFail;
  });
  EXPECT_TRUE(Eventually([&] { return !host->Health().store_healthy; }));
  EXPECT_TRUE(Eventually([&] { return host->worlds().Delete("a").ok(); }));
  {
    const std::unique_lock stall(disk);
    // Until the stall shows, a delete still reaches the store.
    EXPECT_TRUE(Eventually([&] {
      const int before = deletes;
      return absl::IsUnavailable(host->worlds().Delete("b")) && deletes == before;
    }));
  }
  host->Shutdown().IgnoreError();
  EXPECT_THAT(store_->FindWorld("b"), IsOk());
}

TEST_F(HostTest, AWorldThatOneServerCannotOpenIsOfferedUntilAnotherCan) {
  const uint64_t hash = Create("w").hash.value();
  host_ = nullptr;
  store_ = OpenSharedSqliteStore(folder_).value();
  const HostOptions options{.durability = {.lease = milliseconds(250)}};
  const auto other_game = *BuildGame([](GameBuilder& game) { game.SetName("other", 1); });
  const auto other_store = OpenSharedSqliteStore(folder_).value();
  Metrics other_metrics;
  const auto other = Host::Start(other_game, *other_store, clock_, other_metrics, options).value();
  // Nobody takes its first offer, so it takes the world back.
  const auto failures = ::testing::ContainsRegex("recoveries_total.result=.failed.. [2-9]");
  ASSERT_TRUE(Eventually([&] { return ::testing::Value(other_metrics.Text(), failures); }));
  host_ = Host::Start(TestGame(), *store_, clock_, metrics_, options).value();
  ASSERT_TRUE(Eventually([&] { return host_->registry().Find("w").ok(); }));
  EXPECT_EQ(Describe("w").hash, hash);
}

TEST_F(HostTest, ManyWorldsThatAreDueTogetherAllGetTheirCheckpoints) {
  host_ = nullptr;
  host_ = Host::Start(TestGame(), *store_, clock_, metrics_,
                      {.durability = {.checkpoint_interval = milliseconds(20)}})
              .value();
  for (int i = 0; i < 40; ++i) Create(std::to_string(i));
  for (int i = 0; i < 40; ++i) ASSERT_THAT(Step(std::to_string(i), 1), IsOk());
  EXPECT_TRUE(Eventually(
      [&] { return ::testing::Value(metrics_.Text(), HasSubstr("tactus_checkpoints_total 40\n")); }));
}

TEST_F(HostTest, RunningWorldsThatPutOffTheirCheckpointsAllGetThem) {
  constexpr int kWorlds = 48;
  host_ = nullptr;
  host_ = Host::Start(TestGame(), *store_, clock_, metrics_,
                      {.durability = {.checkpoint_interval = milliseconds(1000)}})
              .value();
  for (int i = 0; i < kWorlds; ++i)
    ASSERT_THAT(host_->worlds().Create("w" + std::to_string(i), TestScene(1), /*paused=*/false), IsOk());
  for (int i = 0; i < kWorlds; ++i) {
    const int64_t history = store_->FindWorld("w" + std::to_string(i))->lease.history;
    EXPECT_TRUE(Eventually([&] { return store_->ListCheckpoints(history)->back().tick > 0; }));
  }
}

TEST(IdleJournalTest, TicksThatNobodyHasSeenShareACommitEachSecond) {
  VirtualClock clock;
  Metrics metrics;
  const auto database = OpenSqliteStore("").value();
  ASSERT_THAT(database->RenewLeases("", absl::Hours(1)), IsOk());
  Scheduler scheduler(clock, 0);
  const auto writer =
      std::make_shared<JournalWriter>(*database, scheduler, clock, metrics, DurabilityOptions());
  const auto checkpointer =
      std::make_shared<Checkpointer>(*database, *writer, scheduler, clock, metrics, DurabilityOptions());
  const auto log = std::make_shared<AdminLog>(*database, scheduler, clock, metrics, 100);
  const JournalContext journals{*writer, *checkpointer, clock, {}};
  const HostContext context{clock, scheduler, scheduler, *log, metrics};
  World world = *World::Create(TestScene(1));
  const Lease lease = database->StartHistory({.lease = {"w"}, .checkpoint = {{}, "unused"}}).value().lease;
  WorldJournal journal(journals, lease, &world);
  const auto hosted = HostedWorld::Start(context, "w", 1, std::move(world), std::move(journal));
  const auto durable_tick_after = [&](Duration time) {
    for (const Instant end = clock.Now() + time; clock.Now() < end; clock.Advance(milliseconds(1))) {
      while (scheduler.RunOne()) {
      }
    }
    return database->ReadHead(lease.history).value().tick;
  };
  EXPECT_EQ(durable_tick_after(milliseconds(1000)), 0);
  EXPECT_GE(durable_tick_after(milliseconds(500)), 50);
  hosted->Enqueue([](WorldRunner&) {});
  EXPECT_GE(durable_tick_after(milliseconds(50)), 74);
  scheduler.Stop();
}

TEST(LeaseKeeperTest, OthersGetALeasesTimeToComeBackAfterTheDatabaseWasAway) {
  constexpr std::chrono::seconds kLease(10);
  VirtualClock clock;
  Metrics metrics;
  const auto database = OpenSharedSqliteStore(FreshFolder()).value();
  FaultyStore store(*database);
  Scheduler disk(clock, 0);
  JournalWriter journal(store, disk, clock, metrics, {});
  LeaseKeeper leases(store, journal, clock, kLease);
  const auto seconds_of_grace = [&] {
    store.SetPlan(nullptr);
    int seconds = 0;
    for (; leases.Renew().ok() && !leases.MayEndOthersLeases(); ++seconds)
      clock.Advance(std::chrono::seconds(1));
    return seconds;
  };
  EXPECT_EQ(seconds_of_grace(), 10) << "at the start";
  EXPECT_EQ(seconds_of_grace(), 0);
  store.SetPlan([](std::string_view) { return Fault::kFail; });
  EXPECT_FALSE(leases.Renew().ok());
  EXPECT_EQ(seconds_of_grace(), 10) << "after a failure";
  store.SetPlan([&](std::string_view) { return clock.Advance(kLease * 6 / 10), Fault::kNone; });
  EXPECT_THAT(leases.Renew(), IsOk());
  EXPECT_EQ(seconds_of_grace(), 10) << "after a stall";
  clock.Advance(kLease);
  EXPECT_EQ(seconds_of_grace(), 10) << "after its own leases ran out";
}

TEST(TaskPoolTest, RefusesWhenFullAndWhenStopped) {
  TaskPool pool(/*max_threads=*/0, /*max_queued=*/1);
  std::array<absl::Status, 3> results;
  const auto run = [&](int i) {
    pool.Run([] { return absl::OkStatus(); },
             [&results, i](absl::Status status) { results[i] = std::move(status); });
  };
  run(0);
  run(1);
  pool.Stop();
  run(2);
  EXPECT_THAT(results[0], FailsWith(Code::kUnavailable, "shutting down"));
  EXPECT_THAT(results[1], FailsWith(Code::kResourceExhausted, "busy"));
  EXPECT_THAT(results[2], FailsWith(Code::kUnavailable, "shutting down"));
}

}  // namespace
}  // namespace tactus::testing
