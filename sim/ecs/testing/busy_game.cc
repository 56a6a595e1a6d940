#include "sim/ecs/testing/busy_game.h"

#include <array>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/ecs/image/image_format.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ecs/world_image.h"

namespace tactus::test {
namespace {

struct HurtEvent : AttemptEvent {};

class BusySystem : public System<BusySystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Busy"); }

  void Initialize() override {
    Subscribe<&BusySystem::OnMapInitEvent>();
    Subscribe<&BusySystem::OnShutdownEvent>();
    Subscribe<&BusySystem::OnHurtEvent>();
  }

  void Update() override {
    if (world().Count<IncludePaused>() < 30) SpawnAny();
    world().Each<IncludePaused>([this](Entity entity) { Disturb(entity); });
    world().EachDue<Fuse>([this](Entity entity, Fuse&) { world().Despawn(entity); });
    world().EachDue<Pulse>([this](Entity entity, Pulse& pulse) {
      world().Notify(PingEvent{++pulse.fired});
      world().Log("pulse", entity, " pulsed at ", world().Position(entity), " after ", pulse.interval);
    });
    world().Each([this](Position& position) {
      position.value += world().RandomDirection() * world().Input<Pad>(1).x;
    });
  }

 private:
  void SpawnAny() {
    constexpr std::array kPrototypes = {kGrunt, kTank, kLamp, kBomb};
    const uint64_t choice = world().random().Below(kPrototypes.size() + 1);
    if (choice < kPrototypes.size()) {
      world().Spawn(kPrototypes[choice]);
    } else {
      world().Spawn(FullEverything(), Hostile());
    }
  }

  void Disturb(Entity entity) {
    switch (world().random().Below(80)) {
      case 0:
        return world().Despawn(entity);
      case 1:
        return world().Add(entity, Pulse{.interval = kTick * world().random().IntBetween(1, 20) / 3});
      case 2:
        return world().Remove<Pulse>(entity);
      case 3:
        return world().Pause(entity);
      case 4:
      case 5:
        return world().Unpause(entity);
      case 6:
        return world().SetParent(world().Spawn(kBomb), entity);
      case 7:
        return world().ClearParent(entity);
      case 8:
      case 9:
        if (world().Has<Waypoint>(entity))
          world().EditItems<Waypoint>(entity).Resize(world().random().Below(12));
        return;
      case 10:
        if (world().Attempt(entity, HurtEvent()) && world().Has<Shield>(entity))
          world().SetEnabled<Shield>(entity, true);
        return;
      default:
        return;
    }
  }

  // What it counts shows any difference in what handlers can see.
  void OnMapInitEvent(Entity, Health& health, MapInitEvent&) {
    health.max = static_cast<int64_t>(world().Count<With<Health>>());
  }
  void OnShutdownEvent(Entity, const Health& health, ComponentShutdownEvent&) {
    world().EditSingleton<Score>().points ^= health.max;
  }
  void OnHurtEvent(Entity entity, const Shield&, HurtEvent& event) {
    event.Cancel();
    world().SetEnabled<Shield>(entity, false);
  }
};

// Gives a client work of its own, which must not reach the hash.
class FlickerSystem : public System<FlickerSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Flicker").ClientOnly(); }

  void Update() override {
    world().Each<With<Health>, Without<Glow>>([this](Entity entity) { world().Add<Glow>(entity); });
    world().Each([this](Entity entity, Glow& glow) {
      if (++glow.level > 5) world().Remove<Glow>(entity);
    });
  }
};

}  // namespace

World MakeBusyWorld(const WorldOptions& options) {
  World world = MakeWorld<BusySystem, FlickerSystem>(options);
  const Status status = world.Step({.advance = false,
                                    .commands = {{JoinCommand{1}}, {JoinCommand{2}}},
                                    .inputs = {{1, ToValue(Pad{1, "go"}).lanes}}});
  TACTUS_CHECK(status.ok(), status.message());
  return world;
}

std::string WithChecksumRepaired(std::string_view image) {
  if (image.size() < internal::kImageChecksumBytes) return std::string(image);
  std::string bytes(image.substr(0, image.size() - internal::kImageChecksumBytes));
  ByteWriter(bytes).Word(HashBytes(bytes));
  return bytes;
}

Status ExerciseImage(const std::shared_ptr<const Game>& game, std::string_view image) {
  const Result<WorldState> state = ReadImage(game, image);
  if (!state.ok()) return state.status();
  const Result<WorldState> again = ReadImage(game, WriteImage(*state));
  TACTUS_CHECK(again.ok(), again.status().message());
  TACTUS_CHECK(again->Hash() == state->Hash(), "an image changed the hash");
  World world(*state);
  // Odd values may well stop the world, which is a clean end.
  for (int tick = 0; tick < 3 && world.Step().ok();) ++tick;
  world.Restore(*state);
  TACTUS_CHECK(world.state().Hash() == state->Hash(), "a restore changed the hash");
  return {};
}

}  // namespace tactus::test
