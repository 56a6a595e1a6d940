// What players and spectators may mark, and who gets a marker.
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/systems/markers/spectator_markers.h"
#include "sim/systems/play_tests/marker_fixture.h"

namespace tactus::test {
namespace {

struct Cloak {
  static constexpr auto Spec() { return ComponentSpec("Cloak"); }
};

// Team 1 has detectors.
uint32_t HideCloaked(WorldView world, const GhostViewer& viewer, Entity ghost) {
  return world.Has<Cloak>(ghost) && viewer.team != 1 ? 0 : 1;
}

class MarkerSight : public MarkerTest {
 protected:
  // For ghost clients only. Player 7 is on team 0, and 8 on team 1.
  void Start(bool free_view) {
    WorldRecipe recipe = Recipe();
    recipe.settings.replication = {.max_view_radius = Fixed(10), .free_view = free_view};
    ASSERT_TRUE(recipe.play.modes.Append(ClientMode::kGhost));
    recipe.define = [](GameBuilder& game) {
      (void)game.Add<Cloak>().Extension<GhostRules>().SetRelevancyRule(HideCloaked);
    };
    world = Make(recipe);
    Join(world, 7, 0);
    Join(world, 8, 1);
  }
  // Whether the replicator sends it for some view.
  bool CanGet(PlayerId player, Entity entity, const std::vector<Entity>& anchors) {
    GhostClient client(world, player);
    bool got = false;
    for (const Entity anchor : anchors) {
      client.SetView({.center = edit().Position(anchor), .follow = anchor});
      got = client.Sync().IsAlive(entity) || got;
    }
    return got;
  }
};

TEST_F(MarkerSight, APlayerCanMarkExactlyWhatReplicationCanSendIt) {
  for (const bool free_view : {true, false}) {
    Start(free_view);
    Random random(free_view ? 1 : 2);
    const auto pick = [&](int count) { return random.IntBetween(0, count - 1); };
    std::vector<Entity> entities;
    for (int i = 0; i < 40; ++i) {
      const Entity entity = edit().Spawn(Position{random.Inside({{0, 0, 0}, {60, 20, 0}})});
      if (i % 5 == 4) edit().SetParent(entity, entities.back());
      if (pick(4) > 0)
        edit().Add(entity, Ghost{.visible_to = static_cast<Visibility>(pick(4) % 3),
                                 .always_relevant = pick(6) == 0});
      if (pick(5) == 0) edit().Add(entity, GhostOwner{7 + pick(2)});
      if (pick(2) == 0) edit().Add(entity, GhostTeam{pick(2)});
      if (pick(4) == 0) edit().Add<Cloak>(entity);
      entities.push_back(entity);
    }
    int accepted = 0;
    for (const PlayerId player : {7, 8, 9}) {
      for (const Entity entity : entities) {
        std::vector<Entity> anchors = entities;
        // A view of an owned ghost's child is not counted as one of the player's.
        if (!free_view) std::erase_if(anchors, [this](Entity anchor) { return !edit().Has<Ghost>(anchor); });
        const bool marked = Mark(player, entity) == ErrorCode::kOk;
        Send(player, ResetMarkersCommand());
        ASSERT_EQ(marked, CanGet(player, entity, anchors))
            << free_view << " " << player << " " << entity.id();
        accepted += marked ? 1 : 0;
      }
    }
    EXPECT_GT(accepted, 10);
    EXPECT_LT(accepted, 100);
  }
}

TEST_F(MarkerSight, AHiddenEntityIsRefusedInTheSameWordsAsADeadOne) {
  Start(true);
  const Entity spy = Spawn({}, Cloak());
  const Entity icon = AddChild(spy, Icon(), Ghost());
  EXPECT_EQ(Mark(7, icon), ErrorCode::kNotFound);
  const Status hidden = Try(7, SetMarkerCommand{spy});
  edit().Despawn(spy);
  EXPECT_TRUE(IsError(Try(7, SetMarkerCommand{spy}), hidden.code(), hidden.message()));
  EXPECT_EQ(hidden.code(), ErrorCode::kNotFound);
}

TEST_F(MarkerSight, WhereClientsCanHaveTheWholeWorldAnEntityNeedNotBeAGhost) {
  EXPECT_EQ(Mark(7, edit().Spawn(Position())), ErrorCode::kOk);
  Start(true);
  EXPECT_EQ(Mark(7, edit().Spawn(Position())), ErrorCode::kNotFound);
}

TEST_F(MarkerSight, AMarkerEndsWhenItsTargetIsHiddenAndDoesNotShowWhereThatWent) {
  Start(false);
  Spawn({}, GhostOwner{7});
  const Entity scout = Spawn({6, 0, 0}, Velocity{{3, 0, 0}});
  Mark(7, scout);
  RunTicks(world, 2);
  GhostClient client(world, 7);
  const WorldView mirror = client.Sync();
  EXPECT_FALSE(mirror.IsAlive(scout));
  const MarkerInfo info = FindMarkers(mirror.state(), {.include_hidden = true}).at(0);
  EXPECT_TRUE(info.marker.ended);
  EXPECT_EQ(info.position, (Vec3{9, 0, 0}));
  RunTicks(world, 2);
  EXPECT_TRUE(All().empty());
}

TEST_F(MarkerSight, AMarkerEndsWhenItsPlayerChangesTeam) {
  Start(true);
  Mark(8, Spawn({}, Cloak()));
  ASSERT_EQ(All().size(), 1u);
  edit().SetTeam(8, 0);
  Step(world, {.advance = false});
  EXPECT_TRUE(All().empty());
}

TEST_F(MarkerSight, OnlyItsPlayerGetsAMarkerAndFromAnyDistance) {
  Start(true);
  Mark(8, Spawn({500, 0, 0}, Cloak()));
  EXPECT_EQ(FindMarkers(GhostClient(world, 8).Sync().state()).at(0).position, (Vec3{500, 0, 0}));
  for (const std::optional<PlayerId> other : {std::optional<PlayerId>(7), std::optional<PlayerId>()}) {
    GhostClient client(world, other);
    client.SetView({.center = {500, 0, 0}});
    EXPECT_EQ(client.Sync().state().entity_count(), 0u);
  }
}

TEST_F(MarkerSight, AViewThatFollowsTheFollowedMarkerGoesWithItFromTargetToTarget) {
  Start(true);
  const Entity east = Spawn({100, 0, 0});
  const Entity west = Spawn({-100, 0, 0});
  Mark(7, east, kFollowed);
  GhostClient client(world, 7);
  client.SetView({.follow = Find().at(0).entity});
  EXPECT_TRUE(client.Sync().IsAlive(east));
  Send(7, SetMarkerCommand{west, kFollowed}, true);
  const WorldView mirror = client.Sync();
  EXPECT_TRUE(mirror.IsAlive(west));
  EXPECT_FALSE(mirror.IsAlive(east));
}

TEST_F(MarkerSight, WithoutAFreeViewAMarkerLetsItsPlayerSeeNoFarther) {
  Start(false);
  edit().Despawn(Spawn({}));  // So that the player's own ghost has a higher id than its marker.
  Spawn({}, GhostOwner{7});
  const Entity beyond = Spawn({18, 0, 0});
  ASSERT_EQ(Mark(7, Spawn({9, 0, 0}), kFollowed), ErrorCode::kOk);
  GhostClient client(world, 7);
  EXPECT_FALSE(client.Sync().IsAlive(beyond));
  client.SetView({.follow = Find().at(0).entity});
  EXPECT_FALSE(client.Sync().IsAlive(beyond));
}

using Spectators = MarkerSight;

TEST_F(Spectators, TheirMarkersBehaveAsAPlayersDoAndNeverEnterTheWorld) {
  const Entity runner = Spawn({}, Velocity{{1, 0, 0}});
  const Entity icon = AddChild(runner, Icon());
  const Entity rock = Spawn({2, 0, 0});
  World unmarked(world.state());
  GhostClient client(unmarked, std::nullopt);
  const WorldState& shown = client.Sync().state();
  SpectatorMarkers markers;
  const auto tick = [&](std::vector<Command> commands = {}) {
    Step(world, {.commands = commands});
    std::erase_if(commands,
                  [](const Command& command) { return std::holds_alternative<GameCommand>(command.action); });
    Step(unmarked, {.commands = commands});
    markers.Update(client.Sync().state());
    const MarkerQuery query{.include_hidden = true, .camera = MarkerCamera{{0, -20, 0}}};
    const std::vector<MarkerInfo> own = markers.Find(shown, query);
    const std::vector<MarkerInfo> players = Find(query);
    ASSERT_EQ(own.size(), players.size());
    for (size_t i = 0; i < own.size(); ++i) {
      EXPECT_TRUE(ToValue(own[i].marker) == ToValue(players[i].marker)) << world.state().tick();
      EXPECT_EQ(own[i].stacked_position, players[i].stacked_position);
    }
  };
  const auto set = [&](const SetMarkerCommand& command) {
    EXPECT_TRUE(IsOk(markers.Set(shown, command)));
    tick({{GameCommand{0, ToValue(command)}}});
  };

  set({icon});
  set({rock, kFollowed});
  EXPECT_EQ(markers.followed(), rock);
  set({runner, kFollowed});
  markers.Clear(shown, {kFollowed});
  tick({{GameCommand{0, ToValue(ClearMarkerCommand{kFollowed})}}});
  EXPECT_FALSE(markers.followed());
  for (int i = 0; i < 4; ++i) tick();
  EXPECT_EQ(markers.Find(shown).at(0).marker.target, runner);
  tick({{DespawnCommand{{runner}}}});
  for (int i = 0; i < 2; ++i) tick();
  EXPECT_TRUE(markers.Find(shown, {.include_hidden = true}).empty());
  EXPECT_EQ(unmarked.state().entity_count(Domain::kMarker), 0u);
}

TEST_F(Spectators, TheyMarkOnlyWhatTheyHaveAndSkipAnimationsWhilePaused) {
  Start(true);
  const Entity spy = Spawn({});
  Apply(world, {PauseCommand()});
  GhostClient client(world, std::nullopt);
  SpectatorMarkers markers;
  const WorldState& shown = client.Sync().state();
  EXPECT_TRUE(IsOk(markers.Set(shown, {spy})));
  EXPECT_EQ(markers.Find(shown).at(0).phase, MarkerPhase::kShown);
  Apply(world, {UpdateCommand{spy, {ToPatch(Cloak())}}});
  markers.Update(client.Sync().state());
  EXPECT_TRUE(markers.Find(shown, {.include_hidden = true}).empty());
  EXPECT_EQ(markers.Set(shown, {spy}).code(), ErrorCode::kNotFound);
}

}  // namespace
}  // namespace tactus::test
