// Clients of every mode play the football together, so rigid bodies are rewound, predicted and hashed.
#include "examples/football/football.h"

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "examples/football/referee.h"
#include "services/content/scene_loader.h"
#include "sim/ecs/ghost.h"
#include "sim/systems/builtins.h"
#include "tests/netplay/fixture.h"

namespace tactus::testing {
namespace {

// A TouchEvent's tick and entities.
using Touch = std::tuple<int64_t, Entity, Entity>;

// Runs at the ball as the client shows it, and kicks whenever it can.
void ChaseTheBall(Client& client, PlayerId player) {
  const WorldView world = *client.world();
  Vec3 offset;
  world.Each<With<football::Ball>>([&](const Position& position) { offset += position.value; });
  world.Each<With<football::Footballer>>([&](const Position& position, const GhostOwner& owner) {
    if (owner.player == player) offset -= position.value;
  });
  const football::Controls controls{.move = Normalize(offset.xy()), .kick = world.tick() / 40 % 2 == 0};
  EXPECT_EQ(client.SendInput(controls), absl::OkStatus());
}

class FootballNetplayTest : public NetplayTest {
 protected:
  // Plays for 40 s, with a round trip of 120 ± 30 ms and 10% loss each way.
  void SetUp() override {
    const SceneSource source = ReadSceneSource("examples/football/football.yaml").value();
    server_.emplace(LoadScene(*BuildGame(football::DefineFootball), source).value());
    lockstep_ = &Seat(1, kLockstep);
    rollback_ = &Seat(2, kRollback);
    ghost_ = &Seat(3, kGhost);
    other_rollback_ = &Seat(4, kRollback);
    Run(seconds(40));
  }

  Player& Seat(PlayerId id, ClientMode mode) {
    Player& player = Join(
        id, mode,
        {.simulated = {milliseconds(120), milliseconds(30), static_cast<uint64_t>(id), /*loss_percent=*/10}});
    player.play = [id](Client& client) { ChaseTheBall(client, id); };
    return player;
  }

  // The confirmed ones, in order, from when all have joined until a tick that all have confirmed.
  std::vector<Touch> TouchesHeardBy(const Player& player) {
    std::vector<Touch> touches;
    for (const ClientEvent& event : player.events) {
      const auto touch = EventAs<builtin::TouchEvent>(event);
      if (touch && event.status == EventStatus::kConfirmed && event.tick > 120 && event.tick < tick() - 120)
        touches.emplace_back(event.tick, touch->entity, touch->other);
    }
    return touches;
  }

  Player* lockstep_ = nullptr;
  Player* rollback_ = nullptr;
  Player* other_rollback_ = nullptr;
  Player* ghost_ = nullptr;
};

TEST_F(FootballNetplayTest, EveryModePlaysTogetherWithLossAndNobodyDesyncs) {
  ExpectInStep({lockstep_, rollback_, other_rollback_});
  EXPECT_EQ(server_->Describe().desync_count, 0);
  for (const Player* player : {lockstep_, rollback_, other_rollback_}) {
    EXPECT_TRUE(player->desyncs.empty()) << player->desyncs[0].ToString();
    EXPECT_GT((*player)->stats().hash_checks, 200);
    EXPECT_EQ((*player)->stats().full_states, 1);
  }
  EXPECT_GT((*rollback_)->stats().rollbacks, 500);

  server_->SetPaused(true);
  Run(seconds(1));
  ASSERT_EQ(ghost_->status, absl::OkStatus());
  const WorldState state = server_->State();
  const WorldView server(state), seen = *(*ghost_)->world();
  EXPECT_EQ(ToValue(seen.Singleton<football::Scoreboard>()).lanes,
            ToValue(server.Singleton<football::Scoreboard>()).lanes);
  server.Each<With<Velocity>>([&](Entity body) { EXPECT_EQ(seen.Position(body), server.Position(body)); });
}

TEST_F(FootballNetplayTest, ARollbackClientHearsEachConfirmedTouchOnce) {
  // A lockstep client runs each tick once, so it hears just what the server raised.
  const std::vector<Touch> truth = TouchesHeardBy(*lockstep_);
  ASSERT_GT(truth.size(), 20);
  EXPECT_EQ(std::set(truth.begin(), truth.end()).size(), truth.size());
  for (const Player* player : {rollback_, other_rollback_, ghost_}) EXPECT_EQ(TouchesHeardBy(*player), truth);

  // However often its tick was run again, an event is new once and is then settled once.
  std::map<uint64_t, std::vector<const ClientEvent*>> stories;
  for (const ClientEvent& event : rollback_->events) {
    if (EventAs<builtin::TouchEvent>(event) && event.tick < tick() - 120) stories[event.id].push_back(&event);
  }
  std::map<EventStatus, int> predictions;
  for (const auto& [id, story] : stories) {
    const bool was_predicted = story.front()->status == EventStatus::kPredicted;
    ASSERT_EQ(story.size(), was_predicted ? 2 : 1);
    EXPECT_TRUE(story.front()->is_new);
    if (!was_predicted) continue;
    EXPECT_FALSE(story.back()->is_new);
    ++predictions[story.back()->status];
  }
  EXPECT_GT(predictions[EventStatus::kConfirmed], 0);
  EXPECT_GT(predictions[EventStatus::kCancelled], 0);
  EXPECT_EQ(predictions[EventStatus::kPredicted], 0);
}

}  // namespace
}  // namespace tactus::testing
