// Clients of every mode in one arena, coming, going and losing their streams. TACTUS_SOAK_TICKS sets for how
// long.
#include <cstdlib>

#include "examples/arena/controls.h"
#include "services/content/scene_loader.h"
#include "sim/systems/builtins.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

struct Totals {
  uint64_t rollbacks = 0;
  uint64_t hash_checks = 0;
  uint64_t reconnects = 0;
  uint64_t joins = 0;
};

class ArenaSoakTest : public NetplayTest {
 protected:
  void Seat(PlayerId id) {
    Player& player = Join(id, std::array{kLockstep, kRollback, kGhost}[id % 3]);
    player.play = [this](Client& client) {
      if (random_.IntBetween(0, 9) != 0) return;
      const Vec2 move = random_.Direction2();
      const Angle aim = Heading(random_.Direction2());
      const bool fire = random_.IntBetween(0, 1) == 1;
      EXPECT_EQ(client.SendInput(arena::Controls{move, aim, fire}), absl::OkStatus());
    };
    players_[id] = &player;
    ++totals_.joins;
  }
  void Unseat(Player*& player) {
    totals_.rollbacks += (*player)->stats().rollbacks;
    totals_.hash_checks += (*player)->stats().hash_checks;
    totals_.reconnects += (*player)->stats().reconnects;
    server_->Remove(*std::exchange(player, nullptr));
  }
  void Disturb() {
    const PlayerId id = random_.IntBetween(0, std::ssize(players_) - 1);
    Player*& player = players_[id];
    const int64_t roll = random_.IntBetween(0, 9);
    if (player == nullptr) return Seat(id);
    // A client with no working stream cannot say that it leaves.
    if (!(*player)->connected() || (*player)->stats().server_tick < tick() - 10) return;
    if (roll == 0) Unseat(player);
    if (roll == 1 || roll == 2) player->pipe().Break();
    if (roll == 3) player->pipe().Stall();
  }

  Random random_{11};
  std::array<Player*, 6> players_{};
  Totals totals_;
};

TEST_F(ArenaSoakTest, NobodyDesyncs) {
  const char* const given = std::getenv("TACTUS_SOAK_TICKS");
  const int64_t ticks = given == nullptr ? 6000 : std::strtoll(given, nullptr, 10);
  server_.emplace(
      LoadScene(*BuildGame(DefineGame), ReadSceneSource("examples/arena/arena.yaml").value()).value());
  for (PlayerId id = 0; id < 3; ++id) Seat(id);
  while (tick() < ticks) {
    Run(milliseconds(random_.IntBetween(1000, 3000)));
    for (Player* player : players_) {
      if (player == nullptr) continue;
      ASSERT_EQ(player->status, absl::OkStatus());
      ASSERT_TRUE(player->desyncs.empty()) << player->desyncs[0].ToString();
      player->events.clear();
      player->pipes.erase(player->pipes.begin(), player->pipes.end() - 1);
    }
    Disturb();
  }
  Run(seconds(8));
  for (PlayerId id = 0; id < std::ssize(players_); ++id) {
    if (players_[id] != nullptr && id % 3 != 2) ExpectInStep({players_[id]});
    if (players_[id] != nullptr) Unseat(players_[id]);
  }
  EXPECT_EQ(server_->Describe().desync_count, 0);
  EXPECT_GT(totals_.rollbacks, ticks / 4);
  EXPECT_GT(totals_.hash_checks, ticks / 10);
  EXPECT_GT(totals_.reconnects, ticks / 500);
  EXPECT_GT(totals_.joins, 6);
  std::cout << tick() << " ticks, " << totals_.joins << " joins, " << totals_.reconnects << " reconnects, "
            << totals_.rollbacks << " rollbacks, " << totals_.hash_checks << " hashes compared\n";
}

}  // namespace
}  // namespace tactus::testing
