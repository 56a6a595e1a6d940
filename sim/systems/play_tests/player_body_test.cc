#include "sim/systems/player_body.h"

#include "sim/systems/move_input.h"
#include "sim/systems/movement.h"
#include "sim/systems/play_tests/support.h"

namespace tactus::test {
namespace {

constexpr EntityProtoId kWalker("Walker");
constexpr EntityProtoId kBare("Bare");

struct Buttons {
  int64_t held = 0;

  static constexpr auto Spec() { return InputSpec("Buttons", Field("held", &Buttons::held)); }
};

class TeamPicker : public System<TeamPicker> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("TeamPicker").InGroup(kLateGroup); }
  void Initialize() override { Subscribe<&TeamPicker::OnPlayerJoinedEvent>(); }

 private:
  void OnPlayerJoinedEvent(const PlayerJoinedEvent& event) {
    world().SetTeam(event.player, event.player % 2);
  }
};

WorldRecipe Playground(const PlayerSpawn& spawn = {.prototype = kWalker}) {
  return {
      .settings = {.tick_rate = 10, .dimensions = 2, .bounds = Box{{-20, -20, 0}, {20, 20, 0}}},
      .prototypes = {{.id = "Walker",
                      .components = {ToValue(Position{{3, 4, 0}}), ToValue(Velocity()), ToValue(MaxSpeed{10}),
                                     ToValue(Facing()), ToValue(Ghost{.mode = GhostMode::kOwnerPredicted})}},
                     {.id = "Bare"}},
      .singletons = {ToValue(spawn)}};
}

std::optional<Entity> BodyOf(World& world, PlayerId player) {
  return WorldEditor<>(world).System<PlayerBodySystem>().BodyOf(player);
}
Vec3 PlaceOf(World& world, PlayerId player) {
  return WorldView(world.state()).Position(BodyOf(world, player).value());
}
PlayerInput Move(PlayerId player, Vec3 move) { return {player, ToValue(MoveInput{move}).lanes}; }

TEST(PlayerBodies, ACallCannotChangeTheTeamThatTheSeatGives) {
  World world = Make(Playground());
  Join(world, 8, 2);
  const Entity body = BodyOf(world, 8).value();
  const Status changed = Apply(world, {UpdateCommand{body, {ToPatch(GhostTeam{3})}}}).status;
  EXPECT_NE(changed.message().find("follows the seat of player 8"), std::string::npos);
  EXPECT_FALSE(Apply(world, {UpdateCommand{body, {}, {&TypeOf<GhostTeam>()}}}).status.ok());
  EXPECT_TRUE(IsOk(Apply(world, {UpdateCommand{body, {ToPatch(GhostTeam{2})}}}).status));
}

TEST(PlayerBodies, AJoinSpawnsOneAndALeaveDespawnsIt) {
  World world = Make(Playground());
  Join(world, 7);
  Join(world, 8, 2);
  const WorldView view(world.state());
  const Entity first = BodyOf(world, 7).value();
  const Entity second = BodyOf(world, 8).value();
  EXPECT_EQ(view.Find<GhostOwner>(first)->player, 7);
  EXPECT_FALSE(view.Has<GhostTeam>(first));
  EXPECT_EQ(view.Find<GhostTeam>(second)->team, 2);

  WorldEditor<>(world).Pause(first);
  Apply(world, {LeaveCommand{7}});
  EXPECT_FALSE(view.IsAlive(first));
  EXPECT_TRUE(view.IsAlive(second));
}

TEST(PlayerBodies, AWorldWithoutAPlayerSpawnHasNone) {
  World world = Make({});
  Join(world, 7);
  EXPECT_EQ(world.state().entity_count(), 0u);
}

TEST(PlayerBodies, APlayerOfAFullWorldJoinsWithoutOne) {
  WorldRecipe recipe = Playground();
  recipe.settings.max_entities = 1;
  World world = Make(recipe);
  Join(world, 1);
  Join(world, 2);
  EXPECT_THAT(Logged(world), testing::Contains("player 2 has no body: the world is full"));
  EXPECT_FALSE(BodyOf(world, 2));
}

TEST(PlayerBodies, StartInTheTeamsAreaOrTheAreaOrAtThePointOrWhereThePrototypeSays) {
  const Box area{{10, 10, 0}, {12, 12, 0}};
  const Box base{{-12, -12, 0}, {-10, -10, 0}};
  const auto start = [](const PlayerSpawn& spawn, std::optional<TeamId> team = std::nullopt) {
    World world = Make(Playground(spawn));
    Join(world, 1, team);
    return PlaceOf(world, 1);
  };
  PlayerSpawn spawn{.prototype = kWalker};
  EXPECT_EQ(start(spawn), (Vec3{3, 4, 0}));
  spawn.at = Vec3{5, 6, 0};
  EXPECT_EQ(start(spawn), spawn.at);
  spawn.area = area;
  ASSERT_TRUE(spawn.teams.Append({1, base}));
  EXPECT_TRUE(area.Contains(start(spawn, 0)));
  EXPECT_TRUE(base.Contains(start(spawn, 1)));
}

TEST(PlayerBodies, HaveTheTeamThatTheGameGivesOnAJoinOrLater) {
  PlayerSpawn spawn{.prototype = kWalker};
  ASSERT_TRUE(spawn.teams.Append({1, {{9, 9, 0}, {9, 9, 0}}}));
  WorldRecipe recipe = Playground(spawn);
  recipe.define = [](GameBuilder& game) { game.Add<TeamPicker>(); };
  World world = Make(recipe);
  const WorldEditor<> edit(world);
  Join(world, 5);
  EXPECT_EQ(PlaceOf(world, 5), (Vec3{9, 9, 0}));
  const Entity body = *BodyOf(world, 5);
  edit.SetTeam(5, 4);
  RunTicks(world, 1);
  EXPECT_EQ(edit.Get<GhostTeam>(body).team, 4);
  edit.SetTeam(5, std::nullopt);
  RunTicks(world, 1);
  EXPECT_FALSE(edit.Has<GhostTeam>(body));
}

TEST(PlayerBodies, EachMovesByItsOwnInputAtUpToMaxSpeed) {
  World world = Make(Playground({.prototype = kWalker, .at = Vec3()}));
  for (const PlayerId player : {3, 1, 2}) Join(world, player);
  Step(world, {.inputs = {Move(1, {0.5_fx, 0, 0}), Move(2, {0, Fixed::Min(), 0})}});
  RunTicks(world, 9);
  EXPECT_EQ(PlaceOf(world, 1), (Vec3{5, 0, 0}));
  EXPECT_EQ(PlaceOf(world, 2), (Vec3{0, -10, 0}));
  EXPECT_EQ(PlaceOf(world, 3), Vec3());
  Step(world, {.inputs = {Move(1, {})}});
  EXPECT_EQ(PlaceOf(world, 1), (Vec3{5, 0, 0}));
}

TEST(PlayerBodies, APrototypeWithNoComponentsIsPlayable) {
  World world = Make(Playground({.prototype = kBare}));
  Join(world, 1);
  Step(world, {.inputs = {Move(1, {1, 0, 0})}});
  EXPECT_EQ(GhostClient(world, 1).Sync().Position(*BodyOf(world, 1)), (Vec3{0.5_fx, 0, 0}));
}

TEST(PlayerBodies, AGameWithItsOwnInputDrivesThemItself) {
  WorldRecipe recipe = Playground();
  recipe.define = [](GameBuilder& game) { game.Add<Buttons>(); };
  World world = Make(recipe);
  Join(world, 1);
  WorldEditor<>(world).Edit<Velocity>(*BodyOf(world, 1)).value = {10, 0, 0};
  Step(world, {.inputs = {{1, ToValue(Buttons{3}).lanes}}});
  EXPECT_EQ(PlaceOf(world, 1), (Vec3{4, 4, 0}));
}

TEST(PlayerBodies, AGhostClientWithOnlyItsOwnPredictsItExactly) {
  World world = Make(Playground({.prototype = kWalker, .area = Box{{-9, -9, 0}, {9, 9, 0}}}));
  Join(world, 2);
  Join(world, 1, 3);
  const Entity body = *BodyOf(world, 1);
  RunTicks(world, 3);
  GhostClient client(world, 1);
  client.SetView({.center = {500, 0, 0}, .radius = Fixed(1)});
  World predictor(client.Sync().state(), {.role = WorldOptions::Role::kPredictor});
  ASSERT_EQ(predictor.state().entity_count(), 1u);

  Random random(5);
  const Box stick{{-1, -1, 0}, {2, 1, 0}};  // It drifts into the bounds.
  for (int tick = 0; tick < 1000; ++tick) {
    const PlayerInput own = Move(1, random.Inside(stick));
    Step(world, {.inputs = {own, Move(2, random.Inside(stick))}});
    Step(predictor, {.inputs = {own}});
    for (const RecordType* type : {&TypeOf<Position>(), &TypeOf<Velocity>(), &TypeOf<Facing>()})
      ASSERT_TRUE(predictor.state().Read(body, *type) == world.state().Read(body, *type))
          << type->name << tick;
  }
}

}  // namespace
}  // namespace tactus::test
