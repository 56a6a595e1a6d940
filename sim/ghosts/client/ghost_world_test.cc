#include "sim/ghosts/client/ghost_world.h"

#include <algorithm>
#include <functional>
#include <set>

#include "sim/ghosts/client/test_server.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/systems/prediction/client_content.h"

namespace tactus::test {
namespace {

using Reason = GhostAppearance::Reason;
using News = std::vector<GhostAppearance>;
constexpr Fixed kHalf = Fixed::Ratio(1, 2);
constexpr GhostMode kPredicted = GhostMode::kPredicted;

class GhostWorldTest : public ::testing::Test {
 protected:
  void SetUp() override { Start({}); }

  void Start(const GhostWorldOptions& options, const GhostStreamOptions& stream = {.player = 1}) {
    server_ = std::make_unique<TestServer>(stream);
    decoder_ = std::make_unique<PackedDecoder>(*GhostSchema::Decode(
        server_->replicator->schema()->Encode(), &server_->world.state().content().game()));
    client_ = *GhostWorld::Create(*ClientContent(server_->world.state().content(), options.player), options);
    Send();
  }
  void Send() {
    const GhostStream::Packed packed = server_->Pack();
    update_ = *decoder_->Decode(packed.sequence, packed.bytes);
    EXPECT_TRUE(IsOk(server_->stream.Acknowledge(packed.sequence)));
    EXPECT_TRUE(IsOk(client_->Receive(update_)));
  }
  // Runs one tick in which `change` happens, and sends it.
  void Tick(const std::function<void()>& change = [] {}) {
    RunTicks(server_->world, 1);
    change();
    Send();
  }
  Entity TickAndSpawn(Fixed x, GhostMode mode = GhostMode::kInterpolated) {
    Entity ghost;
    Tick([&] { ghost = server_->Spawn(x, mode); });
    return ghost;
  }
  void TickAndMove(Entity ghost, Fixed x) {
    Tick([&] { server_->MoveTo(ghost, x); });
  }
  News Show(Fixed interpolation_tick, int64_t predicted_tick = 1000) {
    EXPECT_TRUE(IsOk(client_->Advance({interpolation_tick, predicted_tick})));
    return {client_->appearances().begin(), client_->appearances().end()};
  }
  Fixed XAt(Entity ghost, Fixed tick) {
    Show(tick);
    EXPECT_TRUE(view().IsAlive(ghost));
    return view().Position(ghost).x;
  }
  WorldView view() const { return WorldView(client_->state()); }
  WorldEditor<> edit() { return server_->edit(); }
  void EditAtRandom(Random& random, std::vector<Entity>& ghosts);

  std::unique_ptr<TestServer> server_;
  std::unique_ptr<PackedDecoder> decoder_;
  std::unique_ptr<GhostWorld> client_;
  GhostUpdate update_;
};

TEST_F(GhostWorldTest, AShortLivedGhostWaitsAsAPlaceholderAndThenShowsForItsLife) {
  const Entity ghost = TickAndSpawn(0);
  TickAndMove(ghost, 2);
  Tick([&] { edit().Despawn(ghost); });
  EXPECT_THAT(Show(kHalf), IsEmpty());
  EXPECT_EQ(client_->placeholder_count(), 1);
  EXPECT_EQ(Show(1), (News{{ghost, Reason::kSpawned}}));
  EXPECT_EQ(XAt(ghost, 1 + kHalf), 1);
  EXPECT_EQ(XAt(ghost, 2 + kHalf), 2);
  EXPECT_EQ(Show(3), (News{{ghost, Reason::kDestroyed}}));
  EXPECT_FALSE(view().IsAlive(ghost));
}

TEST_F(GhostWorldTest, AGhostAppearsAtItsSpawnTickThoughItsFirstSnapshotIsLater) {
  RunTicks(server_->world, 2);
  const Entity ghost = server_->Spawn(5);
  RunTicks(server_->world, 3);
  Send();
  EXPECT_THAT(Show(1 + kHalf), IsEmpty());
  EXPECT_EQ(XAt(ghost, 2), 5);
}

TEST_F(GhostWorldTest, ADespawnOnItsTimelineRemovesAPlaceholder) {
  const Entity ghost = TickAndSpawn(0, kPredicted);
  Tick([&] { edit().Despawn(ghost); });
  EXPECT_THAT(Show(0, 0), IsEmpty());
  EXPECT_THAT(Show(0, 2), IsEmpty());
  EXPECT_EQ(client_->placeholder_count(), 0);
}

TEST_F(GhostWorldTest, APredictedGhostFollowsThePredictedTickWithItsNewestExactValues) {
  const Entity ghost = TickAndSpawn(0, kPredicted);
  TickAndMove(ghost, Fixed::FromRaw(12'345));
  EXPECT_THAT(Show(0, 0), IsEmpty());
  EXPECT_EQ(Show(0, 1), (News{{ghost, Reason::kSpawned}}));
  EXPECT_EQ(view().Position(ghost).x, Fixed::FromRaw(12'345));
  EXPECT_EQ(client_->PredictedValuesTick(ghost), 2);
  Tick([&] { edit().Despawn(ghost); });
  EXPECT_THAT(Show(0, 2), IsEmpty());
  EXPECT_EQ(Show(0, 3), (News{{ghost, Reason::kDestroyed}}));
}

TEST_F(GhostWorldTest, AGameCanShowAPredictedGhostInterpolated) {
  Start({.should_predict = [](const GhostRef&) { return false; }});
  const Entity ghost = TickAndSpawn(0, kPredicted);
  TickAndMove(ghost, 2);
  EXPECT_THAT(Show(kHalf), IsEmpty());
  EXPECT_EQ(XAt(ghost, 1 + kHalf), 1);
  EXPECT_EQ(client_->PredictedValuesTick(ghost), std::nullopt);
}

TEST_F(GhostWorldTest, AGhostThatStopsBeingPredictedNeverStepsBack) {
  const Entity ghost = TickAndSpawn(0, kPredicted);
  TickAndMove(ghost, 1);
  Tick([&] { edit().Edit<Ghost>(ghost).mode = GhostMode::kInterpolated, server_->MoveTo(ghost, 2); });
  TickAndMove(ghost, 4);
  EXPECT_EQ(XAt(ghost, 1), 1);
  EXPECT_EQ(XAt(ghost, 3 + kHalf), 3);
}

TEST_F(GhostWorldTest, APredictedGhostTakesItsSlotFromOneThatStillShows) {
  const Entity old = TickAndSpawn(0);
  Show(1);
  Tick([&] { edit().Despawn(old); });
  const Entity heir = TickAndSpawn(0, kPredicted);
  ASSERT_EQ(heir.slot(), old.slot());
  EXPECT_EQ(Show(1), (News{{old, Reason::kDestroyed}, {heir, Reason::kSpawned}}));
}

TEST_F(GhostWorldTest, AGhostLeavesViewAndReturnsOnTheTimeline) {
  server_->stream.SetView({.radius = 10});
  const Entity ghost = TickAndSpawn(9);
  TickAndMove(ghost, 50);
  TickAndMove(ghost, 8);
  Show(1);
  EXPECT_EQ(Show(2), (News{{ghost, Reason::kLeftView}}));
  EXPECT_EQ(Show(3), (News{{ghost, Reason::kCameIntoView}}));
}

TEST_F(GhostWorldTest, ARestCostsNothingAndIsNotSmearedOver) {
  const Entity ghost = TickAndSpawn(0);
  for (int i = 0; i < 8; ++i) Tick();
  Show(3);
  EXPECT_EQ(client_->active_count(), 0);
  TickAndMove(ghost, 2);
  EXPECT_EQ(XAt(ghost, 9), 0);
  EXPECT_EQ(XAt(ghost, 9 + kHalf), 1);
}

TEST_F(GhostWorldTest, ExtrapolationIsCappedAndEndsWhenTheGhostIsKnownToRest) {
  const Entity ghost = TickAndSpawn(0);
  TickAndMove(ghost, 1);
  EXPECT_EQ(XAt(ghost, 3), 2);
  EXPECT_EQ(XAt(ghost, 20), 4);
  Tick();
  EXPECT_EQ(XAt(ghost, 20), 1);
}

TEST_F(GhostWorldTest, AnglesGoTheShortWayAndOtherFieldsSwitch) {
  const Entity ghost = TickAndSpawn(0);
  Tick([&] { edit().Add(ghost, Aim{8, Angle::Degrees(315)}); });
  Tick([&] { edit().Add(ghost, Aim{{}, Angle::Degrees(45)}), edit().Add(ghost, Health{50}); });
  Show(2 + kHalf);
  EXPECT_EQ(view().Find<Aim>(ghost)->angle, Angle());
  EXPECT_EQ(view().Find<Aim>(ghost)->range, Fixed(8));
  EXPECT_EQ(view().Find<Health>(ghost)->current, 100);
  Show(3);
  EXPECT_EQ(view().Find<Health>(ghost)->current, 50);
}

TEST_F(GhostWorldTest, ATeleportSnapsEveryBlendedField) {
  for (const auto& [options, to] : {std::pair(GhostWorldOptions(), 20), {{.teleport_distance = 1}, 2}}) {
    Start(options);
    const Entity ghost = TickAndSpawn(0);
    Tick([&] { edit().Add(ghost, Aim()); });
    Tick([&] { server_->MoveTo(ghost, to), edit().Add(ghost, Aim{.angle = Angle::Degrees(90)}); });
    EXPECT_EQ(XAt(ghost, 2 + kHalf), 0);
    EXPECT_EQ(view().Find<Aim>(ghost)->angle, Angle());
    EXPECT_EQ(XAt(ghost, 3 + kHalf), to);
  }
}

TEST_F(GhostWorldTest, AGhostKeepsMovingAsItLosesAComponentAndClientSystemsHearOfIt) {
  const Entity ghost = TickAndSpawn(0);
  Tick([&] { edit().Remove<Health>(ghost), server_->MoveTo(ghost, 2); });
  EXPECT_EQ(XAt(ghost, 1 + kHalf), 1);
  EXPECT_EQ(sightings().added - sightings().removed, 1);
  Show(2);
  EXPECT_FALSE(view().Has<Health>(ghost));
  EXPECT_EQ(sightings().removed, 1);
  EXPECT_EQ(sightings().updates, 2);
}

TEST_F(GhostWorldTest, APrototypesClientOnlyComponentsAreAdded) {
  const Entity lamp = server_->Spawn(0, GhostMode::kInterpolated, kLamp);
  Tick();
  Show(1);
  EXPECT_TRUE(view().Has<Glow>(lamp));
  EXPECT_FALSE(view().Has<Secret>(lamp));
}

TEST_F(GhostWorldTest, EditsToAPausedWorldShowAtTheSameTick) {
  const Entity ghost = TickAndSpawn(0);
  for (int x = 1; x < 100; ++x) {
    ASSERT_TRUE(IsOk(Apply(server_->world, {PauseCommand()}).status));
    server_->MoveTo(ghost, x);
    Send();
    if (x < 3) {
      EXPECT_EQ(XAt(ghost, 1), x);
    }
  }
  EXPECT_EQ(XAt(ghost, 1 + kHalf), 99);
}

TEST_F(GhostWorldTest, AResetRemovesEveryGhostAndTheNextSnapshotStartsAgain) {
  const Entity ghost = TickAndSpawn(0);
  Show(1);
  client_->Reset();
  server_->stream.Reset();
  Send();
  EXPECT_THAT(Show(1), ElementsAre(GhostAppearance{ghost, Reason::kReset},
                                   ::testing::Property(&GhostAppearance::appeared, true)));
}

TEST_F(GhostWorldTest, AnIdThatTheWorldCannotHaveIsRefused) {
  TickAndSpawn(0);
  auto section = std::make_shared<GhostSection>(*update_.snapshot->sections[0]);
  section->ids = std::make_shared<std::vector<Entity>>(1, Entity(Domain::kGame, 50'000'000, 0));
  const auto snapshot = std::make_shared<GhostSnapshot>(GhostSnapshot{.tick = 2, .sections = {section}});
  EXPECT_TRUE(IsError(client_->Receive({snapshot}), ErrorCode::kDataLoss, "50000000"));
  Show(1);
  ExpectMirrors(client_->state(), *update_.snapshot);
}

TEST_F(GhostWorldTest, GhostsThatTheBudgetHoldsNeverStepBack) {
  Start({}, {.max_snapshot_bytes = 64});
  Random random(1);
  std::vector<Entity> ghosts(100);
  for (Entity& ghost : ghosts) ghost = server_->Spawn(0);
  std::vector<Fixed> shown(ghosts.size());
  for (int tick = 1; tick < 150; ++tick) {
    Tick([&] {
      for (const Entity ghost : ghosts) edit().Edit<Position>(ghost).value.x += random.Between(kHalf, 1);
    });
    Show(tick - 40);
    for (size_t i = 0; i < ghosts.size(); ++i) {
      const Fixed x = view().Position(ghosts[i]).x;
      ASSERT_GE(x, std::exchange(shown[i], x)) << "tick " << tick;
    }
  }
  EXPECT_TRUE(server_->stream.has_waiting_ghosts());
  EXPECT_GT(std::ranges::min(shown), 0);
}

void GhostWorldTest::EditAtRandom(Random& random, std::vector<Entity>& ghosts) {
  std::erase_if(ghosts, [&](Entity ghost) { return !edit().IsAlive(ghost); });
  const Fixed x = random.Between(-20, 20);
  const auto mode = static_cast<GhostMode>(random.Below(3));
  const bool coin = random.Below(2) == 0;
  if (ghosts.size() < 12) return ghosts.push_back(server_->Spawn(x, mode, coin ? kGrunt : kTank));
  const Entity ghost = ghosts[random.Below(ghosts.size())];
  const std::function<void()> edits[] = {
      [&] { edit().Despawn(ghost); },
      [&] { server_->MoveTo(ghost, x); },
      [&] { edit().Edit<Ghost>(ghost).mode = mode; },
      [&] { edit().Add(ghost, GhostOwner{coin ? 1 : 2}); },
      [&] { coin ? edit().Add(ghost, Health{x.CeilToInt()}) : edit().Remove<Health>(ghost); },
      [&] { edit().Add<Stunned>(ghost), edit().SetEnabled<Stunned>(ghost, coin); },
      [&] { edit().Add(ghost, Everything{.fixed = x, .entity = ghosts[0]}); },
      [&] { edit().Add(ghost, Aim{x, Angle::Degrees(x)}); },
      [&] { edit().EditSingleton<Score>().points = x.raw(); },
      [&] { (void)Apply(server_->world, coin ? Command{JoinCommand{1}} : Command{LeaveCommand{1}}); },
      [&] { server_->stream.SetView({.center = {x, 0, 0}, .radius = 15}); },
      [&] {
        const Patch path{&TypeOf<Waypoint>(), std::vector<Lane>(random.Below(4), x.raw())};
        (void)Apply(server_->world, {UpdateCommand{.entity = ghost, .set = {path}}});
      }};
  edits[random.Below(std::size(edits))]();
}

TEST_F(GhostWorldTest, TheMirrorEqualsTheServersViewOnceTheTimelinesCatchUp) {
  for (uint64_t seed = 0; seed < 24 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Start({}, {.player = 1,
               .ordered = seed % 2 == 0,
               .max_snapshot_bytes = seed % 3 == 0 ? std::optional<size_t>(96) : std::nullopt});
    Random random(seed);
    std::vector<Entity> ghosts;
    std::set<Entity> announced;
    Fixed time;
    for (int64_t tick = 1; tick <= 200; ++tick) {
      RunTicks(server_->world, 1);
      for (uint64_t edits = random.Below(5); edits > 0; --edits) EditAtRandom(random, ghosts);
      const bool catch_up = tick % 20 == 0;
      if (catch_up || random.Below(4) != 0) {
        Send();
      } else if (seed % 2 != 0) {
        server_->Pack();  // It is lost.
      }
      time = catch_up ? tick : std::max(time, tick - random.Between(0, 6));
      for (const GhostAppearance news : Show(time, tick + 2))
        ASSERT_TRUE(news.appeared() ? announced.insert(news.ghost).second : announced.erase(news.ghost) == 1);
      if (!catch_up) continue;
      ExpectMirrors(client_->state(), *update_.snapshot);
      EXPECT_EQ(announced.size(), update_.snapshot->ghost_count());
      EXPECT_EQ(sightings().added - sightings().removed, (view().Count<With<Health>>()));
    }
  }
}

TEST_F(GhostWorldTest, BatchesShowTheSameValuesAsHistories) {
  size_t spared = 0;
  for (uint64_t seed = 0; seed < 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Start({.min_batch = 1},
          {.player = 1, .max_snapshot_bytes = seed % 3 == 0 ? std::optional<size_t>(96) : std::nullopt});
    const auto plain = *GhostWorld::Create(client_->state().shared_content(), {.min_batch = UINT32_MAX});
    const auto send = [&] {
      Send();
      ASSERT_TRUE(IsOk(plain->Receive(update_)));
    };
    ASSERT_TRUE(IsOk(plain->Receive(update_)));
    Random random(seed);
    std::vector<Entity> ghosts;
    Fixed time;
    for (int64_t tick = 1; tick <= 300 && !HasFailure(); ++tick) {
      RunTicks(server_->world, 1);
      if (random.Below(2) == 0) EditAtRandom(random, ghosts);
      for (const Entity ghost : ghosts) {
        if (!edit().IsAlive(ghost) || random.Below(4) == 0) continue;
        server_->MoveTo(ghost, edit().Position(ghost).x + random.Between(-1, 1));
        if (edit().Has<Aim>(ghost)) edit().Edit<Aim>(ghost).angle = random.NextAngle();
      }
      if (random.Below(4) != 0) send();
      if (random.Below(60) == 0) send();
      // For a while no frame is drawn, so that both overflow. They agree again once they have caught up.
      if (tick > 100 && tick < 200) continue;
      for (int frame = 0; frame < 2; ++frame) {
        time = tick == 200 ? update_.snapshot->tick : std::max(time, tick - random.Between(0, 4));
        const News news = Show(time, tick + 2);
        ASSERT_TRUE(IsOk(plain->Advance({time, tick + 2})));
        EXPECT_TRUE(std::ranges::is_permutation(news, plain->appearances())) << tick;
        plain->state().ForEachEntity(Domain::kGame, 0, [&](Entity ghost) {
          EXPECT_TRUE(client_->state().ReadAll(ghost) == plain->state().ReadAll(ghost))
              << tick << " " << ghost.id();
          return true;
        });
        spared += plain->active_count() - std::min(plain->active_count(), client_->active_count());
      }
    }
  }
  EXPECT_GT(spared, 5000);
}

}  // namespace
}  // namespace tactus::test
