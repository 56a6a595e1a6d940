#include "tests/netplay/skirmish.h"

#include "services/content/scene_loader.h"
#include "sim/ecs/system.h"
#include "sim/systems/builtins.h"
#include "sim/systems/match.h"
#include "sim/systems/move_input.h"

namespace tactus::skirmish {
namespace {

class CommandSystem : public System<CommandSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Commands"); }
  void Initialize() override {
    Subscribe<&CommandSystem::OnSay>();
    Subscribe<&CommandSystem::OnOrder>();
  }

 private:
  Status OnSay(PlayerId player, const Say& say) {
    if (say.line.view().empty()) return InvalidArgument("say something");
    ++world().EditSingleton<Tally>().lines;
    world().Notify(Said{player, say.line});
    if (say.line.view() == "gg") world().System<MatchSystem>().End({.winner = player, .reason = "resigned"});
    return {};
  }
  Status OnOrder(PlayerId /*player*/, const Order& order) {
    for (const Entity unit : order.units) {
      if (!world().Has<Position>(unit)) return NotFound("no such unit");
    }
    for (const Entity unit : order.units) world().Edit<Position>(unit).value = order.to;
    return {};
  }
};

class StrideSystem : public System<StrideSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Stride").InGroup(kLateGroup); }
  void Update() override {
    world().Each([this](Stride& stride, const Position& position, const GhostOwner& owner) {
      stride.view_lag = world().ViewLag(owner.player);
      if (const int64_t line = position.value.x.FloorToInt() / 10; line > stride.farthest_line)
        world().Notify(Crossed{owner.player, stride.farthest_line = line});
      if (world().Input<MoveInput>(owner.player).move == Vec3()) return;
      if (++stride.moving_ticks % 4 == 0) world().Spawn(EntityProtoId("Crumb"), Position(position));
    });
  }
};

class FaultSystem : public System<FaultSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Faults").NotPredicted(); }
  void Update() override {
    static std::atomic<int64_t> counter = 0;
    const int64_t tick = world().tick();
    ++ticks_run_;
    if (tick == faults().static_counter_at) world().EditSingleton<Tally>().ticket = ++counter;
    if (tick == faults().system_member_at) world().EditSingleton<Tally>().ticket = ticks_run_;
    if (world().options().role == WorldOptions::Role::kServer) return;
    if (tick == faults().corrupt_at) world().Edit<Position>(Entity::FromId(1)).value.y += Fixed::FromRaw(1);
    if (tick == faults().fail_at) world().Fail("it is Tuesday");
  }

 private:
  int64_t ticks_run_ = 0;
};

}  // namespace

Faults& faults() {
  static Faults faults;
  return faults;
}

std::shared_ptr<const Game> TheGame() {
  static const std::shared_ptr<const Game> kGame = *BuildGame([](GameBuilder& game) {
    game.SetName("skirmish", 1)
        .Add<Say, Said, Order, Crossed, Stride, Tally, CommandSystem, StrideSystem, FaultSystem>();
  });
  return kGame;
}

Scene MakeScene(std::string_view play, int units) {
  faults().static_counter_at = faults().system_member_at = faults().corrupt_at = faults().fail_at = -1;
  const std::string text = Concat("play: ", play, R"(
dimensions: 2
seed: 41
singletons: [{type: PlayerSpawn, prototype: Runner}, {type: Tally}]
prototypes:
  - {type: entity, id: Runner, components: [{type: Position}, {type: Stride}]}
  - {type: entity, id: Unit, components: [{type: Position}, {type: Ghost}]}
  - {type: entity, id: Crumb, components: [{type: Position}, {type: Lifetime, duration: 200ms}]}
spawn: [{prototype: Unit, at: [1, 2], count: )",
                                  units, "}]\n");
  return LoadScene(TheGame(), {{"skirmish.yaml", text}}).value();
}

std::optional<Entity> BodyOf(WorldView world, PlayerId player) {
  std::optional<Entity> body;
  world.Each<With<Stride>>([&](Entity entity, const GhostOwner& owner) {
    if (owner.player == player) body = entity;
  });
  return body;
}

}  // namespace tactus::skirmish
