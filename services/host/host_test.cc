#include "services/host/host.h"

#include <array>
#include <future>

#include "services/host/task_pool.h"
#include "services/host/test_game.h"
#include "services/store/sql/sqlite_connection.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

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
    return host_->CreateWorld(id, TestScene(5, extra), /*paused=*/true).value();
  }
  WorldInfo Describe(const std::string& id) {
    return host_->Find(id).value()->Ask([](WorldRunner& runner) { return runner.Describe(); }).get();
  }
  absl::Status Step(const std::string& id, int64_t ticks) {
    const auto result = std::make_shared<std::promise<absl::Status>>();
    const StepOrder order{ticks, [] { return false; },
                          [result](const absl::Status& status, int64_t) { result->set_value(status); }};
    host_->Find(id).value()->Ask([order](WorldRunner& runner) { runner.Step(order); });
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
  ASSERT_THAT(host_->CreateWorld("b", TestScene(1), /*paused=*/false), IsOk());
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
  const SaveRecord save = host_->CreateSave("bad", "s").value();
  host_ = nullptr;
  RunSql(
      "UPDATE checkpoints SET archive = x'00' WHERE history = (SELECT history FROM worlds WHERE id = 'bad')");
  Restart();
  Restart();
  const std::vector<ListedWorld> worlds = host_->ListWorlds("", 9).value();
  EXPECT_THAT(worlds.at(0).failure, HasSubstr("damaged"));
  EXPECT_EQ(worlds.at(1).state, RunState::kPaused);
  EXPECT_EQ(store_->ReadCheckpoint(store_->FindWorld("bad")->lease.history, 1).value(), std::string(1, '\0'));
  EXPECT_EQ(host_->RestoreSave("bad", "s").value().hash, save.hash);
}

TEST_F(HostTest, AFailedWorldCanBeRestoredOrDeletedButNotSaved) {
  Create("w", "{type: Bomb, tick: 5}");
  ASSERT_THAT(host_->CreateSave("w", "s"), IsOk());
  EXPECT_THAT(Step("w", 9), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_THAT(host_->CreateSave("w", "t"), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_EQ(host_->RestoreSave("w", "s").value().state, RunState::kPaused);
  EXPECT_THAT(Step("w", 4), IsOk());
  EXPECT_THAT(Step("w", 1), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_THAT(host_->DeleteWorld("w"), IsOk());
  EXPECT_THAT(metrics_.Text(), HasSubstr("tactus_worlds{state=\"failed\"} 0"));
}

TEST_F(HostTest, ASaveOutlivesItsWorldAndNoEpochIsUsedTwice) {
  Create("w");
  const SaveRecord save = host_->CreateSave("w", "s").value();
  EXPECT_EQ(host_->RestoreSave("w", "s").value().epoch, 2);
  ASSERT_THAT(host_->DeleteWorld("w"), IsOk());
  Restart();
  EXPECT_THAT(host_->ListWorlds("", 9).value(), IsEmpty());
  const WorldInfo restored = host_->RestoreSave("w", "s").value();
  EXPECT_EQ(restored.epoch, 3);
  EXPECT_EQ(restored.hash, save.hash);
  EXPECT_THAT(host_->ReadLog("w", "", 0, 99)->front().message, HasSubstr("restored"));
}

TEST_F(HostTest, ADamagedSaveOrAFailedWriteChangesNothing) {
  Create("w");
  for (const char* id : {"good", "bad"}) ASSERT_THAT(host_->CreateSave("w", id), IsOk());
  ASSERT_THAT(Step("w", 3), IsOk());
  RunSql(
      "UPDATE saves SET archive = substr(archive, 1, 40) WHERE id = 'bad';"
      "CREATE TRIGGER no BEFORE INSERT ON checkpoints BEGIN SELECT RAISE(FAIL, 'refused'); END");
  EXPECT_THAT(host_->RestoreSave("w", "bad"), FailsWith(Code::kDataLoss, "save 'bad'"));
  EXPECT_THAT(host_->RestoreSave("w", "good"), FailsWith(Code::kInternal, "refused"));
  EXPECT_THAT(host_->CreateWorld("new", TestScene(1), false), FailsWith(Code::kInternal, "refused"));
  EXPECT_EQ(Describe("w").tick, 3);
  EXPECT_EQ(Describe("w").epoch, 1);
  RunSql("DROP TRIGGER no");
  EXPECT_EQ(Create("new").epoch, 1);
}

TEST_F(HostTest, TheNumberOfWorldsIsLimited) {
  Create("a");
  Create("b");
  EXPECT_THAT(host_->CreateWorld("c", TestScene(1), true), FailsWith(Code::kResourceExhausted, "limit of 2"));
  ASSERT_THAT(host_->DeleteWorld("a"), IsOk());
  EXPECT_THAT(host_->CreateWorld("c", TestScene(1), true), IsOk());
}

TEST(TaskPoolTest, RefusesWhenFullAndWhenStopped) {
  TaskPool pool(/*threads=*/0, /*max_queued=*/1);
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
