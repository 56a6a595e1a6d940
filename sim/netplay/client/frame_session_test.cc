#include "sim/netplay/client/frame_session.h"

#include <sys/resource.h>

#include "sim/ecs/world_image.h"
#include "sim/ghosts/client/test_server.h"

namespace tactus::test {
namespace {

using namespace netplay;  // NOLINT(google-build-using-namespace)

// A lockstep spectator that has its first state, and runs no frame.
class FrameSessionTest : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_TRUE(IsOk(session_.Receive(Welcome{.epoch = 1, .tick_rate = 30}, {})));
    ASSERT_TRUE(IsOk(session_.Receive(StatePart{1, WriteImage(world_.state())}, {})));
  }
  Status Send(const Frame& frame, size_t count) {
    std::string one;
    WriteConfirmedFrame(world_.state().content().game(), frame, std::nullopt, one);
    Frames frames;
    for (; count > 0; --count) frames.data += one;
    return session_.Receive(std::move(frames), {});
  }

  World world_ = MakeWorld();
  FrameSession session_{{.mode = ClientMode::kLockstep, .game = world_.state().content().shared_game()}};
};

TEST_F(FrameSessionTest, ARunOfEmptyFramesEndsInOneRequestForTheFullState) {
  ASSERT_TRUE(IsOk(Send({}, FrameSession::kMaxWaitingFrames)));
  EXPECT_EQ(session_.stats().full_state_requests, 0);
  ASSERT_TRUE(IsOk(Send({}, 1'000'000)));
  EXPECT_EQ(session_.stats().full_state_requests, 1);
}

TEST_F(FrameSessionTest, SoDoFramesThatHaveTooManyBytesInAll) {
  const Frame large{.payload = std::string(FrameSession::kMaxWaitingBytes / 16, 'x')};
  for (int i = 0; i < 16; ++i) {
    EXPECT_EQ(session_.stats().full_state_requests, 0);
    ASSERT_TRUE(IsOk(Send(large, 1)));
  }
  EXPECT_EQ(session_.stats().full_state_requests, 1);
}

TEST_F(FrameSessionTest, RunsOfZerosTakeNoMemoryWhileTheirFramesWait) {
  const auto peak_kib = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
  };
  const int64_t before = peak_kib();
  // 1 GiB of lanes, in 14 kB.
  ASSERT_TRUE(IsOk(Send({.inputs = {{1, std::vector<Lane>(1 << 17)}}}, 1024)));
  EXPECT_LT(peak_kib() - before, 600 << 10);  // AddressSanitizer keeps 256 MiB of what is freed.
}

TEST_F(FrameSessionTest, AFrameOfTooManyEmptyItemsIsRefused) {
  constexpr size_t kCount = (1 << 20) + 1;
  Frames frames{"\x04"};  // It has inputs, each of which is three zeros.
  ByteWriter(frames.data).Unsigned(kCount);
  frames.data.append(3 * kCount + 1, '\0');
  EXPECT_TRUE(IsError(session_.Receive(std::move(frames), {}), ErrorCode::kDataLoss, "damaged"));
}

}  // namespace
}  // namespace tactus::test
