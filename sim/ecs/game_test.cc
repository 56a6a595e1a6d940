#include <string>
#include <vector>

#include "sim/ecs/schedule.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"

namespace tactus::test {
namespace {

// The systems' names in order, or the error. The order given must not matter.
std::string Order(std::vector<SystemSpec> systems, std::vector<GroupSpec> groups = {}) {
  groups.push_back(GroupSpec(kInputGroup));
  groups.push_back(GroupSpec(kUpdateGroup).After("Input"));
  groups.push_back(GroupSpec(kLateGroup).After("Update"));
  const auto describe = [&] {
    const Result<std::vector<size_t>> order = internal::OrderSystems(systems, groups);
    if (!order.ok()) return order.status().message();
    std::string names;
    for (const size_t index : *order) names += systems[index].name;
    return names;
  };
  std::string forwards = describe();
  std::ranges::reverse(systems);
  std::ranges::reverse(groups);
  EXPECT_EQ(describe(), forwards);
  return forwards;
}

TEST(SystemOrder, IsByGroupThenConstraintThenName) {
  using S = SystemSpec;
  EXPECT_EQ(Order({S("B"), S("C"), S("A")}), "ABC");
  EXPECT_EQ(Order({S("A").InGroup("Late"), S("B"), S("C").InGroup("Input")}), "CBA");
  EXPECT_EQ(Order({S("A").After("B").After("C"), S("B"), S("C").Before("B")}), "CBA");
  EXPECT_EQ(Order({S("A").After("Combat"), S("B").InGroup("Combat"), S("C").InGroup("Combat"),
                   S("D").Before("Combat")},
                  {GroupSpec("Combat").InGroup("Update")}),
            "DBCA");
}

TEST(SystemOrder, ACycleIsSpelledOut) {
  using S = SystemSpec;
  EXPECT_EQ(Order({S("B").After("A"), S("C").After("B").Before("A"), S("A"), S("D").After("C")}),
            "the order of systems has a cycle: A -> B -> C -> A");
  EXPECT_EQ(Order({S("A").InGroup("Late").Before("B"), S("B")}),
            "the order of systems has a cycle: A -> B -> Update -> Late -> A");
  EXPECT_EQ(Order({S("A").After("A")}), "the order of systems has a cycle: A -> A");
}

TEST(SystemOrder, ABadNameIsExplained) {
  using S = SystemSpec;
  EXPECT_EQ(Order({S("A").After("Inptu")}),
            "'A' runs after 'Inptu', but no system or group has that name; did you mean 'Input'?");
  EXPECT_EQ(Order({S("A"), S("B").InGroup("A")}), "'B' is in 'A', which is a system, not a group");
  EXPECT_EQ(Order({S("A")}, {GroupSpec("A")}), "two systems or groups are named 'A'");
}

TEST(SystemOrder, AShortNameMeansTheGamesOwnExceptToABuiltin) {
  using S = SystemSpec;
  EXPECT_EQ(Order({S("A").After("B"), S("tactus.B")}), "tactus.BA");
  EXPECT_EQ(Order({S("tactus.B"), S("C"), S("B"), S("A")}), "ABtactus.BC");
  EXPECT_EQ(Order({S("A").After("B"), S("B"), S("tactus.B")}), "BAtactus.B");
  EXPECT_EQ(Order({S("A").After("tactus.B"), S("B"), S("tactus.B")}), "Btactus.BA");
  EXPECT_EQ(Order({S("tactus.A").After("B"), S("B").After("C"), S("tactus.B"), S("C")}),
            "tactus.Btactus.ACB");
  EXPECT_EQ(Order({S("Late"), S("A").InGroup(kLateGroup)}), "LateA");
}

template <class Self>
class Announcer : public System<Self> {
 public:
  void Update() override { this->world().Log("test", Self::Spec().name); }
};
struct Shared : Announcer<Shared> {
  static constexpr SystemSpec Spec() { return SystemSpec("Shared").InGroup(kInputGroup); }
};
struct Server : Announcer<Server> {
  static constexpr SystemSpec Spec() { return SystemSpec("Server").ServerOnly().AlsoWhilePaused(); }
};
struct Client : Announcer<Client> {
  static constexpr SystemSpec Spec() { return SystemSpec("Client").ClientOnly(); }
};

TEST(Systems, EachRunsOnItsOwnSide) {
  World server = MakeWorld<Client, Server, Shared>();
  World client(server.state(), {.role = WorldOptions::Role::kClient});
  World offline(server.state(), {.role = WorldOptions::Role::kOffline});
  for (World* world : {&server, &client, &offline}) RunTicks(*world, 1);
  EXPECT_THAT(Logged(offline), ElementsAre("Shared", "Client", "Server"));
  EXPECT_THAT(Logged(server), ElementsAre("Shared", "Server"));
  EXPECT_THAT(Logged(client), ElementsAre("Shared", "Client"));
  EXPECT_TRUE(server.state().content().game().has_server_only_systems());
}

TEST(Systems, OnlyThoseThatAskRunInAFrameThatDoesNotAdvance) {
  World world = MakeWorld<Server, Shared>();
  const uint64_t before = world.state().Hash();
  ASSERT_TRUE(IsOk(world.Step({.advance = false})));
  EXPECT_THAT(Logged(world), ElementsAre("Server"));
  EXPECT_EQ(world.state().frame(), 1u);
  EXPECT_EQ(world.state().Hash(), before);
}

struct Crash : System<Crash> {
  static constexpr SystemSpec Spec() { return SystemSpec("Crash"); }
  void Update() override { world().Fail("no fuel"), world().Fail("no luck"); }
};

TEST(Systems, NoneRunsAfterAFailure) {
  World world = MakeWorld<Crash, Server, Shared>();
  EXPECT_EQ(world.Step().message(), "tick 1, in Crash: no fuel");
  EXPECT_THAT(Logged(world), ElementsAre("Shared"));
}

struct Impostor {
  static constexpr auto Spec() { return ComponentSpec("tactus.Position"); }
};
struct BadName {
  static constexpr auto Spec() { return ComponentSpec("Bad name"); }
};
struct Reserved {
  bool type = false;
  static constexpr auto Spec() { return ComponentSpec("Reserved", Field("type", &Reserved::type)); }
};
struct SecondPad {
  static constexpr auto Spec() { return InputSpec("SecondPad"); }
};

TEST(Games, ABadRecordIsRefusedAtStartUp) {
  const auto refusal = [](const GameBuilder& game) { return game.Build().status().message(); };
  EXPECT_EQ(refusal(GameBuilder().Add<Impostor>()), "two records are named 'Position'");
  EXPECT_EQ(refusal(GameBuilder().Add<BadName>()),
            "'Bad name' cannot name a record: use up to 64 letters, digits and _");
  EXPECT_EQ(refusal(GameBuilder().Add<Reserved>()), "Reserved: files reserve the field name 'type'");
  EXPECT_EQ(refusal(GameBuilder().Add<SecondPad, Pad>()), "a game has one input, not both Pad and SecondPad");
  EXPECT_EQ(refusal(GameBuilder().Add<Everything>()),
            "Everything: weapon: refers to the prototype type 'weapon', which was not added to the game");
  EXPECT_EQ(refusal(GameBuilder().Add<Health, Health, Shared, Shared>()), "");
}

TEST(Contents, BadSettingsAndPrototypesAreRefused) {
  const std::shared_ptr<const Game> game = *GameBuilder().Add<Health>().Build();
  const EntityProtoId a("A"), b("B");
  const struct {
    WorldSettings settings;
    std::vector<EntityPrototype> prototypes;
    const char* error;
  } cases[] = {
      {{.tick_rate = 11}, {}, "tick_rate: 11 does not divide a second"},
      {{.dimensions = 4}, {}, "dimensions: must be at most 3"},
      {{.bounds = Box{{1, 0, 0}, {}}}, {}, "min must not be above max"},
      {{}, {{"A"}, {"A"}}, "two entity prototypes have the id 'A'"},
      {{}, {{""}}, "must be 1 to 128 bytes"},
      {{}, {{"A", "", {ToValue(Health{-1})}}}, "prototype 'A': Health: current: must be at least 0"},
      {{}, {{"A", "", {ToValue(Health()), ToValue(Health())}}}, "Health is given twice"},
      {{}, {{"A", "", {ToValue(Parent())}}}, "Parent is managed by the engine"},
      {{}, {{"A", "", {}, {b}}}, "children: one names no prototype"},
      {{}, {{"A", "", {}, {b}}, {"B", "", {}, {a}}}, "they form a cycle"},
      {{}, {{"A", "", {}, std::vector(4096, b)}, {"B"}}, "they make over 4096 entities"},
  };
  for (const auto& [settings, prototypes, error] : cases)
    EXPECT_TRUE(
        IsError(Content::Create(game, settings, prototypes).status(), ErrorCode::kInvalidArgument, error));
}

}  // namespace
}  // namespace tactus::test
