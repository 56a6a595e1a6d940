#include "race.h"

#include "sim/guests/guest_games.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::race {
namespace {

Wish SteerRacer(const BehaviorParams&, uint32_t, const Racer& racer) {
  return {.direction = {1, 0, 0}, .speed = racer.speed, .desire = 1};
}

class CrowdSystem : public System<CrowdSystem> {
 public:
  static constexpr SystemSpec Spec() { return SystemSpec("Crowd"); }
  void Initialize() override { Subscribe<&CrowdSystem::OnWave>(); }

 private:
  Status OnWave(PlayerId player, const Wave&) {
    world().Notify(Cheer{player});
    return {};
  }
};

void DefineGuest(GameBuilder& game) { game.SetName("guest", 1); }

}  // namespace

World NewWorld() {
  World world = *World::Create({*Content::Create(*BuildGame(DefineGame), {})});
  WorldEditor(world).Spawn(Position(), Velocity(), Racer(), Ghost());
  return world;
}

}  // namespace tactus::race

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("race", 1).Add<race::Cheer, race::Wave, race::CrowdSystem>();
  AddBehavior<race::SteerRacer>(game);
  game.Extension<GuestGames>().Add(BuildGame(race::DefineGuest));
}
