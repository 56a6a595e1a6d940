// Worlds on a virtual clock, with no threads.
#include "services/host/hosted_world.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "services/host/test_game.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using WorldPtr = std::shared_ptr<HostedWorld>;

// Writes the ghosts as "FROM>TO" in ticks, and the head as "EVENTS+MISSED".
struct TickEncoder final : netplay::PlainEncoder {
  std::vector<std::string> EncodeGhosts(const netplay::PlainChange& change) const override {
    ++encodings;
    return {absl::StrCat(change.baseline == nullptr ? "" : absl::StrCat(change.baseline->tick), ">",
                         change.snapshot.tick, change.snapshot.paused ? " paused" : "")};
  }
  std::vector<std::string> EncodeHeads(const netplay::PlainChange&, size_t,
                                       const netplay::EventBatch& events) const override {
    return {absl::StrCat(events.events.size(), "+", events.missed)};
  }

  mutable int encodings = 0;
};

struct RecordingViewer final : Transport {
  void Read() override {}
  void Write(netplay::ServerMessage message) override {
    snapshots.push_back(std::get<netplay::SnapshotPart>(std::move(message)));
    if (reading) connection->OnWritten();
  }
  void Abort() override {}
  void Finish(const absl::Status& reason) override { ended = reason; }
  std::string last() const { return *snapshots.back().plain; }

  std::shared_ptr<Connection> connection;
  bool reading = true;
  std::vector<netplay::SnapshotPart> snapshots;
  absl::Status ended;
};

class HostedWorldTest : public ::testing::Test {
 protected:
  ~HostedWorldTest() override {
    for (const auto& viewer : viewers_)
      viewer->connection->End(netplay::EndReason::kGone, absl::CancelledError());
    RunFor({});
    scheduler_.Stop();
  }

  WorldPtr Start(const Scene& scene) { return HostedWorld::Start(context_, "w", 1, *World::Create(scene)); }
  WorldPtr StartPaused(const Scene& scene) {
    WorldPtr world = Start(scene);
    EXPECT_THAT(Ask(world, [](WorldRunner& runner) { return runner.SetPaused(true); }), IsOk());
    return world;
  }

  void RunFor(Duration duration) {
    const Instant end = clock_.Now() + duration;
    while (clock_.Now() <= end && scheduler_.NextDue() <= end) {
      if (!scheduler_.RunOne()) clock_.Advance(scheduler_.NextDue() - clock_.Now());
    }
    clock_.Advance(std::max(end - clock_.Now(), Duration()));
  }

  template <class Fn>
  std::invoke_result_t<Fn, WorldRunner&> Ask(const WorldPtr& world, Fn task) {
    auto answer = world->Ask(std::move(task));
    while (answer.wait_for(seconds(0)) != std::future_status::ready) scheduler_.RunOne();
    return answer.get();
  }
  WorldInfo Describe(const WorldPtr& world) {
    return Ask(world, [](WorldRunner& runner) { return runner.Describe(); });
  }

  void Step(const WorldPtr& world, int64_t ticks) {
    const auto done = [this](absl::Status status, int64_t ticks_run) {
      stepped_ = {std::move(status), ticks_run};
    };
    Ask(world, [&](WorldRunner& runner) { runner.Step({ticks, [this] { return cancelled_; }, done}); });
  }
  void SpawnRock(const WorldPtr& world) {
    const auto done = [this](absl::Status status, auto&&...) { applied_.push_back(std::move(status)); };
    Ask(world, [&](WorldRunner& runner) { runner.Submit({SpawnCommand{EntityProtoId("Rock")}}, done); });
  }
  std::shared_ptr<RecordingViewer> Watch(const WorldPtr& world, Duration period = {}, bool reading = true) {
    auto viewer = std::make_shared<RecordingViewer>();
    viewer->reading = reading;
    const netplay::Watch watch{{.encoding = netplay::Encoding::kPlain}, period};
    viewer->connection = std::make_shared<Connection>(
        context_, [weak = std::weak_ptr(world)](std::string_view) { return weak.lock(); }, *viewer,
        netplay::Session({}, watch));
    viewer->connection->Start();
    viewers_.push_back(viewer);
    RunFor({});
    return viewer;
  }

  VirtualClock& clock_ = TestClock();
  Metrics metrics_;
  std::unique_ptr<Store> store_ = OpenSqliteStore("").value();
  Scheduler scheduler_{clock_, 0};
  std::shared_ptr<AdminLog> log_ = std::make_shared<AdminLog>(*store_, scheduler_, clock_, metrics_, 100);
  TickEncoder encoder_;
  const int& encodings_ = encoder_.encodings;
  HostContext context_{clock_, scheduler_, scheduler_, *log_, metrics_, {&encoder_}, {.max_queued_calls = 4}};
  std::vector<std::shared_ptr<RecordingViewer>> viewers_;
  bool cancelled_ = false;
  std::optional<std::pair<absl::Status, int64_t>> stepped_;
  std::vector<absl::Status> applied_;
};

TEST(PacerTest, DoesNotDriftAtARateThatIsNoWholeNumberOfNanoseconds) {
  Pacer pacer(Instant(), 30);
  for (int tick = 1; tick < 30 * 3600; ++tick) ASSERT_EQ(pacer.Take(pacer.due() + milliseconds(7)), 0);
  EXPECT_EQ(pacer.due(), Instant(std::chrono::hours(1)));
}

TEST(PacerTest, WorldsThatStartAtAboutTheSamePhaseAreDueTogether) {
  Pacer early(Instant(std::chrono::microseconds(2'100)), 60);
  const Pacer late(Instant(std::chrono::microseconds(1'004'100)), 30);
  for (int tick = 1; tick < 62; ++tick) early.Take(early.due());
  EXPECT_EQ(early.due(), late.due());
}

TEST_F(HostedWorldTest, ManyWorldsKeepTheirRate) {
  std::vector<WorldPtr> worlds(10);
  for (WorldPtr& world : worlds) world = Start(TestScene(1, "{type: Cost, millis: 1}"));
  RunFor(seconds(60) + milliseconds(15));
  for (const WorldPtr& world : worlds) EXPECT_EQ(Describe(world).tick, 3000);
  EXPECT_THAT(metrics_.Text(),
              AllOf(HasSubstr("tactus_tick_duration_seconds_count 30000"),
                    HasSubstr("tactus_worlds{state=\"running\"} 10"), HasSubstr("tactus_entities 10")));
}

TEST_F(HostedWorldTest, AShortStallIsMadeUpAndALongOneIsNot) {
  const WorldPtr world = Start(TestScene(1));
  clock_.Advance(milliseconds(200));
  RunFor({});
  EXPECT_EQ(Describe(world).tick, 10);
  clock_.Advance(seconds(10));
  RunFor(seconds(1));
  EXPECT_EQ(Describe(world).tick, 10 + 1 + 50);
  EXPECT_THAT(metrics_.Text(), HasSubstr("tactus_skipped_ticks_total 499"));
}

TEST_F(HostedWorldTest, AWorldThatOverrunsSlowsDownAlone) {
  const WorldPtr heavy = Start(TestScene(1, "{type: Cost, millis: 100}"));
  const WorldPtr light = Start(TestScene(1, "{type: Cost, millis: 3}"));
  RunFor(seconds(20));
  EXPECT_THAT(Describe(light).tick, AllOf(Ge(990), Le(1010)));
  EXPECT_THAT(Describe(heavy).tick, AllOf(Ge(160), Le(175)));
}

TEST_F(HostedWorldTest, StatsSayWhichSystemTakesTheTime) {
  const WorldPtr world = Start(TestScene(1, "{type: Cost, millis: 30}"));
  RunFor(seconds(3));
  const WorldStats stats = Ask(world, [](WorldRunner& runner) { return runner.Stats(); });
  EXPECT_EQ(stats.mean_tick, milliseconds(30));
  EXPECT_GT(stats.max_lateness, Pacer::kMaxLateness);
  EXPECT_GT(stats.skipped_ticks, 0);
  ASSERT_GT(stats.systems.size(), 1u);
  for (const SystemTime& system : stats.systems)
    EXPECT_EQ(system.mean, milliseconds(system.name == "Trouble" ? 30 : 0)) << system.name;
}

TEST_F(HostedWorldTest, ALongStepStarvesNobodyAndCanBeCancelled) {
  const WorldPtr stepping = StartPaused(TestScene(1, "{type: Cost, millis: 1}"));
  const WorldPtr running = Start(TestScene(1));
  Step(stepping, 1'000'000);
  RunFor(seconds(2) + milliseconds(10));
  EXPECT_EQ(Describe(running).tick, 100);
  EXPECT_FALSE(stepped_);
  cancelled_ = true;
  RunFor({});
  ASSERT_TRUE(stepped_);
  EXPECT_THAT(stepped_->first, FailsWith(Code::kCancelled, "cancelled"));
  EXPECT_THAT(stepped_->second, AllOf(Ge(2000), Le(2020), Describe(stepping).tick));
}

TEST_F(HostedWorldTest, ResumingEndsAStepAndDoesNotMakeUpThePause) {
  const WorldPtr world = StartPaused(TestScene(1, "{type: Cost, millis: 1}"));
  RunFor(seconds(5));
  Step(world, 1000);
  ASSERT_THAT(Ask(world, [](WorldRunner& runner) { return runner.SetPaused(false); }), IsOk());
  EXPECT_THAT(stepped_->first, FailsWith(Code::kAborted, "resumed"));
  RunFor(seconds(1));
  EXPECT_EQ(Describe(world).tick, stepped_->second + 50);
}

TEST_F(HostedWorldTest, ACommandWaitsForTheNextTickUnlessTheWorldIsPaused) {
  const WorldPtr paused = StartPaused(TestScene(0));
  SpawnRock(paused);
  EXPECT_EQ(applied_.size(), 1);
  EXPECT_EQ(Describe(paused).tick, 0);
  EXPECT_EQ(Describe(paused).frame, 2);

  const WorldPtr running = Start(TestScene(0));
  SpawnRock(running);
  EXPECT_EQ(applied_.size(), 1);
  RunFor(milliseconds(20));
  EXPECT_EQ(applied_.size(), 2);
  EXPECT_EQ(Describe(running).frame, 1);
}

TEST_F(HostedWorldTest, QueuesAreBounded) {
  const WorldPtr world = Start(TestScene(0));
  for (int i = 0; i < 4; ++i) ASSERT_THAT(world->Post([](WorldRunner&) {}), IsOk());
  EXPECT_THAT(world->Post([](WorldRunner&) {}), FailsWith(Code::kResourceExhausted, "busy"));
  for (int i = 0; i < 5; ++i) SpawnRock(world);
  ASSERT_EQ(applied_.size(), 1);
  EXPECT_THAT(applied_[0], FailsWith(Code::kResourceExhausted, "busy"));
}

TEST_F(HostedWorldTest, AWorldThatFailsStopsAloneAndTellsItsCallers) {
  const WorldPtr doomed = Start(TestScene(1, "{type: Bomb, tick: 1}"));
  const WorldPtr other = Start(TestScene(1));
  const auto viewer = Watch(doomed);
  SpawnRock(doomed);
  RunFor(seconds(1));
  EXPECT_EQ(Describe(doomed).state, RunState::kFailed);
  EXPECT_THAT(Describe(doomed).failure, HasSubstr("boom"));
  EXPECT_FALSE(Describe(doomed).hash);
  EXPECT_THAT(applied_.at(0), FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_THAT(viewer->ended, FailsWith(Code::kFailedPrecondition, "boom"));
  EXPECT_EQ(Describe(other).tick, 50);
}

TEST_F(HostedWorldTest, ViewersThatShareABaselineShareOneEncoding) {
  const WorldPtr world = Start(TestScene(1));
  RunFor(seconds(1));
  EXPECT_EQ(encodings_, 0);
  std::vector<std::shared_ptr<RecordingViewer>> viewers(8);
  for (auto& viewer : viewers) viewer = Watch(world);
  RunFor(seconds(1));
  EXPECT_EQ(encodings_, 51);
  for (const auto& viewer : viewers) {
    EXPECT_EQ(viewer->snapshots.size(), 51);
    EXPECT_EQ(viewer->last(), "99>100");
    viewer->connection->End(netplay::EndReason::kGone, absl::CancelledError());
  }
  RunFor(seconds(1));
  EXPECT_EQ(encodings_, 51);
}

TEST_F(HostedWorldTest, AStalledViewerCostsNothingAndThenGetsTheNewestState) {
  const WorldPtr world = Start(TestScene(1, "{type: Herald, count: 99}"));
  const auto viewer = Watch(world, {}, /*reading=*/false);
  RunFor(seconds(2));
  EXPECT_EQ(encodings_, 1);
  viewer->connection->OnWritten();
  RunFor({});
  EXPECT_EQ(viewer->last(), "0>100");
  constexpr size_t kKept = netplay::EventHistory::kMaxEvents;
  // 82 were for player 7.
  EXPECT_EQ(viewer->snapshots.back().plain_head, absl::StrCat(kKept - 82, "+", 10'000 - kKept));
}

TEST_F(HostedWorldTest, ARateLimitThinsSnapshotsButDeliversTheLastChange) {
  const WorldPtr world = Start(TestScene(1));
  const auto viewer = Watch(world, milliseconds(500));
  RunFor(seconds(10));
  EXPECT_THAT(viewer->snapshots.size(), AllOf(Ge(20), Le(21)));
  ASSERT_THAT(Ask(world, [](WorldRunner& runner) { return runner.SetPaused(true); }), IsOk());
  RunFor(milliseconds(500));
  EXPECT_THAT(viewer->last(), HasSubstr("paused"));
}

}  // namespace
}  // namespace tactus::testing
