#include "services/files/replay_export.h"

#include <map>
#include <string>

#include "services/base/status.h"
#include "services/journal/history.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"
#include "sim/ecs/frame_codec.h"
#include "sim/ecs/testing/busy_game.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/files/replay_player.h"

namespace tactus::testing {
namespace {

// Stores 100 ticks in batches of 10, with a checkpoint every 40.
class ReplayExportTest : public ::testing::Test {
 protected:
  ReplayExportTest() {
    EXPECT_THAT(store_->RenewLeases("", absl::Hours(1)), IsOk());
    record_ =
        store_->StartHistory({{"w"}, RulesOf(*game_), 1, MakeCheckpoint(world_.state()).value()}).value();
    JournalWrite write{record_.lease};
    for (int64_t tick = 1; tick <= 100; ++tick) {
      const Frame frame = tick % 4 == 0 ? Frame{.commands = {{SpawnCommand{test::kBomb}}}} : Frame();
      EXPECT_TRUE(world_.Step(frame).ok());
      std::string bytes;
      WriteFrame(*game_, frame, bytes);
      const HistoryPoint point = {static_cast<int64_t>(world_.state().frame()), tick};
      write.batch.AddFrame(bytes, point.frame, tick);
      ends_[tick] = {point, world_.state().Hash()};
      if (tick % 5 == 0) write.batch.AddHash(world_.state().Hash());
      if (tick % 10 != 0) continue;
      EXPECT_THAT(store_->AppendJournal({&write, 1}), IsOk());
      write.batch.Clear();
      if (tick % 40 != 0) continue;
      const CheckpointWrite checkpoint{
          record_.lease, MakeCheckpoint(world_.state()).value(), {.ticks = 1000}};
      EXPECT_THAT(store_->WriteCheckpoints({&checkpoint, 1}), IsOk());
    }
  }

  static absl::StatusOr<std::string> ReadAll(ReplayExport exported) {
    for (std::string file;;) {
      absl::StatusOr<std::string> part = exported.Read(100);
      if (!part.ok()) return part;
      if (part->empty()) return file;
      EXPECT_LE(part->size(), 100u);
      file += *part;
    }
  }

  const std::unique_ptr<Store> store_ = OpenSqliteStore(FreshFolder()).value();
  World world_ = test::MakeBusyWorld();
  const std::shared_ptr<const Game> game_ = world_.state().content().shared_game();
  WorldRecord record_;
  std::map<int64_t, ReplayEnd> ends_;
};

TEST_F(ReplayExportTest, RunsFromACheckpointToAnyEnd) {
  for (const auto& [from, to, first] :
       {std::tuple(0, 100, 0), {39, 97, 0}, {40, 40, 40}, {79, 95, 40}, {90, 94, 80}, {1, 1, 0}}) {
    const std::string file = ReadAll(ReplayExport::Start(*store_, record_, from, ends_[to]).value()).value();
    const Playback played = ToAbsl(PlayReplay(game_, FromMemory(file))).value();
    EXPECT_EQ(played.first_tick, first);
    EXPECT_EQ(played.world.state().Hash(), ends_[to].hash);
    EXPECT_GE(played.hashes_checked, 2 + (to - first) / 5);
  }
  EXPECT_THAT(ReplayExport::Start(*store_, record_, 101, ends_[100]).status(),
              FailsWith(Code::kOutOfRange, "the newest is 100"));
}

TEST_F(ReplayExportTest, AHistoryThatIsDroppedMeanwhileAbortsIt) {
  ReplayExport exported = ReplayExport::Start(*store_, record_, 0, ends_[100]).value();
  ASSERT_THAT(store_->DeleteWorld(record_.lease, std::nullopt), IsOk());
  EXPECT_THAT(ReadAll(std::move(exported)).status(), FailsWith(Code::kAborted, "was dropped"));
}

}  // namespace
}  // namespace tactus::testing
