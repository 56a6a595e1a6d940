#include <string>
#include <vector>
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

class MedicSystem : public System<MedicSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Medic"); }
  void Initialize() override {
    Subscribe<&MedicSystem::OnHealCommand>();
    Subscribe<&MedicSystem::OnSeatEvent<PlayerJoinedEvent>>();
    Subscribe<&MedicSystem::OnSeatEvent<PlayerLeftEvent>>();
  }

 private:
  Status OnHealCommand(PlayerId player, const HealCommand& heal) {
    Health* health = world().TryEdit<Health>(heal.target);
    if (health == nullptr) return NotFound("nobody to heal");
    *health = {health->current + heal.amount, player};
    return {};
  }
  template <class Event>
  void OnSeatEvent(const Event& event) {
    world().Log("test", world().HasSeat(event.player) ? "seated" : "unseated");
  }
};

struct IdleCommand {
  static constexpr auto Spec() { return CommandSpec("Idle"); }
};

class Commands : public ::testing::Test {
 protected:
  std::vector<Entity> Accept(Command command) {
    CommandResult result = Apply(world_, std::move(command));
    EXPECT_TRUE(IsOk(result.status));
    return std::move(result.spawned);
  }

  void ExpectRefusal(Command command, std::string_view cause, ErrorCode code = ErrorCode::kInvalidArgument) {
    const uint64_t before = world_.state().Hash();
    EXPECT_TRUE(IsError(Apply(world_, std::move(command)).status, code, cause)) << cause;
    EXPECT_EQ(world_.state().Hash(), before) << cause;
    EXPECT_THAT(Logged(world_), IsEmpty()) << cause;
    EXPECT_TRUE(IsOk(world_.Step())) << cause;
  }

  World world_ = MakeWorld<MedicSystem, IdleCommand>({}, {.dimensions = 2, .max_entities = 20});
  const WorldEditor<> edit_{world_};
};

constexpr uint64_t kFirstField = 1;

TEST_F(Commands, ASpawnPlacesOverridesAndIsLogged) {
  const Box area{{-5, 10, 0}, {5, 20, 0}};
  const Patch wounded{&TypeOf<Health>(), {40, 0}, kFirstField};
  const std::vector<Entity> grunts =
      Accept({SpawnCommand{.prototype = kGrunt,
                           .count = 10,
                           .area = area,
                           .speed = 3,
                           .overrides = {wounded, {&TypeOf<Shield>(), {0}, 0, true}}},
              "ada"});
  ASSERT_EQ(grunts.size(), 10u);
  for (const Entity grunt : grunts) {
    EXPECT_TRUE(area.Contains(edit_.Position(grunt)));
    EXPECT_LT(Abs(Length(edit_.Get<Velocity>(grunt).value.xy()) - 3), 0.001_fx);
    EXPECT_EQ(edit_.Get<Health>(grunt).current + edit_.Get<Health>(grunt).max, 140);
    EXPECT_TRUE(edit_.IsEnabled<Shield>(grunt));
  }
  EXPECT_THAT(Logged(world_),
              ElementsAre(::testing::MatchesRegex("ada spawned Foot soldier .Grunt, 1., .* and 2 more")));
  EXPECT_EQ(edit_.Position(Accept({SpawnCommand{.prototype = kBomb, .at = Vec3{1, 2, 0}}}).at(0)),
            (Vec3{1, 2, 0}));
}

TEST_F(Commands, ARefusedSpawnChangesNothing) {
  const auto overriding = [](Patch patch) {
    return Command{SpawnCommand{.prototype = kGrunt, .speed = 1, .overrides = {std::move(patch)}}};
  };
  ExpectRefusal({SpawnCommand{EntityProtoId("Nobody")}}, "does not exist", ErrorCode::kNotFound);
  ExpectRefusal({SpawnCommand{kTank, 5}}, "25 more entities would pass max_entities",
                ErrorCode::kResourceExhausted);
  ExpectRefusal({SpawnCommand{kTank, UINT32_MAX}}, "max_entities", ErrorCode::kResourceExhausted);
  ExpectRefusal({SpawnCommand{kGrunt, 1, Vec3(), Box()}}, "at or area, not both");
  ExpectRefusal({SpawnCommand{kGrunt, 1, Vec3{0, 0, 1}}}, "at: z must be 0");
  ExpectRefusal({SpawnCommand{.prototype = kGrunt, .area = Box{{1, 0, 0}, {}}}}, "min must not be above max");
  ExpectRefusal({SpawnCommand{.prototype = kGrunt, .speed = -1}}, "speed must not be negative");
  ExpectRefusal(overriding(ToPatch(Health{1001})), "current: must be at most 1000");
  ExpectRefusal(overriding({&TypeOf<Health>(), {1}}), "wrong size");
  ExpectRefusal(overriding({&TypeOf<Health>(), {1, 1}, 0, false}), "cannot be enabled or disabled");
  ExpectRefusal(overriding(ToPatch(Paused())), "managed by the engine");
  ExpectRefusal(overriding(ToPatch(Score())), "'Score' is not a component");
}

TEST_F(Commands, AnUpdateSetsAddsRemovesAndPauses) {
  const Entity grunt = edit_.Spawn(kGrunt, Health{1, 2});
  Accept({UpdateCommand{
      grunt,
      {{&TypeOf<Health>(), {40, 0}, kFirstField}, {&TypeOf<Waypoint>(), {7, 8, 9}}, ToPatch(Shield{6})},
      {&TypeOf<Position>()},
      true}});
  EXPECT_THAT(Logged(world_), ElementsAre("admin updated Foot soldier (Grunt, 1): set Health, set Path, set "
                                          "Shield, removed Position, paused"));
  EXPECT_THAT(world_.state().Read(grunt, TypeOf<Health>())->lanes, ElementsAre(40, 2));
  EXPECT_EQ(edit_.Items<Waypoint>(grunt).size(), 3u);
  EXPECT_FALSE(edit_.IsEnabled<Shield>(grunt) || edit_.Has<Position>(grunt));
  EXPECT_TRUE(edit_.IsPaused(grunt));
}

TEST_F(Commands, ARefusedUpdateAppliesNoneOfItsParts) {
  const Entity grunt = edit_.Spawn(kGrunt);
  const Patch good = ToPatch(Hostile());
  ExpectRefusal({UpdateCommand{grunt, {good, ToPatch(Health{-1})}}}, "must be at least 0");
  ExpectRefusal({UpdateCommand{grunt, {good, ToPatch(Glow())}}}, "Glow exists only on clients");
  ExpectRefusal({UpdateCommand{grunt, {good}, {&TypeOf<Hostile>()}}}, "both set and removed");
  ExpectRefusal({UpdateCommand{grunt, {good}, {&TypeOf<Child>()}, true}}, "managed by the engine");
  ExpectRefusal({UpdateCommand{edit_.Spawn<Domain::kMarker>(Position()), {good}}},
                "only the commands of its own module", ErrorCode::kFailedPrecondition);
  ExpectRefusal({UpdateCommand{edit_.Spawn<Domain::kHidden>(Position()), {good}}}, "does not exist",
                ErrorCode::kNotFound);
}

TEST_F(Commands, ALateCommandForADespawnedEntityLeavesItsSuccessorAlone) {
  const Entity a = Accept({SpawnCommand{kGrunt}}).at(0);
  Accept({DespawnCommand{{a, a}}});
  const Entity b = Accept({SpawnCommand{kGrunt}}).at(0);
  ASSERT_EQ(b.slot(), a.slot());
  ExpectRefusal({UpdateCommand{a, {ToPatch(Health{1})}}}, "entity 1 does not exist", ErrorCode::kNotFound);
  ExpectRefusal({DespawnCommand{{b, a}}}, "entity 1 does not exist", ErrorCode::kNotFound);
  ExpectRefusal({GameCommand{0, ToValue(HealCommand{a})}}, "nobody to heal", ErrorCode::kNotFound);
}

TEST_F(Commands, AGamesCommandIsCheckedAndThenHandled) {
  const Entity grunt = edit_.Spawn(kGrunt);
  Accept({GameCommand{3, ToValue(HealCommand{grunt, 5})}});
  EXPECT_THAT(world_.state().Read(grunt, TypeOf<Health>())->lanes, ElementsAre(105, 3));
  ExpectRefusal({GameCommand{3, ToValue(HealCommand{grunt, 0})}}, "amount: must be above 0");
  ExpectRefusal({GameCommand{-1, ToValue(HealCommand{grunt})}}, "must not be negative");
  ExpectRefusal({GameCommand{3, ToValue(Health())}}, "is not a command");
  ExpectRefusal({GameCommand{3, ToValue(IdleCommand())}}, "no system handles",
                ErrorCode::kFailedPrecondition);
}

TEST_F(Commands, PlayersJoinAndLeaveOnce) {
  Accept({JoinCommand{4}});
  EXPECT_THAT(Logged(world_), ElementsAre("player 4 joined", "seated"));
  ExpectRefusal({JoinCommand{4}}, "player 4 has a seat", ErrorCode::kAlreadyExists);
  ExpectRefusal({JoinCommand{-4}}, "must not be negative");
  Accept({LeaveCommand{4}});
  EXPECT_THAT(Logged(world_), ElementsAre("player 4 left", "seated"));
  ExpectRefusal({LeaveCommand{4}}, "player 4 has no seat", ErrorCode::kNotFound);
}

TEST_F(Commands, SeatsAreFoundAndCountedWhateverAGameAddsToThem) {
  for (PlayerId player = 0; player < PlayerId{kMaxPlayers}; ++player) Accept({JoinCommand{player}});
  edit_.Each<InDomain<Domain::kHidden>>([&](Entity entity, const Seat& seat) {
    if (seat.player % 2 == 0) edit_.Add<Hostile>(entity);
  });
  EXPECT_TRUE(edit_.HasSeat(0) && edit_.HasSeat(1));
  ExpectRefusal({JoinCommand{5000}}, "all 1024 seats are taken", ErrorCode::kResourceExhausted);
}

TEST_F(Commands, AnInputStandsUntilTheNextGoodOne) {
  ASSERT_TRUE(IsOk(world_.Step({.commands = {{JoinCommand{4}}}, .inputs = {{4, ToValue(Pad{-1}).lanes}}})));
  ASSERT_TRUE(
      IsOk(world_.Step({.inputs = {{4, ToValue(Pad{2}).lanes}, {4, {}}, {5, ToValue(Pad{1}).lanes}}})));
  EXPECT_EQ(world_.report().refused_inputs, 3u);
  EXPECT_EQ(edit_.Input<Pad>(4).x, -1);
  EXPECT_EQ(edit_.Input<Pad>(5).x, 0);
}

TEST_F(Commands, ThePauseFlagIsSavedButNotHashed) {
  const uint64_t before = world_.state().Hash();
  Accept({PauseCommand()});
  EXPECT_THAT(Logged(world_), ElementsAre("admin paused the world"));
  EXPECT_TRUE(Reloaded(world_).state().paused());
  EXPECT_EQ(world_.state().Hash(), before);
}

TEST_F(Commands, AFramesCommandsApplyInOrderPastARefusalAndAlikeWhenPaused) {
  World paused(world_.state());
  Frame frame{
      .commands = {{SpawnCommand{kBomb, 2}}, {LeaveCommand{1}}, {DespawnCommand{{Entity::FromId(1)}}}}};
  ASSERT_TRUE(IsOk(world_.Step(frame)));
  EXPECT_FALSE(world_.report().commands.at(1).status.ok());
  EXPECT_EQ(world_.state().entity_count(), 1u);
  frame.advance = false;
  ASSERT_TRUE(IsOk(paused.Step(frame)));
  RunTicks(paused, 1);
  EXPECT_EQ(paused.state().Hash(), world_.state().Hash());
}

TEST_F(Commands, AStoppedWorldAnswersEachWithItsFailure) {
  edit_.Fail("broken");
  EXPECT_FALSE(world_.Step({.commands = {{JoinCommand{1}}}}).ok());
  EXPECT_TRUE(IsError(world_.report().commands.at(0).status, ErrorCode::kFailedPrecondition, "broken"));
}

TEST_F(Commands, ASceneSetsSingletonsAndNamesItsBadSpawn) {
  Scene scene{world_.state().shared_content(), {ToValue(Score{3})}, {{kGrunt, 2}}};
  EXPECT_EQ(WorldView(World::Create(scene)->state()).Singleton<Score>().points, 3);
  scene.spawns.push_back({kGrunt, 19});
  EXPECT_TRUE(IsError(World::Create(scene).status(), ErrorCode::kResourceExhausted, "spawn 2: 19 more"));
  scene.singletons.push_back(ToValue(Score()));
  EXPECT_TRUE(IsError(World::Create(scene).status(), ErrorCode::kInvalidArgument, "Score is given twice"));
}

struct QuackSystem : System<QuackSystem> {
  static constexpr SystemSpec Spec() { return SystemSpec("Quack"); }
  void Initialize() override { Subscribe<&QuackSystem::OnHealCommand>(); }
  Status OnHealCommand(PlayerId, const HealCommand&) { return {}; }
};

TEST(CommandHandlers, TwoForOneCommandStopTheWorldFromTheStart) {
  GameBuilder game;
  const auto content = MakeContent(AddRecords(game).Add<MedicSystem, QuackSystem>());
  EXPECT_TRUE(IsError(World::Create({content}).status(), ErrorCode::kFailedPrecondition,
                      "two systems handle the command Heal"));
}

}  // namespace
}  // namespace tactus::test
