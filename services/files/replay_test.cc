#include <sstream>
#include <string>

#include "services/files/replay_export.h"
#include "services/files/replay_player.h"
#include "services/files/testing/busy_replay.h"
#include "services/journal/history.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"
#include "sim/base/hasher.h"
#include "sim/ecs/frame_codec.h"

namespace tactus::testing {
namespace {

absl::StatusOr<Playback> Play(const std::shared_ptr<const Game>& game, const std::string& file,
                              const PlaybackOptions& options = {}) {
  std::istringstream in(file);
  return PlayReplay(game, in, options);
}

class ReplayTest : public ::testing::Test {
 protected:
  absl::Status Verdict(const std::string& file, const PlaybackOptions& options = {}) const {
    return Play(replay_.game(), file, options).status();
  }

  const test::BusyReplay replay_{70};
};

TEST_F(ReplayTest, PlaysToTheEndAndChecksEveryHash) {
  int64_t reached = 0;
  const auto progress = [&](int64_t done, int64_t total) {
    EXPECT_EQ(total, 65);
    return reached = done, absl::OkStatus();
  };
  const Playback played = Play(replay_.game(), replay_.file, {.progress = progress}).value();
  EXPECT_EQ(played.world.state().Hash(), replay_.hashes.at(70));
  EXPECT_EQ(played.first_tick, 5);
  EXPECT_EQ(played.frames, 75);
  EXPECT_EQ(played.hashes_checked, 4);
  EXPECT_EQ(reached, 65);
}

TEST_F(ReplayTest, SeeksToTheLastFrameOfEachTick) {
  for (const auto& [tick, hash] : replay_.hashes)
    ASSERT_EQ(Play(replay_.game(), replay_.file, {.tick = tick}).value().world.state().Hash(), hash) << tick;
  EXPECT_THAT(Verdict(replay_.file, {.tick = 4}), FailsWith(Code::kOutOfRange, "its first is 5"));
  EXPECT_THAT(Verdict(replay_.file, {.tick = 71}), FailsWith(Code::kOutOfRange, "its last is 70"));
}

TEST_F(ReplayTest, EveryTruncationAndEveryChangedByteIsRefused) {
  const size_t start = kReplayMagic.size() + 1;
  for (size_t at = 0; at < replay_.file.size(); ++at) {
    std::string changed = replay_.file;
    changed[at] ^= 1;
    for (const std::string& file : {changed, replay_.file.substr(0, at)}) {
      const absl::Status verdict = Verdict(file);
      ASSERT_TRUE(at < start ? !verdict.ok() : absl::IsDataLoss(verdict)) << at << ": " << verdict;
    }
  }
  EXPECT_THAT(Verdict(replay_.file + "x"), FailsWith(Code::kDataLoss, "past its end"));
}

TEST_F(ReplayTest, OtherFilesFormatsAndRulesAreNamed) {
  EXPECT_THAT(Verdict(ArchiveWorld(replay_.world.state()).value()),
              FailsWith(Code::kInvalidArgument, "it is a save"));
  std::string newer = replay_.file;
  ++newer[kReplayMagic.size()];
  EXPECT_THAT(Verdict(newer), FailsWith(Code::kFailedPrecondition, "has format 2"));
  EXPECT_THAT(Play(*GameBuilder().SetName("tactus", 2).Build(), replay_.file).status(),
              FailsWith(Code::kFailedPrecondition, "made by 'tactus' version 1"));
  EXPECT_THAT(Verdict(replay_.file, {.max_image_bytes = 100}),
              FailsWith(Code::kResourceExhausted, "the limit is 100"));
}

TEST_F(ReplayTest, ABlockOfALaterReleaseIsPassedOver) {
  ReplayRecorder recorder = ReplayRecorder::Start(replay_.world.state()).value();
  std::string file = recorder.output();
  const auto add_block = [&](char kind, const std::string& content) {
    const size_t previous_checksum = file.size() - 8;
    file.push_back(kind);
    ByteWriter out(file);
    out.Word(content.size());
    out.Raw(content);
    out.Word(HashBytes(std::string_view(file).substr(previous_checksum)));
  };
  add_block('\x80', "a comment");
  std::string end;
  ByteWriter out(end);
  for (const uint64_t number : {replay_.world.state().frame(), uint64_t{70}, uint64_t{0}})
    out.Unsigned(number);
  add_block(4, end + "and a later field");
  EXPECT_THAT(Verdict(file), IsOk());
}

TEST(Replays, AWrongHashNamesItsTick) {
  for (const auto& [meddled_at, cause] : {std::pair(20, "at tick 30 "), {35, "at tick 40 "}}) {
    World world = test::MakeBusyWorld();
    ReplayRecorder recorder = ReplayRecorder::Start(world.state()).value();
    while (world.state().tick() < 40) {
      if (world.state().tick() == meddled_at) WorldEditor<>(world).Spawn(test::kLamp);
      test::RunTicks(world, 1);
      recorder.Add({}, world.state());
    }
    recorder.Finish(world.state());
    EXPECT_THAT(Play(world.state().content().shared_game(), recorder.output()).status(),
                FailsWith(Code::kDataLoss, cause));
  }
}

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
    const Playback played = Play(game_, file).value();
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
