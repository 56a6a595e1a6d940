#include "sim/systems/lifetime.h"
#include "sim/systems/markers/marker_system.h"
#include "sim/systems/movement.h"
#include "sim/systems/play_tests/marker_fixture.h"
#include "sim/systems/spawner.h"

namespace tactus::test {
namespace {

constexpr EntityProtoId kRing("Ring");

class Markers : public MarkerTest {
 protected:
  Entity runner = Spawn({1, 0, 0}, Velocity{{2, 0, 0}});
  Entity rock = Spawn({0, 50, 0});
};

TEST_F(Markers, TracksItsTarget) {
  ASSERT_EQ(Mark(7, runner), ErrorCode::kOk);
  EXPECT_EQ(edit().Position(Find().at(0).entity), (Vec3{1, 0, 0}));
  RunTicks(world, 2);
  EXPECT_EQ(Find().at(0).position, (Vec3{5, 0, 0}));
  EXPECT_EQ(edit().Position(Find().at(0).entity), (Vec3{5, 0, 0}));
}

TEST_F(Markers, RetargetingKeepsTheMarker) {
  Mark(7, runner);
  const Entity marker = Find().at(0).entity;
  Send(7, SetMarkerCommand{rock}, true);
  ASSERT_EQ(All().size(), 1u);
  EXPECT_EQ(All()[0].entity, marker);
  EXPECT_EQ(All()[0].position, (Vec3{0, 50, 0}));
  EXPECT_EQ(All()[0].phase, MarkerPhase::kShown);
}

TEST_F(Markers, AnIconResolvesToItsOwnerAndOneWithoutAnOwnerIsMarkedItself) {
  const Entity badge = AddChild(AddChild(rock, Icon()), Icon());
  const Entity turret = AddChild(rock, Position());
  const Entity ping = Spawn({}, Icon());
  for (const auto& [named, marked] :
       {std::pair(badge, rock), std::pair(turret, turret), std::pair(ping, ping)}) {
    ASSERT_EQ(Mark(7, named), ErrorCode::kOk);
    EXPECT_EQ(Find().at(0).marker.target, marked);
  }
}

TEST_F(Markers, EndsWithItsTargetOrItsTargetsPosition) {
  Mark(7, rock);
  Mark(8, runner);
  Apply(world, {DespawnCommand{{rock}}});
  EXPECT_EQ(All().size(), 1u);
  Apply(world, {UpdateCommand{.entity = runner, .remove = {&TypeOf<Position>()}}});
  EXPECT_EQ(world.state().entity_count(Domain::kMarker), 0u);
}

TEST_F(Markers, OnlyTheFollowedOneShowsWhenBothMarkOneThing) {
  const auto shown = [this] {
    std::vector<MarkerKind> kinds;
    for (const MarkerInfo& info : Find()) kinds.insert(kinds.end(), info.marker.kind);
    return kinds;
  };
  Mark(7, rock);
  Mark(7, AddChild(rock, Icon()), kFollowed);
  EXPECT_THAT(shown(), ElementsAre(kFollowed));
  EXPECT_EQ(All().at(0).phase, MarkerPhase::kHidden);
  Mark(7, runner, kFollowed);
  EXPECT_THAT(shown(), ElementsAre(kSelected, kFollowed));
  Mark(7, runner);
  EXPECT_THAT(shown(), ElementsAre(kFollowed));
  Send(7, ClearMarkerCommand{kFollowed});
  EXPECT_THAT(shown(), ElementsAre(kSelected));
}

TEST_F(Markers, AreFoundByPlayerKindTargetAndRegionInOrder) {
  Mark(9, runner);
  Mark(3, rock, kFollowed);
  Mark(3, runner);
  const std::vector<MarkerInfo> all = Find();
  ASSERT_EQ(all.size(), 3u);
  EXPECT_EQ(all[1].marker.target, rock);
  EXPECT_EQ(all[2].marker.player, 9);
  EXPECT_EQ(Find({.player = 3}).size(), 2u);
  EXPECT_EQ(Find({.kind = kFollowed}).size(), 1u);
  EXPECT_EQ(Find({.player = 3, .target = runner}).size(), 1u);
  EXPECT_EQ(Find({.region = Box{{-1, 40, 0}, {1, 60, 0}}}).size(), 1u);
}

TEST_F(Markers, RefusesADeadOrPlacelessTargetOrAMarkerAndChangesNothing) {
  const Entity placeless = edit().Spawn(Velocity());
  edit().Despawn(rock);
  Spawn({});  // Takes the rock's slot.
  Mark(8, runner);
  const uint64_t before = world.state().Hash();
  EXPECT_EQ(Mark(7, rock), ErrorCode::kNotFound);
  EXPECT_EQ(Mark(7, Find().at(0).entity), ErrorCode::kNotFound);
  EXPECT_EQ(Mark(7, Entity::FromId(uint64_t{3} << 30 | 1)), ErrorCode::kNotFound);
  EXPECT_EQ(Mark(7, placeless), ErrorCode::kFailedPrecondition);
  EXPECT_EQ(Mark(-1, runner), ErrorCode::kInvalidArgument);
  EXPECT_EQ(world.state().Hash(), before);
}

TEST_F(Markers, OneMoreThanTheLimitIsRefusedAndTheWorldGoesOn) {
  for (uint32_t i = 0; i < Content::kMaxAuxiliaryEntities; ++i) edit().Spawn<Domain::kMarker>(Velocity());
  EXPECT_TRUE(
      IsError(Try(7, SetMarkerCommand{rock}), ErrorCode::kResourceExhausted, "at most 16384 markers"));
}

TEST_F(Markers, AreResetForOnePlayerOrForAllAndGoWhenTheirPlayerLeaves) {
  Join(world, 2);
  for (const PlayerId player : {1, 2, 3}) Mark(player, rock), Mark(player, runner, kFollowed);
  Send(1, ResetMarkersCommand(), true);
  EXPECT_EQ(All().size(), 4u);
  Step(world, {.commands = {{LeaveCommand{2}}}});
  EXPECT_EQ(All().at(0).marker.player, 3);
  edit().System<MarkerSystem>().Reset();
  EXPECT_TRUE(All().empty());
}

TEST_F(Markers, SurviveASaveAndARewindInTheMiddleOfAnAnimation) {
  Send(7, SetMarkerCommand{runner}, true);
  World loaded = Reloaded(world);
  const World before(world.state());
  Send(7, ClearMarkerCommand());
  Mark(8, rock);
  world.Restore(before.state());
  for (World* peer : {&world, &loaded}) {
    RunTicks(*peer, 1);
    const std::vector<MarkerInfo> found = FindMarkers(peer->state());
    ASSERT_EQ(found.size(), 1u);
    EXPECT_EQ(found[0].progress, 0.5_fx);
    EXPECT_EQ(found[0].position, (Vec3{5, 0, 0}));
    EXPECT_EQ(peer->state().Hash(), world.state().Hash());
  }
}

TEST_F(Markers, AreCheckedAgainstTheirTargetsInTheFirstFrameAfterALoad) {
  const Entity spy = Spawn({});
  Mark(7, rock);
  Mark(8, spy);
  Mark(9, runner);
  edit().Despawn(rock);
  edit().Edit<Ghost>(spy).visible_to = Visibility::kOwner;
  world = Reloaded(world);
  Step(world, {.advance = false});
  ASSERT_EQ(All().size(), 1u);
  EXPECT_EQ(All()[0].marker.player, 9);
}

using MarkerScenes = MarkerTest;

TEST_F(MarkerScenes, WithNoSettingsMarkersHaveAnIconAndAnimations) {
  world = Make({});
  Send(7, SetMarkerCommand{Spawn({}), kFollowed}, true);
  EXPECT_EQ(Find().at(0).icon.image.view(), "followed");
  EXPECT_FALSE(Find().at(0).icon.clustered);
  EXPECT_EQ(Find().at(0).phase, MarkerPhase::kAppearing);
  RunTicks(world, 5);
  EXPECT_EQ(Find().at(0).phase, MarkerPhase::kShown);
}

TEST_F(MarkerScenes, APrototypeGivesTheIconAndComponentsButNeverClusteringOrAnAudience) {
  WorldRecipe recipe = Recipe({.selected = {.prototype = kRing}});
  recipe.prototypes = {
      {.id = "Ring", .components = {ToValue(Icon{.image = "ring"}), ToValue(Radius{3}), ToValue(Ghost())}}};
  world = Make(recipe);
  Mark(7, Spawn({}));
  const MarkerInfo info = Find().at(0);
  EXPECT_EQ(world.state().Name(info.entity), "Ring");
  EXPECT_EQ(info.icon.image.view(), "ring");
  EXPECT_FALSE(info.icon.clustered);
  EXPECT_EQ(edit().Get<Radius>(info.entity).value, 3);
  EXPECT_FALSE(GhostClient(world, 8).Sync().IsAlive(info.entity));
}

TEST_F(MarkerScenes, APrototypeWithChildrenIsRefused) {
  WorldRecipe recipe = Recipe({.selected = {.prototype = kRing}});
  recipe.prototypes = {{.id = "Ring", .children = {EntityProtoId("Spark")}}, {.id = "Spark"}};
  world = Make(recipe);
  EXPECT_TRUE(IsError(Try(7, SetMarkerCommand{Spawn({})}), ErrorCode::kFailedPrecondition, "has children"));
}

TEST_F(MarkerScenes, MarkersCanBeTurnedOff) {
  const Entity rock = Spawn({});
  Mark(7, rock);
  edit().EditSingleton<MarkerSettings>().enabled = false;
  EXPECT_TRUE(IsError(Try(8, SetMarkerCommand{rock}), ErrorCode::kFailedPrecondition, "turns markers off"));
  EXPECT_TRUE(All().empty());
}

// Any event that reaches it changes the match.
class Nosy : public System<Nosy> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Nosy"); }
  void Initialize() override {
    Subscribe<&Nosy::OnEvent<ComponentInitEvent>>();
    Subscribe<&Nosy::OnEvent<MapInitEvent>>();
    Subscribe<&Nosy::OnEvent<ComponentShutdownEvent>>();
  }
  void Update() override {
    world().Each(
        [this](Position& position) { position.value.z += world().random().Between(Fixed(0), Fixed(1)); });
  }

 private:
  template <class Event>
  void OnEvent(Entity, const Ghost&, const Event&) {
    world().random().Direction2();
  }
};

class MarkerRenderer : public System<MarkerRenderer> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("MarkerRenderer").ClientOnly(); }
  void Initialize() override { Subscribe<&MarkerRenderer::OnMapInitEvent>(); }

  int seen = 0;

 private:
  void OnMapInitEvent(Entity, const Marker&, const MapInitEvent&) { ++seen; }
};

TEST(MarkersAndTheMatch, AMatchPlaysOutTheSameWithAndWithoutMarkerCommands) {
  // The markers' prototype has all that would act in the game's own domain.
  const EntityProtoId bee("Bee");
  const RecordValue spawner =
      ToValue(Spawner{.prototype = bee, .interval = TimeSpan::Milliseconds(100), .speed = 3});
  const WorldRecipe recipe{
      .prototypes = {{.id = "Bee",
                      .components = {ToValue(Position()), ToValue(Ghost()), ToValue(Lifetime())}},
                     {.id = "Ring",
                      .components = {ToValue(Position()), ToValue(Velocity{{1, 0, 0}}), spawner}}},
      .singletons = {ToValue(MarkerSettings{.selected = {.prototype = kRing}})},
      .define = [](GameBuilder& game) { game.Add<Nosy, MarkerRenderer>(); }};
  World plain = Make(recipe);
  WorldEditor<>(plain).Spawn(kRing);
  World marked(plain.state(), {.role = WorldOptions::Role::kClient});
  const auto game_state = [](World& world) {
    std::vector<std::pair<Entity, std::vector<RecordValue>>> state;
    const WorldView view(world.state());
    const auto add = [&](Entity entity) { state.emplace_back(entity, world.state().ReadAll(entity)); };
    view.Each(add);
    view.Each<InDomain<Domain::kHidden>>(add);
    return std::pair(state, WorldEditor<>(world).random().state());
  };

  Random random(9);
  for (int tick = 0; tick < 300; ++tick) {
    const auto entities = game_state(plain).first;
    const auto pick = [&](size_t count) { return static_cast<size_t>(random.Below(count)); };
    const auto player = static_cast<PlayerId>(pick(3));
    const auto kind = static_cast<MarkerKind>(pick(2));
    const SetMarkerCommand set{entities[pick(entities.size())].first, kind};
    const std::array commands = {ToValue(set), ToValue(set), ToValue(ClearMarkerCommand{kind}),
                                 ToValue(ResetMarkersCommand())};
    const Frame frame{.advance = pick(5) > 0};
    Step(plain, frame);
    Step(marked, {.advance = frame.advance, .commands = {{GameCommand{player, commands[pick(4)]}}}});
    ASSERT_TRUE(game_state(marked) == game_state(plain)) << tick;
  }
  EXPECT_GT(WorldEditor<>(marked).System<MarkerRenderer>().seen, 30);
}

}  // namespace
}  // namespace tactus::test
