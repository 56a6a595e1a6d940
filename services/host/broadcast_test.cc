// Play clients of a world on a virtual clock, with no threads and no network.
#include <malloc.h>

#include <algorithm>
#include <deque>

#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "services/content/scene_loader.h"
#include "services/host/hosted_world.h"
#include "services/host/test_game.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/systems/builtins.h"

namespace tactus::testing {
namespace {

using netplay::EndReason;
using std::chrono::milliseconds;
using std::chrono::seconds;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

struct CountingClient final : Transport {
  void Read() override {}
  void Write(netplay::ServerMessage message) override {
    if (const auto* part = std::get_if<netplay::SnapshotPart>(&message)) sequence = part->sequence;
    if (reading) connection->OnWritten();
  }
  void Abort() override { connection->OnWritten(); }
  void Finish(const absl::Status& reason) override { ended = reason; }

  std::shared_ptr<Connection> connection;
  bool reading = true;
  // Of the last snapshot that was handed to it.
  uint64_t sequence = 0;
  absl::Status ended;
};

class ErrorLog final : public absl::LogSink {
 public:
  ErrorLog() { absl::AddLogSink(this); }
  ~ErrorLog() override { absl::RemoveLogSink(this); }
  void Send(const absl::LogEntry& entry) override {
    if (entry.log_severity() == absl::LogSeverity::kError) lines.emplace_back(entry.text_message());
  }

  std::vector<std::string> lines;
};

class BroadcastTest : public ::testing::Test {
 protected:
  ~BroadcastTest() override {
    for (CountingClient& client : clients_) client.connection->End(EndReason::kGone, absl::CancelledError());
    RunFor({});
    scheduler_.Stop();
  }

  void Start(const Scene& scene) { world_ = HostedWorld::Start(context_, "w", 1, *World::Create(scene)); }
  CountingClient& Join(PlayerId player) {
    CountingClient& client = clients_.emplace_back();
    client.connection = std::make_shared<Connection>(
        context_, [this](std::string_view) { return world_; }, client,
        netplay::Session({}, ToHostTime(clock_.Now())));
    client.connection->Start();
    client.connection->Receive({.body = netplay::Hello{.world = "w", .player = player}});
    RunFor(milliseconds(100));
    return client;
  }
  void RunFor(Duration duration) {
    const Instant end = clock_.Now() + duration;
    while (scheduler_.NextDue() <= end) {
      if (!scheduler_.RunOne()) clock_.Advance(scheduler_.NextDue() - clock_.Now());
    }
    clock_.Advance(end - clock_.Now());
  }

  VirtualClock clock_;
  Metrics metrics_;
  std::unique_ptr<Store> store_ = OpenSqliteStore("").value();
  Scheduler scheduler_{clock_, 0};
  std::shared_ptr<AdminLog> log_ = std::make_shared<AdminLog>(*store_, scheduler_, clock_, metrics_, 100);
  HostContext context_{clock_, scheduler_, scheduler_, *log_, metrics_};
  std::shared_ptr<HostedWorld> world_;
  std::deque<CountingClient> clients_;
};

// Always 0 under a sanitizer, which has its own allocator.
int64_t AllocatedBytes() {
  const struct mallinfo info = mallinfo();
  return int64_t{info.uordblks} + info.hblkhd;
}

TEST_F(BroadcastTest, SlowClientsTakeNoMoreMemoryAsTimePassesAndAreThenDropped) {
  Start(TestScene(1000));
  CountingClient &not_reading = Join(1), &not_acknowledging = Join(2), &healthy = Join(3);
  not_reading.reading = false;
  const auto play = [&](int halves_of_a_second) {
    for (int i = 0; i < halves_of_a_second; ++i) {
      healthy.connection->Receive({.acknowledge = healthy.sequence});
      RunFor(milliseconds(500));
    }
  };
  play(8);
  const uint64_t last_read = not_reading.sequence, last_unacknowledged = not_acknowledging.sequence;
  const uint64_t healthy_before = healthy.sequence;
  const int64_t bytes_before = AllocatedBytes();
  play(40);
  // One snapshot holds 16 kB of positions, and each client has missed a thousand. The allocator's own caches
  // move by a snapshot or two.
  EXPECT_LT(AllocatedBytes() - bytes_before, 64'000);
  EXPECT_EQ(healthy.sequence, healthy_before + 1000);
  EXPECT_EQ(not_reading.sequence, last_read);
  EXPECT_EQ(not_acknowledging.sequence, last_unacknowledged);

  // Nothing was queued: one that reads again gets the newest state alone.
  not_reading.reading = true;
  not_reading.connection->OnWritten();
  RunFor({});
  EXPECT_EQ(not_reading.sequence, last_read + 1);
  not_reading.reading = false;
  play(125);
  EXPECT_THAT(not_reading.ended, FailsWith(Code::kDeadlineExceeded, "read nothing"));
  EXPECT_THAT(not_acknowledging.ended, FailsWith(Code::kDeadlineExceeded, "unacknowledged"));
  EXPECT_THAT(metrics_.Text(),
              AllOf(HasSubstr("tactus_play_disconnects_total{reason=\"not_reading\"} 1\n"),
                    HasSubstr("tactus_play_disconnects_total{reason=\"not_acknowledging\"} 1\n"),
                    HasSubstr("tactus_clients{mode=\"ghost\"} 1\n")));
}

TEST_F(BroadcastTest, MetricsCountClientsEncodingsAndInputsThatMissedTheirTick) {
  Start(TestScene(1));
  CountingClient &first = Join(1), &second = Join(2);
  for (const int64_t tick : {1, 2, 12, 1'000'000})
    first.connection->Receive({.body = netplay::Input{.tick = tick, .lanes = {1}}});
  EXPECT_THAT(metrics_.Text(),
              AllOf(HasSubstr("tactus_clients{mode=\"ghost\"} 2\n"),
                    HasSubstr("tactus_late_inputs_total 2\n"), HasSubstr("tactus_dropped_inputs_total 1\n"),
                    HasSubstr("tactus_snapshot_encode_duration_seconds_count 10\n")));
  first.connection->ReceiveClose();
  second.connection->Receive({});
  RunFor({});
  EXPECT_THAT(metrics_.Text(), AllOf(HasSubstr("tactus_clients{mode=\"ghost\"} 0\n"),
                                     HasSubstr("tactus_play_disconnects_total{reason=\"left\"} 1\n"),
                                     HasSubstr("tactus_play_disconnects_total{reason=\"bad_message\"} 1\n")));
}

Scene SceneWithAWrongSerializer() {
  const auto game = BuildGame([](GameBuilder& builder) {
    const auto claim_no_change = [](SectionWriter& writer, size_t) {
      while (writer.fields_left() > 0) writer.WriteUnchangedField();
    };
    (void)builder.Extension<GhostRules>().AddSerializer({.ghost_type = GhostTypeHash("Ball"),
                                                         .order = {{&TypeOf<Position>()}},
                                                         .serialize = claim_no_change});
  });
  return LoadScene(*game, {.scene = {"test.yaml", TestSceneText(1)}}).value();
}

TEST_F(BroadcastTest, CheckingSerializersLogsTheFirstDifferenceOnce) {
  ErrorLog log;
  context_.clients.check_serializers = true;
  Start(SceneWithAWrongSerializer());
  EXPECT_EQ(Join(1).sequence, 5);
  EXPECT_THAT(log.lines, ElementsAre(AllOf(HasSubstr("world w: tick 1: the serialize function for"),
                                           HasSubstr("Ball"))));
}

TEST_F(BroadcastTest, SerializersAreNotCheckedUnasked) {
  ErrorLog log;
  Start(SceneWithAWrongSerializer());
  EXPECT_EQ(Join(1).sequence, 5);
  EXPECT_THAT(log.lines, IsEmpty());
}

}  // namespace
}  // namespace tactus::testing
