#include "sim/ecs/frame_codec.h"

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

std::string Encoded(const Frame& frame) {
  std::string bytes;
  WriteFrame(**GameBuilder().Build(), frame, bytes);
  return bytes;
}

Result<Frame> Decoded(const World& world, std::string_view bytes) {
  ByteReader in(bytes);
  return ReadFrame(world.state().content().game(), in);
}

// With every kind of command, and no field at its default.
Frame FullFrame() {
  const Patch position{&TypeOf<Position>(), ToValue(Position{{1, 0, -3}}).lanes, 1};
  const Entity first = Entity::FromId(1);
  return {.commands = {{SpawnCommand{kGrunt, 3, std::nullopt, Box{{-1, -2, -3}, {4, 5, 6}}, 2, {position}},
                        "ann"},
                       {SpawnCommand{kTank, 1, Vec3{7, 8, 9}}},
                       {UpdateCommand{first, {position}, {&TypeOf<Health>()}, true}},
                       {DespawnCommand{{Entity::FromId(2), Entity::FromId(3)}}},
                       {JoinCommand{5, 1}},
                       {JoinCommand{6}},
                       {LeaveCommand{6}},
                       {PauseCommand{true}},
                       {GameCommand{5, ToValue(HealCommand{first, 9}), 77}},
                       {UploadCommand{4, std::make_shared<const std::string>("state")}}},
          .inputs = {{5, ToValue(Pad{1, "hi"}).lanes, 1.5_fx, 1}},
          .substituted = {5, 1000},
          .payload = "opaque"};
}

TEST(FrameCodecTest, AFrameThatIsReadBackHasTheSameBytesAndTheSameEffect) {
  GameBuilder game;
  game.SetSeatLimits([](const Content&) { return SeatLimits{.max_view_lag = 30}; });
  World original = *World::Create({MakeContent(AddRecords(game))});
  World copy(original.state());
  const Result<Frame> read = Decoded(original, Encoded(FullFrame()));
  ASSERT_TRUE(IsOk(read.status()));
  EXPECT_EQ(Encoded(*read), Encoded(FullFrame()));
  ASSERT_TRUE(IsOk(original.Step(FullFrame())));
  ASSERT_TRUE(IsOk(copy.Step(*read)));
  EXPECT_EQ(copy.state().Hash(), original.state().Hash());
  EXPECT_EQ(Logged(copy), Logged(original));
  EXPECT_EQ(WorldView(copy.state()).ViewLag(5), 1.5_fx);
  EXPECT_EQ(WorldView(copy.state()).InputTick(5), 0);
  EXPECT_EQ(WorldView(copy.state()).SeatOf(5).last_command, 77);
}

TEST(FrameCodecTest, AnEmptyFrameIsOneByteAndZerosCostAlmostNothing) {
  EXPECT_EQ(Encoded({}), kIdleFrame);
  EXPECT_EQ(Encoded({.inputs = {{1, std::vector<Lane>(100)}}}),
            std::string("\x04\x01\x02\x00\x64\x00\x63", 7));
}

TEST(FrameCodecTest, AFrameThatIsCutShortIsRefusedAndOneThatIsAlteredDoesNoHarm) {
  const World start = MakeWorld();
  const std::string bytes = Encoded(FullFrame());
  for (size_t size = 0; size < bytes.size(); ++size)
    EXPECT_EQ(Decoded(start, bytes.substr(0, size)).status().code(), ErrorCode::kDataLoss) << size;
  int accepted = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const char flip : {'\x01', '\x02', '\x40'}) {
      std::string altered = bytes;
      altered[at] ^= flip;
      const Result<Frame> frame = Decoded(start, altered);
      if (!frame.ok()) continue;
      EXPECT_TRUE(IsOk(World(start.state()).Step(*frame))) << at;
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 100);
}

TEST(FrameCodecTest, ARecordThatTheGameLacksIsNamed) {
  const World bare = *World::Create({*Content::Create(*GameBuilder().Build(), {})});
  EXPECT_TRUE(IsError(Decoded(bare, Encoded(FullFrame())).status(), ErrorCode::kFailedPrecondition,
                      "'Health', which this game lacks"));
}

}  // namespace
}  // namespace tactus::test
