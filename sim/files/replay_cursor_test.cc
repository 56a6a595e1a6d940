#include "sim/files/replay_cursor.h"

#include <map>
#include <string>

#include "sim/ecs/frame_codec.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/files/save_file.h"
#include "sim/files/testing/busy_replay.h"

namespace tactus::test {
namespace {

constexpr auto kIgnore = [](const World&) {};

uint64_t HashOf(const ReplayCursor& cursor) { return cursor.world().state().Hash(); }

TEST(ReplayCursorTest, EachStepEndsAtTheLastFrameOfATick) {
  const BusyReplay replay(70);
  const auto cursor = *ReplayCursor::Open(replay.game(), replay.file);
  EXPECT_EQ(cursor->first_tick(), 5);
  EXPECT_EQ(cursor->last_tick(), 70);
  int frames = 0;
  for (int64_t tick = 6; tick <= 70; ++tick) {
    ASSERT_TRUE(IsOk(cursor->Step([&](const World&) { ++frames; })));
    ASSERT_EQ(HashOf(*cursor), replay.hashes.at(tick)) << tick;
  }
  EXPECT_EQ(frames, 75);
  EXPECT_TRUE(IsError(cursor->Step(kIgnore), ErrorCode::kOutOfRange, "ends at tick 70"));
  EXPECT_TRUE(IsError(cursor->Seek(4), ErrorCode::kOutOfRange, "its first is 5"));
  EXPECT_TRUE(IsError(cursor->Seek(71), ErrorCode::kOutOfRange, "its last is 70"));
  EXPECT_EQ(HashOf(*cursor), replay.hashes.at(70));
}

TEST(ReplayCursorTest, SeeksBothWaysWithinAnyLimitOnKeyframes) {
  const BusyReplay replay(700);
  const size_t two_states = WriteSaveFile(replay.world.state())->size() * 5 / 2;
  for (const size_t limit : {ReplayCursor::kMaxKeyframeBytes, two_states, size_t{0}}) {
    const auto cursor = *ReplayCursor::Open(replay.game(), replay.file, limit);
    for (const int64_t tick : {300, 700, 5, 133, 132, 699, 261, 260, 700, 6, 517, 517}) {
      ASSERT_TRUE(IsOk(cursor->Seek(tick)));
      ASSERT_EQ(HashOf(*cursor), replay.hashes.at(tick)) << tick;
      ASSERT_LE(cursor->keyframe_bytes(), limit);
    }
    EXPECT_EQ(cursor->keyframe_bytes() > 0, limit > 0);
    EXPECT_EQ(cursor->keyframe_interval() == ReplayCursor::kFirstKeyframeInterval, limit > two_states);
  }
}

// Each frame is in a batch of its own, which begins with the frame before it.
TEST(ReplayCursorTest, CrossesBatchesAndRunsWhatFollowsTheCheckpointInItsTick) {
  World world = MakeBusyWorld();
  const Game& game = world.state().content().game();
  ReplayWriter writer({RulesOf(game), *CheckpointOf(world.state())});
  std::map<int64_t, uint64_t> hashes;
  std::string previous;
  for (int i = 0; i < 300; ++i) {
    const Frame frame = i % 10 == 0 ? Frame{.advance = false, .commands = {{SpawnCommand{kBomb}}}} : Frame();
    JournalBatch batch;
    if (i > 0) batch.AddFrame(previous, PointOf(world.state()).frame, world.state().tick());
    ASSERT_TRUE(IsOk(world.Step(frame)));
    previous.clear();
    WriteFrame(game, frame, previous);
    batch.AddFrame(previous, PointOf(world.state()).frame, world.state().tick());
    batch.AddHash(hashes[world.state().tick()] = world.state().Hash());
    writer.Add(batch);
  }
  writer.Finish({PointOf(world.state()), world.state().Hash()});
  const auto cursor = *ReplayCursor::Open(world.state().content().shared_game(), writer.output());
  for (const int64_t tick : {0, 270, 128, 0, 257, 9}) {
    ASSERT_TRUE(IsOk(cursor->Seek(tick)));
    ASSERT_EQ(HashOf(*cursor), hashes.at(tick)) << tick;
  }
}

TEST(ReplayCursorTest, DamageAnywhereIsFoundWhenItOpens) {
  const BusyReplay replay(70);
  std::string changed = replay.file;
  changed[changed.size() - 50] ^= 1;
  for (const std::string& file : {changed, replay.file.substr(0, replay.file.size() - 1)})
    EXPECT_TRUE(IsError(ReplayCursor::Open(replay.game(), file).status(), ErrorCode::kDataLoss, "damaged"));
}

TEST(ReplayCursorTest, AWrongHashStopsItUntilItSeeksBack) {
  World world = MakeBusyWorld();
  ReplayRecorder recorder = *ReplayRecorder::Start(world.state());
  while (world.state().tick() < 40) {
    if (world.state().tick() == 20) WorldEditor<>(world).Spawn(kLamp);
    RunTicks(world, 1);
    recorder.Add({}, world.state());
  }
  recorder.Finish(world.state());
  const auto cursor = *ReplayCursor::Open(world.state().content().shared_game(), recorder.output());
  EXPECT_TRUE(IsError(cursor->Seek(35), ErrorCode::kDataLoss, "at tick 30 "));
  EXPECT_TRUE(IsError(cursor->Step(kIgnore), ErrorCode::kDataLoss, "at tick 30 "));
  EXPECT_TRUE(IsOk(cursor->Seek(10)));
  EXPECT_TRUE(IsOk(cursor->Step(kIgnore)));
}

}  // namespace
}  // namespace tactus::test
