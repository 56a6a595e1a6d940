#include <array>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/tests/ghost_game.h"

namespace tactus::test {
namespace {

class StreamTest : public ::testing::Test {
 protected:
  void Start(const ReplicationSettings& settings) {
    server_ = Server(GhostContent({.replication = settings}));
  }
  Entity Dot(Fixed x, const Ghost& ghost = {}) {
    return server_.edit().Spawn(kDot, Position{{x, 0, 0}}, ghost);
  }
  std::vector<Entity> Dots(int count) {
    std::vector<Entity> dots(count);
    for (int i = 0; i < count; ++i) dots[i] = Dot(i);
    return dots;
  }
  void Move(Entity ghost, Fixed x) { server_.edit().Edit<Position>(ghost).value.x = x; }
  void Scatter() {
    server_.edit().Each(
        [&](Position& position) { position.value = random_.Inside({{-999, -999, -999}, {999, 999, 999}}); });
  }
  size_t Sync(Client& client) { return server_.Tick(), client.Sync(); }
  static Fixed X(const Client& client, Entity ghost) { return client.Read<Position>(ghost).value().value.x; }
  static bool IsCurrent(const Client& client, Entity ghost) {
    const std::optional<GhostRef> found = client.update.snapshot->Find(ghost);
    return found && !found->section->IsHeld(found->row);
  }

  Server server_;
  Random random_;
};
using DeltasTest = StreamTest;
using RelevancyTest = StreamTest;
using BudgetTest = StreamTest;

TEST_F(DeltasTest, RestingGhostsCostNoBytes) {
  const auto resting_size = [&](int more) {
    Dots(more);
    Client client(server_);
    for (int i = 0; i < 3; ++i) Sync(client);
    server_.edit().Each([](Position&) {});  // A write that changes nothing is no change.
    return Sync(client);
  };
  EXPECT_EQ(resting_size(1), 1u);
  EXPECT_EQ(resting_size(5000), 1u);
}

TEST_F(DeltasTest, AGhostAtASteadySpeedCostsTwoBytesWhateverElseItHas) {
  const Entity hero = server_.edit().Spawn(kHero);
  Client client(server_);
  size_t size = 0;
  for (int x = 0; x < 5; ++x) {
    Move(hero, x);
    size = Sync(client);
  }
  EXPECT_EQ(size, 2u);
}

TEST_F(DeltasTest, AValueThatReturnsToItsAcknowledgedBaselineArrives) {
  const Entity ghost = Dot(1);
  Client client(server_, {.ordered = false});
  Sync(client);
  for (const Fixed x : {2, 1}) {
    Move(ghost, x);
    server_.Tick();
    server_.Tick();
    client.Receive(client.Send());
    EXPECT_EQ(X(client, ghost), x);
  }
}

TEST_F(DeltasTest, AClientThatLacksABaselineGetsTheFullStateAfterAReset) {
  const Entity ghost = Dot(1);
  Client client(server_);
  server_.Tick();
  client.Send();
  const GhostStream::Packed delta = client.Send();
  EXPECT_TRUE(IsError(client.decoder.Decode(delta.sequence, delta.bytes).status(), ErrorCode::kNotFound,
                      "did not arrive"));
  client.stream.Reset();
  Sync(client);
  EXPECT_EQ(X(client, ghost), 1);
}

TEST_F(DeltasTest, AnAcknowledgementOfAnyAgeLeavesTheStreamDecodable) {
  const Entity ghost = Dot(0);
  Client client(server_, {.ordered = false});
  Sync(client);
  for (int x = 1; x < 2 * static_cast<int>(kMaxBaselineAge); ++x) {
    Move(ghost, x);
    server_.Tick();
    client.Receive(client.Send());
    ASSERT_EQ(X(client, ghost), x);
  }
}

TEST_F(DeltasTest, AMoveAfterSeventyThousandTicksOfRestArrives) {
  const Entity ghost = Dot(1);
  Client steady(server_), absent(server_);
  Sync(absent);
  for (int i = 0; i < 70'000; ++i) Sync(steady);
  Move(ghost, 2);
  Sync(steady);
  absent.Sync();
  EXPECT_EQ(X(steady, ghost), 2);
  EXPECT_EQ(X(absent, ghost), 2);
}

TEST_F(DeltasTest, AnEarlierStateIsSentInFull) {
  const Entity ghost = Dot(1);
  WorldState earlier;
  server_.world.Save(earlier);
  Client client(server_);
  Move(ghost, 2);
  for (int i = 0; i < 5; ++i) Sync(client);
  server_.world.Restore(earlier);
  Sync(client);
  EXPECT_EQ(client.update.snapshot->tick, 1);
  EXPECT_EQ(X(client, ghost), 1);
}

TEST_F(DeltasTest, ARowThatARestoreBringsBackHasItsOwnValue) {
  Dot(0);
  const Entity ghost = Dot(5);
  WorldState earlier;
  server_.world.Save(earlier);
  server_.edit().Despawn(ghost);
  Client client(server_);
  Sync(client);
  server_.world.Restore(earlier);
  Sync(client);
  EXPECT_EQ(X(client, ghost), 5);
}

TEST_F(StreamTest, ClientsThatJoinedAtDifferentTimesShareOneEncoding) {
  Dots(20);
  std::vector<Client> clients;
  uint64_t written = 0;
  for (PlayerId round = 0; round < 8; ++round) {
    if (round < 5) clients.emplace_back(server_, GhostStreamOptions{.player = round});
    Scatter();
    server_.Tick();
    written = server_.replicator->encoder().sections_written();
    for (Client& client : clients) client.Sync();
  }
  EXPECT_EQ(server_.replicator->encoder().sections_written(), written + 1);
}

TEST_F(StreamTest, PlayersShareTheSectionOfOwnedGhostsAndEachSeesItsOwnOnceAndExactly) {
  std::vector<Entity> owned;
  std::vector<Client> clients;
  for (PlayerId player = 0; player < 10; ++player) {
    owned.push_back(
        server_.edit().Spawn(kDot, Ghost{.mode = GhostMode::kOwnerPredicted}, GhostOwner{player}));
    clients.emplace_back(server_, GhostStreamOptions{.player = player});
  }
  for (int tick = 0; tick < 5; ++tick) {
    Scatter();
    server_.Tick();
    const uint64_t written = server_.replicator->encoder().sections_written();
    for (size_t i = 0; i < clients.size(); ++i) {
      clients[i].Sync();
      EXPECT_EQ(clients[i].update.snapshot->ghost_count(), owned.size());
      EXPECT_EQ(X(clients[i], owned[i]), server_.edit().Position(owned[i]).x);
    }
    EXPECT_EQ(server_.replicator->encoder().sections_written(), written + 1 + clients.size());
  }
}

TEST_F(StreamTest, SharingNeverSendsAnOwnerWhatOnlyOthersGet) {
  for (PlayerId player = 0; player < 10; ++player) server_.edit().Spawn(kHero, GhostOwner{player});
  Client client(server_, {.player = 1});
  server_.Tick();
  EXPECT_EQ(client.Send().snapshot->ghost_count(), 10u);
}

TEST_F(StreamTest, TheWindowClosesUntilAnAcknowledgement) {
  Client client(server_, {.window = 2});
  server_.Tick();
  client.Send();
  EXPECT_TRUE(client.stream.HasRoom());
  client.Send();
  EXPECT_FALSE(client.stream.HasRoom());
  EXPECT_TRUE(IsError(client.stream.Acknowledge(3), ErrorCode::kInvalidArgument, "the last one sent is 2"));
  EXPECT_TRUE(IsOk(client.stream.Acknowledge(2)));
  EXPECT_TRUE(IsOk(client.stream.Acknowledge(1)));
  EXPECT_EQ(client.stream.unacknowledged(), 0u);
}

TEST_F(StreamTest, WatchingChangesNoHash) {
  Dots(30);
  World unwatched(server_.world.state());
  Client client(server_, {.max_snapshot_bytes = 20});
  client.stream.SetView({.radius = 9});
  for (int i = 0; i < 5; ++i) Sync(client);
  RunTicks(unwatched, 5);
  EXPECT_EQ(server_.world.state().Hash(), unwatched.state().Hash());
}

TEST_F(RelevancyTest, AGhostThatLosesAComponentOutOfViewReturnsWithoutIt) {
  const Entity ghost = server_.edit().Spawn(kHero);
  Client steady(server_), skipping(server_);
  for (Client* client : {&steady, &skipping}) {
    client->stream.SetView({.radius = 10});
    Sync(*client);
  }
  Move(ghost, 11);
  Sync(steady);
  EXPECT_FALSE(steady.Has(ghost));
  server_.edit().Remove<Gauges>(ghost);
  Sync(steady);
  Move(ghost, 10);
  for (Client* client : {&steady, &skipping}) {
    Sync(*client);
    EXPECT_EQ(X(*client, ghost), 10);
    EXPECT_FALSE(client->Read<Gauges>(ghost));
  }
}

TEST_F(RelevancyTest, AClientTellsLeavingFromDyingAndArrivingFromSpawning) {
  const Entity leaves = Dot(0), dies = Dot(0), arrives = Dot(50);
  Client client(server_);
  client.stream.SetView({.radius = 10});
  Sync(client);
  Move(leaves, 50);
  Move(arrives, 0);
  server_.edit().Despawn(dies);
  server_.Tick();
  const Entity spawns = Dot(0);
  Sync(client);
  EXPECT_THAT(client.update.left_view, ElementsAre(leaves));
  EXPECT_THAT(client.update.spawned, ElementsAre(GhostSpawn{spawns, 2}));
  EXPECT_EQ(client.update.snapshot->ghost_count(), 2u);
}

TEST_F(RelevancyTest, AViewCannotBeWidenedPastTheWorldsLimit) {
  Start({.max_view_radius = 10});
  const Entity near = Dot(10), far = Dot(11), beacon = Dot(999, {.always_relevant = true});
  Client client(server_);
  for (const std::optional<Fixed> radius : {std::optional(Fixed::Max()), std::optional<Fixed>()}) {
    client.stream.SetView({.radius = radius});
    Sync(client);
    EXPECT_TRUE(client.Has(near) && client.Has(beacon));
    EXPECT_FALSE(client.Has(far));
  }
}

TEST_F(RelevancyTest, WithoutAFreeViewAClientSeesOnlyAroundItsOwnGhost) {
  Start({.max_view_radius = 10, .free_view = false});
  const Entity own = Dot(100), near = Dot(105), far = Dot(0);
  server_.edit().Add(own, GhostOwner{1});
  Client player(server_, {.player = 1}), spectator(server_);
  for (const View& view : {View(), View{.follow = far}}) {
    for (Client* client : {&player, &spectator}) {
      client->stream.SetView(view);
      Sync(*client);
      EXPECT_EQ(client->Has(near), client == &player);
      EXPECT_FALSE(client->Has(far));
    }
  }
}

TEST_F(RelevancyTest, ATeamsGhostCannotBeSeenOrFollowedFromOutsideTheTeam) {
  const Entity spy = Dot(100, {.visible_to = Visibility::kTeam}), beside = Dot(101);
  server_.edit().Add(spy, GhostTeam{7});
  for (const TeamId team : {7, 8}) {
    ASSERT_TRUE(IsOk(Apply(server_.world, {JoinCommand{team, team}}).status));
    Client client(server_, {.player = team});
    client.stream.SetView({.follow = spy, .radius = 5});
    Sync(client);
    EXPECT_EQ(client.Has(spy), team == 7);
    EXPECT_EQ(client.Has(beside), team == 7);
  }
}

TEST_F(BudgetTest, TheWorldsBudgetIsKeptAndNobodyStarves) {
  Start({.max_snapshot_bytes = 100});
  for (int i = 0; i < 30; ++i) Dot(0, {.priority = 20});
  const Entity least = Dot(0);
  for (const bool ordered : {true, false}) {
    Client client(server_, {.ordered = ordered, .max_snapshot_bytes = 5000});
    int waited = 0;
    for (int tick = 0; tick < 300; ++tick) {
      Scatter();
      ASSERT_LE(Sync(client), 100u);
      waited = IsCurrent(client, least) ? 0 : waited + 1;
      ASSERT_LT(waited, 100);
    }
  }
}

TEST_F(BudgetTest, TwiceThePriorityIsSentAboutTwiceAsOften) {
  const std::vector<Entity> dots = Dots(60);
  for (size_t i = 0; i < dots.size(); i += 2) server_.edit().Edit<Ghost>(dots[i]).priority = 2;
  Client client(server_, {.max_snapshot_bytes = 80});
  std::array<double, 2> sent{};
  for (int tick = 0; tick < 300; ++tick) {
    Scatter();
    Sync(client);
    for (size_t i = 0; i < dots.size(); ++i) sent[i % 2] += IsCurrent(client, dots[i]) ? 1 : 0;
  }
  EXPECT_NEAR(sent[0] / sent[1], 2, 0.3);
}

TEST_F(BudgetTest, AGhostThatWaitsKeepsItsSpawnTickAndOneThatCameIntoViewGetsNone) {
  for (const bool ordered : {true, false}) {
    Start({.max_view_radius = 5000});
    const Entity outsider = Dot(9000);
    Client client(server_, {.ordered = ordered, .max_snapshot_bytes = 40});
    for (int i = 0; i < 3; ++i) Sync(client);
    std::vector<Entity> waiting = Dots(50);
    Scatter();
    int snapshots = 0;
    for (bool seen_outsider = false; !waiting.empty() || !seen_outsider; ++snapshots) {
      server_.Tick();
      const GhostStream::Packed packed = client.Send();
      if (!ordered && snapshots % 3 == 1) continue;  // It is lost.
      client.Receive(packed);
      ASSERT_TRUE(IsOk(client.stream.Acknowledge(packed.sequence)));
      for (const Entity ghost : waiting) {
        if (client.Has(ghost)) {
          EXPECT_EQ(client.update.SpawnTick(ghost), 3);
        }
      }
      std::erase_if(waiting, [&](Entity ghost) { return client.Has(ghost); });
      EXPECT_FALSE(client.update.SpawnTick(outsider));
      seen_outsider = client.Has(outsider);
    }
    EXPECT_GT(snapshots, 5);
  }
}

TEST_F(BudgetTest, AGhostThatIsLargerThanTheBudgetStillArrives) {
  const Entity hero = server_.edit().Spawn(kHero);
  for (int i = 0; i < 100; ++i)
    server_.edit().EditItems<Waypoint>(hero).Append({random_.IntBetween(0, 9999)});
  Client client(server_, {.max_snapshot_bytes = 10});
  Sync(client);
  EXPECT_TRUE(client.Has(hero));
}

}  // namespace
}  // namespace tactus::test
