// The simulated players' commands must get past a game's checks, or the code behind those is not tested.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "sim/ecs/system.h"
#include "sim/netplay/diagnosis/synctest.h"

namespace tactus::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

struct Order {
  List<Entity, 256> units;
  Vec3 to;

  static constexpr auto Spec() {
    return CommandSpec("Order", Field("units", &Order::units), Field("to", &Order::to));
  }
};

struct Redeem {
  Text<16> code;

  static constexpr auto Spec() { return CommandSpec("Redeem", Field("code", &Redeem::code)); }
};

struct Cheat {
  Text<16> code;

  static constexpr auto Spec() {
    return CommandSpec("Cheat", Field("code", &Cheat::code)).MayAlwaysBeRefused();
  }
};

// Three ways in which games say whose a unit is.

struct Soldier {
  int64_t health = 3;
  int64_t owner_id = 0;

  static Soldier Of(PlayerId player) { return {.owner_id = player}; }
  bool Obeys(PlayerId player, std::optional<TeamId>) const { return owner_id == player; }
  static constexpr auto Spec() {
    return ComponentSpec("Soldier", Field("health", &Soldier::health), Field("owner_id", &Soldier::owner_id));
  }
};

struct Owner {
  std::optional<int64_t> value;

  static Owner Of(PlayerId player) { return {player}; }
  bool Obeys(PlayerId player, std::optional<TeamId>) const { return value == player; }
  static constexpr auto Spec() { return ComponentSpec("Owner", Field("value", &Owner::value)); }
};

struct Banner {
  int64_t team = 0;

  static Banner Of(PlayerId player) { return {player}; }
  bool Obeys(PlayerId, std::optional<TeamId> players_team) const { return players_team == team; }
  static constexpr auto Spec() { return ComponentSpec("Banner", Field("team", &Banner::team)); }
};

int64_t orders_given = 0;

// It takes an order only for the player's own units, to a place close to the first of them.
template <class Unit, bool kCountsInAStatic>
class OrderSystem : public System<OrderSystem<Unit, kCountsInAStatic>> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Orders"); }
  void Initialize() override { this->template Subscribe<&OrderSystem::OnOrder>(); }

 private:
  Status OnOrder(PlayerId player, const Order& order) {
    const auto world = this->world();
    if (order.units.empty()) return InvalidArgument("no units");
    for (const Entity entity : order.units) {
      const Unit* unit = world.template Find<Unit>(entity);
      if (unit == nullptr || !unit->Obeys(player, world.TeamOf(player))) return InvalidArgument("not yours");
    }
    if (!Box{{990, 990, 0}, {1010, 1010, 0}}.Contains(order.to)) return InvalidArgument("off the map");
    const Vec3 to = order.to + Vec3(Fixed::Ratio(kCountsInAStatic ? ++orders_given : 0, 64), 0, 0);
    for (const Entity entity : order.units) world.template Edit<Position>(entity).value = to;
    return {};
  }
};

class CodeSystem : public System<CodeSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Codes"); }
  void Initialize() override {
    Subscribe<&CodeSystem::OnCode<Redeem>>();
    Subscribe<&CodeSystem::OnCode<Cheat>>();
  }

 private:
  template <class Command>
  Status OnCode(PlayerId, const Command& command) {
    return command.code.view() == "Open Sesame" ? Status() : InvalidArgument("wrong code");
  }
};

// Far from the origin, 40 players have 5 units each, among 200 trees.
template <class Unit, class... Parts>
SyncTestReport Play(int64_t ticks) {
  GameBuilder game;
  game.Add<Order, Unit, Parts...>();
  Scene scene = {*Content::Create(*game.Build(), {.dimensions = 2}, {{.id = "Tree"}, {.id = "Unit"}})};
  const Box map = {{995, 995, 0}, {1005, 1005, 0}};
  scene.spawns.push_back({.prototype = EntityProtoId("Tree"), .count = 200, .area = map});
  for (PlayerId player = 0; player < 40; ++player) {
    scene.spawns.push_back({.prototype = EntityProtoId("Unit"),
                            .count = 5,
                            .area = map,
                            .overrides = {ToPatch(Unit::Of(player))}});
  }
  return *RunSyncTest(scene, {.ticks = ticks, .depth = 1});
}

template <class Unit>
void ExpectOrdersOnBothSidesOfTheChecks() {
  const SyncTestReport report = Play<Unit, OrderSystem<Unit, false>>(300);
  EXPECT_FALSE(report.fault);
  ASSERT_EQ(report.commands.counts().size(), 1);
  EXPECT_GE(report.commands.counts()[0].accepted, 10) << TypeOf<Unit>().name;
  EXPECT_GE(report.commands.counts()[0].refused, 10) << TypeOf<Unit>().name;
  EXPECT_TRUE(report.commands.CheckEachWasAccepted().ok());
}

TEST(SimulatedCommandsTest, PlayersFindTheirOwnUnitsHoweverTheGameMarksThem) {
  ExpectOrdersOnBothSidesOfTheChecks<Soldier>();
  ExpectOrdersOnBothSidesOfTheChecks<Owner>();
  ExpectOrdersOnBothSidesOfTheChecks<Banner>();
}

TEST(SimulatedCommandsTest, AStaticCounterBehindAnOwnershipCheckIsFound) {
  const SyncTestReport report = Play<Soldier, OrderSystem<Soldier, true>>(60);
  ASSERT_TRUE(report.fault);
  EXPECT_EQ(report.fault->check, SyncCheck::kTwin);
  EXPECT_EQ(report.fault->diff.differences.at(0).component, "Position");
}

TEST(SimulatedCommandsTest, ACommandThatIsNeverAcceptedFailsUnlessTheGameSaysSo) {
  const CommandTally tally =
      Play<Soldier, OrderSystem<Soldier, false>, Redeem, Cheat, CodeSystem>(100).commands;
  EXPECT_THAT(ToString(tally), StartsWith("Cheat: 0 accepted, "));
  const std::string message(tally.CheckEachWasAccepted().message());
  EXPECT_THAT(message, StartsWith("The command Redeem was never accepted"));
  EXPECT_THAT(message, HasSubstr("refusals: wrong code\nRun more ticks"));
  const std::string excused = "Redeem";
  EXPECT_TRUE(tally.CheckEachWasAccepted({&excused, 1}).ok());
}

}  // namespace
}  // namespace tactus::test
