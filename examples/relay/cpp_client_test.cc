// Runs the C++ example of docs/relay.md against a real server.
#include <atomic>
#include <future>
#include <map>

#include "clients/cpp/relay_client.h"
#include "tests/e2e/harness.h"

namespace {

// Its state is a text, to which each tick adds the players' inputs.
class MyGame {
 public:
  MyGame(std::string button, const std::atomic<bool>& over) : button_(std::move(button)), over_(over) {}

  std::string ReadGamepad() const { return button_; }
  bool is_over() const { return over_; }
  int64_t tick() const { return tick_; }

  void Load(int64_t tick, const std::string& state) {
    tick_ = tick;
    state_ = state;
  }
  std::string Save() const { return state_; }
  uint64_t Checksum() const { return std::hash<std::string>()(state_); }
  void Step(const auto& inputs) {
    for (const auto& input : inputs) state_ += input.data;
    history_[++tick_] = state_;
  }

  // The state after each tick that it ran.
  const std::map<int64_t, std::string>& history() const { return history_; }

 private:
  const std::string button_;
  const std::atomic<bool>& over_;
  std::atomic<int64_t> tick_ = 0;
  std::string state_;
  std::map<int64_t, std::string> history_;
};

absl::Status RunFrame(tactus::RelayClient& client, MyGame& game) {
  const absl::StatusOr<tactus::netplay::RelayNews> news = client.Update();
  if (!news.ok()) return news.status();

  absl::Status status = client.SendInput(game.ReadGamepad());
  if (news->state) game.Load(news->state->tick, news->state->data);
  for (const auto& tick : news->ticks) {
    game.Step(tick.inputs);
    if (tick.tick % 15 == 0) status.Update(client.SendChecksum(tick.tick, game.Checksum()));
  }
  if (news->wants_state) status.Update(client.UploadState(game.tick(), game.Save()));
  return status;
}

absl::Status Play(const std::string& address, tactus::PlayerId player, MyGame& game) {
  const auto client = tactus::RelayClient::Connect(address, {.world = "chase", .player = player});
  absl::Status status = client.status();
  while (status.ok() && !game.is_over()) {
    (*client)->Wait(std::chrono::milliseconds(16));  // A game draws a frame here.
    status = RunFrame(**client, game);
  }
  return status;
}

}  // namespace

namespace tactus::e2e {
namespace {

using ::testing::HasSubstr;
using RelayExampleTest = ServerTest;

// False if the player ends first.
bool Reaches(const MyGame& game, int64_t tick, const std::future<absl::Status>& playing) {
  while (game.tick() < tick) {
    if (playing.wait_for(std::chrono::milliseconds(10)) == std::future_status::ready) return false;
  }
  return true;
}

TEST_F(RelayExampleTest, ThePageShowsThisCode) {
  const std::string page = ReadFile(std::filesystem::absolute("docs/relay.md"));
  const size_t begin = page.find("absl::Status RunFrame");
  EXPECT_THAT(ReadFile("examples/relay/cpp_client_test.cc"),
              HasSubstr(page.substr(begin, page.find("```", begin) - begin)));
}

TEST_F(RelayExampleTest, ALatePlayerReachesTheSameStateWithTheInputsOfBoth) {
  ASSERT_NO_FATAL_FAILURE(StartServer());
  CallJson("world create chase examples/relay/chase.yaml");
  std::atomic<bool> over = false;
  MyGame early("a", over), late("b", over);
  auto first = std::async(std::launch::async, [&] { return Play(address_, 1, early); });
  EXPECT_TRUE(Reaches(early, 20, first));
  auto second = std::async(std::launch::async, [&] { return Play(address_, 2, late); });
  EXPECT_TRUE(Reaches(late, 20, second));
  // Past the ticks that it had to catch up on, and past its first input.
  const int64_t tick = CallJson("world get chase")["tick"].integer() + 70;
  EXPECT_TRUE(Reaches(late, tick, second) && Reaches(early, tick, first));
  over = true;
  ASSERT_EQ(first.get(), absl::OkStatus());
  ASSERT_EQ(second.get(), absl::OkStatus());

  EXPECT_THAT(early.history().at(tick), HasSubstr("ab"));
  EXPECT_EQ(early.history().at(tick), late.history().at(tick));
  EXPECT_EQ(CallJson("world get chase")["desync_count"].integer(), 0);
}

}  // namespace
}  // namespace tactus::e2e
