#include <array>
#include <string>

#include "sim/ecs/migrations.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

enum class OldStance : uint8_t { kCalm, kAngry, kBored };
constexpr auto EnumNames(OldStance) { return std::array{"calm", "angry", "bored"}; }
enum class Stance : uint8_t { kFurious, kCalm };
constexpr auto EnumNames(Stance) { return std::array{"furious", "calm"}; }

struct OldBody {
  int64_t hp = 0;
  int64_t mass = 0;
  static constexpr auto Spec() {
    return ComponentSpec("Body", Field("hp", &OldBody::hp), Field("mass", &OldBody::mass)).Enableable();
  }
};
struct Life {
  int64_t points = 0;
  int64_t armor = 3;
  static constexpr auto Spec() {
    return ComponentSpec("Life", Field("points", &Life::points), Field("armor", &Life::armor)).Enableable();
  }
};
struct Heavy {
  Fixed tons;
  static constexpr auto Spec() { return ComponentSpec("Heavy", Field("tons", &Heavy::tons)); }
};
template <class T>
struct Boxed {
  T a{};
  static constexpr auto Spec() { return ComponentSpec("Boxed", Field("a", &Boxed::a)); }
};
struct Haul {
  int64_t amount = 0;
  static constexpr auto Spec() { return PartSpec("Haul", Field("amount", &Haul::amount)); }
};
struct OldHaul {
  int64_t count = 0;
  static constexpr auto Spec() { return PartSpec("Haul", Field("count", &OldHaul::count)); }
};
struct OldStop {
  int64_t x = 0;
  static constexpr auto Spec() { return BufferSpec("Stops", Field("x", &OldStop::x)); }
};
struct OldGun {
  int64_t power = 0;
  static constexpr auto Spec() { return PrototypeSpec("Gun", Field("power", &OldGun::power)); }
};
struct Rifle {
  int64_t power = 0;
  static constexpr auto Spec() { return PrototypeSpec("Rifle", Field("power", &Rifle::power)); }
};
struct Tally {
  int64_t points = 0;
  static constexpr auto Spec() { return SingletonSpec("Tally", Field("points", &Tally::points)); }
};
struct OldKeys {
  int64_t x = 0;
  static constexpr auto Spec() { return InputSpec("Keys", Field("x", &OldKeys::x)); }
};
struct Stick {
  int64_t y = 7;
  static constexpr auto Spec() { return InputSpec("Stick", Field("y", &Stick::y)); }
};

constexpr EntityProtoId kP("P");
const Entity kFirst = Entity::FromId(1);
const Entity kSecond = Entity::FromId(2);

template <class... Types>
GameBuilder Version(uint32_t version) {
  GameBuilder game;
  game.SetName("duel", version).Add<Types...>();
  return game;
}
MigrationStep& To(GameBuilder& game, uint32_t version) { return game.Extension<Migrations>().To(version); }

// Two entities of the prototype P.
World WorldOf(const GameBuilder& game, std::vector<RecordValue> components,
              std::vector<DataPrototype> data = {}) {
  const auto content =
      Content::Create(*game.Build(), {}, {{"P", "", std::move(components)}}, std::move(data));
  return *World::Create({.content = *content, .spawns = {{kP, 2}}});
}
World OldWorld() { return WorldOf(Version<OldBody>(1), {ToValue(OldBody{10, 2000})}); }

Result<WorldState> Open(const GameBuilder& game, const WorldState& saved) {
  return ReadImage(*game.Build(), WriteImage(saved));
}

template <class T>
T Of(const WorldState& state, Entity entity) {
  return FromLanes<T>(state.Read(entity, TypeOf<T>()).value().lanes);
}
template <class T>
T OfPrototype(const WorldState& state) {
  return FromLanes<T>(state.content().Find(kP)->Find(TypeOf<T>())->lanes);
}

::testing::AssertionResult Refused(const Result<WorldState>& state, std::string_view cause) {
  return IsError(state.status(), ErrorCode::kFailedPrecondition, cause);
}

template <class New, class Old>
Result<WorldState> Converted(const Old& old) {
  GameBuilder game = Version<Boxed<New>>(2);
  To(game, 2).ConvertField("Boxed", "a");
  return Open(game, WorldOf(Version<Boxed<Old>>(1), {ToValue(Boxed<Old>{old})}).state());
}
template <class New, class Old>
New ConvertedValue(const Old& old) {
  return Of<Boxed<New>>(*Converted<New>(old), kFirst).a;
}

TEST(Migrations, EachRefusalNamesTheInstructionThatIsMissing) {
  const World old = OldWorld();
  EXPECT_TRUE(Refused(
      Open(Version<Life>(1), old.state()),
      R"(raise the game's version to 2, and add to DefineGame: game.MigrateTo(2).RenameRecord("Body")"));
  GameBuilder game = Version<Life>(2);
  EXPECT_TRUE(Refused(Open(game, old.state()), R"(To(2).RenameRecord("Body", ...) or DropRecord("Body"))"));
  To(game, 2).RenameRecord("Body", "Life");
  EXPECT_TRUE(
      Refused(Open(game, old.state()), R"(RenameField("Life", "hp", ...) or DropField("Life", "hp"))"));
  To(game, 2).RenameField("Life", "hp", "points");
  EXPECT_TRUE(Refused(Open(game, old.state()), R"(DropField("Life", "mass"))"));
  To(game, 2).DropField("Life", "mass");
  const WorldState state = *Open(game, old.state());
  EXPECT_EQ(Of<Life>(state, kSecond).points, 10);
  EXPECT_EQ(Of<Life>(state, kSecond).armor, 3);
  EXPECT_EQ(state.Hash(), WorldOf(game, {ToValue(Life{10, 3})}).state().Hash());
  EXPECT_EQ(OfPrototype<Life>(state).points, 10);
}

TEST(Migrations, StepsApplyInOrderOfVersionAndOnlyOnce) {
  GameBuilder game = Version<OldBody>(3);
  To(game, 3).RenameField("Body", "mass", "hp").RenameField("Body", "spare", "mass");
  To(game, 2).RenameField("Body", "hp", "spare");
  const WorldState swapped = *Open(game, OldWorld().state());
  EXPECT_EQ(Of<OldBody>(swapped, kFirst).hp, 2000);
  EXPECT_EQ(Of<OldBody>(swapped, kFirst).mass, 10);
  EXPECT_EQ(Open(game, swapped)->Hash(), swapped.Hash());
}

TEST(Migrations, ADroppedFieldsNameCanBeUsedAgain) {
  GameBuilder game = Version<OldBody>(2);
  To(game, 2).DropField("Body", "hp");
  EXPECT_THAT(ToValue(Of<OldBody>(*Open(game, OldWorld().state()), kFirst)).lanes, ElementsAre(0, 2000));
}

TEST(Migrations, MistakesInTheStepsAreRefused) {
  GameBuilder early = Version<OldBody>(1);
  To(early, 2);
  EXPECT_TRUE(IsError(early.Build().status(), ErrorCode::kInvalidArgument, "migration to version 2"));
  GameBuilder clash = Version<OldBody>(2);
  To(clash, 2).RenameField("Body", "hp", "mass");
  EXPECT_TRUE(Refused(Open(clash, OldWorld().state()), "Body already has a field 'mass'"));
  GameBuilder twins = Version<Life>(2);
  To(twins, 2).RenameRecord("Body", "Life");
  const World both = WorldOf(Version<OldBody, Life>(1), {ToValue(OldBody()), ToValue(Life())});
  EXPECT_TRUE(Refused(Open(twins, both.state()), "there is already a record 'Life'"));
}

TEST(Migrations, EnumValuesAndPartsAreRenamedInsideContainers) {
  const World bored = WorldOf(Version<Boxed<std::optional<OldStance>>>(1),
                              {ToValue(Boxed<std::optional<OldStance>>{OldStance::kBored})});
  GameBuilder game = Version<Boxed<std::optional<Stance>>>(2);
  To(game, 2).RenameValue("Boxed", "a", "angry", "furious");
  EXPECT_TRUE(Refused(Open(game, bored.state()), R"(RenameValue("Boxed", "a", "bored", ...))"));
  To(game, 2).RenameValue("Boxed", "a", "bored", "calm");
  EXPECT_EQ(Of<Boxed<std::optional<Stance>>>(*Open(game, bored.state()), kFirst).a, Stance::kCalm);

  const World rich = WorldOf(Version<Boxed<std::optional<OldHaul>>>(1),
                             {ToValue(Boxed<std::optional<OldHaul>>{OldHaul{9}})});
  GameBuilder parts = Version<Boxed<std::optional<Haul>>>(2);
  To(parts, 2).RenameField("Haul", "count", "amount");
  EXPECT_EQ(Of<Boxed<std::optional<Haul>>>(*Open(parts, rich.state()), kFirst).a.value().amount, 9);
}

TEST(Migrations, ReferencesFollowARenamedPrototypeType) {
  const World old =
      WorldOf(Version<Boxed<ProtoId<OldGun>>, OldGun>(1),
              {ToValue(Boxed<ProtoId<OldGun>>{ProtoId<OldGun>("Big")})}, {{"Big", ToValue(OldGun{4})}});
  GameBuilder game = Version<Boxed<ProtoId<Rifle>>, Rifle>(2);
  To(game, 2).RenameRecord("Gun", "Rifle").ForEach("Gun", [](MigratingEntity& gun) {
    gun.Set(Rifle{gun.Old("Gun")["power"].integer() * 10});
  });
  const WorldState state = *Open(game, old.state());
  EXPECT_EQ(state.content().Find(Of<Boxed<ProtoId<Rifle>>>(state, kFirst).a)->power, 40);

  GameBuilder without = Version<Life>(2);
  To(without, 2).DropRecord("Gun").DropRecord("Boxed");
  EXPECT_TRUE(Open(without, old.state())->content().data_prototypes().empty());
}

TEST(Migrations, AConversionKeepsEveryValueExactlyOrIsRefused) {
  EXPECT_TRUE(Refused(Open(Version<Boxed<Fixed>>(2),
                           WorldOf(Version<Boxed<int64_t>>(1), {ToValue(Boxed<int64_t>())}).state()),
                      R"(To(2).ConvertField("Boxed", "a"))"));
  EXPECT_EQ(ConvertedValue<Fixed>(int64_t{-5}), Fixed(-5));
  EXPECT_EQ(ConvertedValue<int8_t>(Fixed(-128)), -128);
  EXPECT_EQ(ConvertedValue<uint64_t>(int64_t{7}), 7u);
  EXPECT_EQ(ConvertedValue<Vec3>(Vec2{1, 2}), (Vec3{1, 2, 0}));
  EXPECT_EQ(ConvertedValue<std::optional<Fixed>>(int64_t{4}), Fixed(4));
  EXPECT_EQ(ConvertedValue<int64_t>(std::optional(Fixed(4))), 4);
  EXPECT_EQ(ConvertedValue<Text<4>>(Text<20>("four")).view(), "four");
  EXPECT_TRUE(
      Refused(Converted<int8_t>(int64_t{128}), "prototype 'P': Boxed: a: its number cannot be converted"));
  EXPECT_TRUE(Refused(Converted<uint64_t>(int64_t{-1}), "to uint64 without loss"));
  EXPECT_TRUE(Refused(Converted<int64_t>(~uint64_t{0}), "to int64 without loss"));
  EXPECT_TRUE(Refused(Converted<Fixed>(int64_t{1} << 47), "to fixed without loss"));
  EXPECT_TRUE(Refused(Converted<int64_t>(Fixed::FromRaw(1)), "without loss"));
  EXPECT_TRUE(Refused(Converted<Vec2>(Vec3{1, 2, 3}), "a vector with a z"));
  EXPECT_TRUE(Refused(Converted<int64_t>(std::optional<Fixed>()), "a value of 0 items"));
  EXPECT_TRUE(Refused(Converted<Text<4>>(Text<20>("fiver")), "'fiver' cannot be converted"));
  EXPECT_TRUE(Refused(Converted<Vec2>(int64_t{1}), R"(DropField("Boxed", "a"))"));
}

TEST(Migrations, DroppingAComponentJoinsTablesAndKeepsIdsAndFlags) {
  World old = WorldOf(Version<OldBody, Life>(1), {ToValue(OldBody()), ToValue(Life{5})});
  WorldEditor<>(old).Remove<OldBody>(kFirst);
  WorldEditor<>(old).Edit<Life>(kFirst).points = 6;
  WorldEditor<>(old).SetEnabled<Life>(kFirst, false);
  GameBuilder game = Version<Life>(2);
  To(game, 2).DropRecord("Body");
  const WorldState state = *Open(game, old.state());
  EXPECT_THAT(state.ReadAll(kFirst), ElementsAre(RecordValue{&TypeOf<Life>(), {3, 6}, false}));
  EXPECT_THAT(state.ReadAll(kSecond), ElementsAre(ToValue(Life{5})));
  EXPECT_EQ(state.content().Find(kP)->components.size(), 1u);
  EXPECT_EQ(Open(game, state)->Hash(), state.Hash());
}

TEST(Migrations, ADroppedSingletonLeavesNoEntityAndSeatsTakeTheGamesInput) {
  World old = WorldOf(Version<Tally, OldKeys>(1), {});
  WorldEditor<>(old).EditSingleton<Tally>().points = 1;
  ASSERT_TRUE(IsOk(Apply(old, {JoinCommand{4}}).status));
  GameBuilder game = Version<Stick>(2);
  To(game, 2).DropRecord("Tally").DropRecord("Keys");
  World world(*Open(game, old.state()));
  EXPECT_EQ(world.state().entity_count(Domain::kHidden), 1u);
  ASSERT_TRUE(IsOk(world.Step({.inputs = {{4, {9}}}})));
  EXPECT_EQ(WorldView(world.state()).Input<Stick>(4).y, 9);
  EXPECT_EQ(Open(game, world.state())->Hash(), world.state().Hash());
}

TEST(Migrations, AHookSplitsAComponentOnEntitiesAndPrototypesByTheNamesOfItsStep) {
  World old = OldWorld();
  WorldEditor<>(old).Edit<OldBody>(kSecond) = {4, 10};
  GameBuilder game = Version<Life, Heavy>(3);
  To(game, 2).RenameField("Body", "mass", "kilos");
  To(game, 3).RenameRecord("Body", "Life").DropField("Life", "hp").DropField("Life", "kilos");
  To(game, 3).ForEach("Body", [](MigratingEntity& entity) {
    EXPECT_EQ(entity.prototype(), "P");
    const OldValue body = entity.Old("Body");
    entity.Set(Life{body["hp"].integer() * 100, entity.Get<Life>().armor + 1});
    if (const int64_t kilos = body["kilos"].integer(); kilos >= 1000) entity.Set(Heavy{Fixed(kilos / 1000)});
  });
  const WorldState state = *Open(game, old.state());
  EXPECT_THAT(state.ReadAll(kFirst), ElementsAre(ToValue(Heavy{2}), ToValue(Life{1000, 4})));
  EXPECT_THAT(state.ReadAll(kSecond), ElementsAre(ToValue(Life{400, 4})));
  EXPECT_EQ(OfPrototype<Heavy>(state).tons, Fixed(2));
  EXPECT_EQ(Open(game, state)->Hash(), state.Hash());
}

TEST(Migrations, AHookReadsABuffer) {
  const World old = WorldOf(Version<OldStop>(1), {{&TypeOf<OldStop>(), {4, 5}}});
  GameBuilder game = Version<OldStop, Life>(2);
  To(game, 2).ForEach("Stops", [](MigratingEntity& entity) {
    const OldValue stops = entity.Old("Stops");
    entity.Set(Life{static_cast<int64_t>(stops.size())});
    entity.SetItems<OldStop>({{stops.item(1)["x"].integer()}});
  });
  EXPECT_THAT(Open(game, old.state())->ReadAll(kSecond),
              ElementsAre(ToValue(Life{2}), RecordValue{&TypeOf<OldStop>(), {5}}));
}

TEST(Migrations, AHooksMistakeRefusesTheWorld) {
  const auto with = [](void (*hook)(MigratingEntity&)) {
    GameBuilder game = Version<OldBody, Tally>(2);
    To(game, 2).ForEach("Body", hook);
    return Open(game, OldWorld().state());
  };
  EXPECT_TRUE(Refused(with([](MigratingEntity& e) { e.Old("Body")["nose"].item(2).vector(); }),
                      "prototype 'P': the hook of version 2 for Body: 'Body' had no field 'nose'"));
  EXPECT_TRUE(Refused(with([](MigratingEntity& e) { e.Old("Body")["hp"].fixed(); }), "'hp' was not a Fixed"));
  EXPECT_TRUE(Refused(with([](MigratingEntity& e) { e.Old("Soul").text(); }), "it had no 'Soul'"));
  EXPECT_TRUE(Refused(with([](MigratingEntity& e) { e.Set(Life()); }), "Life was not added to the game"));
  EXPECT_TRUE(
      Refused(with([](MigratingEntity& e) { e.Set(Tally()); }), "cannot be given the singleton Tally"));
  EXPECT_TRUE(Refused(with([](MigratingEntity& e) { e.id() == kSecond ? e.Fail("too odd") : void(); }),
                      "entity 2: the hook of version 2 for Body: too odd"));
}

}  // namespace
}  // namespace tactus::test
