#include "sim/ghosts/client/test_shooter.h"

#include <algorithm>

#include "sim/systems/builtins.h"

namespace tactus::test::shooter {
namespace {

class HeroSystem : public System<HeroSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Hero"); }
  void Initialize() override { Subscribe<&HeroSystem::OnBuildCommand>(); }
  void Update() override {
    world().Each([this](Entity hero, Gun& gun, Position& position, const GhostOwner& owner) {
      const Pad& pad = world().Input<Pad>(owner.player);
      position.value.x += pad.move;
      if (gun.escort && world().Get<Armor>(*gun.escort).hits >= 0)
        position.value.y = world().Position(*gun.escort).y;
      if (pad.darts == 0 || world().tick() < gun.ready_at) return;
      gun.ready_at = world().tick() + Gun::kCooldown;
      gun.luck = NextRandom(world(), hero).IntBetween(0, 1'000'000);
      for (int32_t i = 0; i < pad.darts; ++i) {
        const Entity dart = world().Spawn(kDart, position, owner);
        world().Edit<Dart>(dart) = {pad.range, NextRandom(world(), dart).IntBetween(0, 1'000'000)};
        gun.last_dart = dart;
        world().Notify(FiredEvent{dart}, owner.player);
      }
    });
  }

 private:
  Status OnBuildCommand(PlayerId player, const BuildCommand& command) {
    world().Spawn(kTower, Position{{command.x, 0, 0}}, GhostOwner{player});
    return {};
  }
};

class DartSystem : public System<DartSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Darts").Before("Hero"); }
  void Update() override {
    world().Each([this](Entity entity, Dart& dart, Position& position) {
      position.value.x += 1;
      if (--dart.ticks_left == 0) world().Despawn(entity);
      world().Each<IncludePaused>([&](Entity target, Armor& armor, const Position& at) {
        if (!IsInPlay(world(), target) || Abs(at.value.x - position.value.x) > Fixed::Ratio(1, 2)) return;
        ++armor.hits;
        world().Despawn(entity);
      });
    });
  }
};

class TrailSystem : public System<TrailSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Trails").ClientOnly(); }
  void Update() override {
    world().Each([](Trail& trail) { ++trail.length; });
  }
};

template <class... Components>
EntityPrototype Prototype(const char* id, const Components&... components) {
  return {.id = id, .components = {ToValue(Position()), ToValue(components)...}};
}

World MakeShooterWorld() {
  const auto game = *BuildGame([](GameBuilder& builder) {
    builder
        .Add<Pad, Gun, Dart, Armor, Trail, BuildCommand, FiredEvent, HeroSystem, DartSystem, TrailSystem>();
  });
  const Ghost own{.mode = GhostMode::kOwnerPredicted};
  EntityPrototype tower = Prototype("Tower", own);
  tower.children = {EntityProtoId("Flag")};
  return *World::Create({*Content::Create(
      game, {.dimensions = 2, .seed = 7},
      {Prototype("Hero", own, Gun(), RandomStream()), Prototype("Dart", own, Dart(), RandomStream(), Trail()),
       tower, Prototype("Flag"), Prototype("Target", Ghost(), Armor(), Velocity(), PredictionContext{10})})});
}

}  // namespace

void ShooterTest::Start(const TestLinkOptions& options) {
  link_.emplace(MakeShooterWorld(), options);
  hero_ = link_->edit().Spawn(kHero, GhostOwner{kPlayer});
  link_->Run(20);
  link_->appearances.clear();
  ASSERT_TRUE(link_->shown().IsAlive(hero_));
}

void ShooterTest::Tap(const Pad& pad) {
  link_->Hold(pad);
  link_->Tick();
  link_->Hold(Pad());
}

void ShooterTest::Settle() {
  const TestLinkOptions& options = link_->options;
  link_->Run(options.lead + options.delay + options.late_by + options.snapshot_interval);
}

Entity ShooterTest::SpawnTarget(Fixed x, Fixed y) {
  return link_->edit().Spawn(kTarget, Position{{x, y, 0}});
}

std::vector<Entity> ShooterTest::Darts() const {
  std::vector<Entity> darts;
  link_->shown().Each<With<Dart>>([&](Entity dart) { darts.push_back(dart); });
  std::ranges::sort(darts);
  return darts;
}

int64_t ShooterTest::Count(GhostAppearance::Reason reason) const {
  return std::ranges::count(link_->appearances, reason, &GhostAppearance::reason);
}

}  // namespace tactus::test::shooter
