#include <string>

#include "sim/base/hasher.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/files/replay_player.h"
#include "sim/files/save_file.h"
#include "sim/files/testing/busy_replay.h"

namespace tactus::test {
namespace {

Result<Playback> Play(const std::shared_ptr<const Game>& game, const std::string& file,
                      const PlaybackOptions& options = {}) {
  return PlayReplay(game, FromMemory(file), options);
}

class ReplayTest : public ::testing::Test {
 protected:
  Status Verdict(const std::string& file, const PlaybackOptions& options = {}) const {
    return Play(replay_.game(), file, options).status();
  }

  const BusyReplay replay_{70};
};

TEST_F(ReplayTest, PlaysToTheEndAndChecksEveryHash) {
  int64_t reached = 0;
  const auto progress = [&](int64_t done, int64_t total) {
    EXPECT_EQ(total, 65);
    return reached = done, Status();
  };
  const Playback played = *Play(replay_.game(), replay_.file, {.progress = progress});
  EXPECT_EQ(played.world.state().Hash(), replay_.hashes.at(70));
  EXPECT_EQ(played.first_tick, 5);
  EXPECT_EQ(played.frames, 75);
  EXPECT_EQ(played.hashes_checked, 4);
  EXPECT_EQ(reached, 65);
}

TEST_F(ReplayTest, SeeksToTheLastFrameOfEachTick) {
  for (const auto& [tick, hash] : replay_.hashes)
    ASSERT_EQ(Play(replay_.game(), replay_.file, {.tick = tick})->world.state().Hash(), hash) << tick;
  EXPECT_TRUE(IsError(Verdict(replay_.file, {.tick = 4}), ErrorCode::kOutOfRange, "its first is 5"));
  EXPECT_TRUE(IsError(Verdict(replay_.file, {.tick = 71}), ErrorCode::kOutOfRange, "its last is 70"));
}

TEST_F(ReplayTest, EveryTruncationAndEveryChangedByteIsRefused) {
  const size_t start = kReplayMagic.size() + 1;
  for (size_t at = 0; at < replay_.file.size(); ++at) {
    std::string changed = replay_.file;
    changed[at] ^= 1;
    for (const std::string& file : {changed, replay_.file.substr(0, at)}) {
      const Status verdict = Verdict(file);
      ASSERT_TRUE(at < start ? !verdict.ok() : verdict.code() == ErrorCode::kDataLoss)
          << at << ": " << verdict.message();
    }
  }
  EXPECT_TRUE(IsError(Verdict(replay_.file + "x"), ErrorCode::kDataLoss, "past its end"));
}

TEST_F(ReplayTest, OtherFilesFormatsAndRulesAreNamed) {
  EXPECT_TRUE(
      IsError(Verdict(*WriteSaveFile(replay_.world.state())), ErrorCode::kInvalidArgument, "it is a save"));
  std::string newer = replay_.file;
  ++newer[kReplayMagic.size()];
  EXPECT_TRUE(IsError(Verdict(newer), ErrorCode::kFailedPrecondition, "has format 2"));
  EXPECT_TRUE(IsError(Play(*GameBuilder().SetName("tactus", 2).Build(), replay_.file).status(),
                      ErrorCode::kFailedPrecondition, "made by 'tactus' version 1"));
  EXPECT_TRUE(IsError(Verdict(replay_.file, {.max_image_bytes = 100}), ErrorCode::kResourceExhausted,
                      "the limit is 100"));
}

TEST_F(ReplayTest, ABlockOfALaterReleaseIsPassedOver) {
  ReplayRecorder recorder = *ReplayRecorder::Start(replay_.world.state());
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
  EXPECT_TRUE(IsOk(Verdict(file)));
}

TEST(Replays, AWrongHashNamesItsTick) {
  for (const auto& [meddled_at, cause] : {std::pair(20, "at tick 30 "), {35, "at tick 40 "}}) {
    World world = MakeBusyWorld();
    ReplayRecorder recorder = *ReplayRecorder::Start(world.state());
    while (world.state().tick() < 40) {
      if (world.state().tick() == meddled_at) WorldEditor<>(world).Spawn(kLamp);
      RunTicks(world, 1);
      recorder.Add({}, world.state());
    }
    recorder.Finish(world.state());
    EXPECT_TRUE(IsError(Play(world.state().content().shared_game(), recorder.output()).status(),
                        ErrorCode::kDataLoss, cause));
  }
}

}  // namespace
}  // namespace tactus::test
