#include "examples/arena/bots.h"

namespace tactus::arena {

void BotSystem::Update() {
  // The dead are not filtered out: their timers would fall behind, and catch up all at once.
  world().EachDue<Bot, With<Intent>>([this](Entity self, const Bot& bot) {
    world().Edit<Intent>(self).controls = world().Has<Dead>(self) ? Controls() : Decide(self, bot);
  });
}

Controls BotSystem::Decide(Entity self, const Bot& bot) {
  const Vec3 here = world().Position(self);
  const std::optional<SpatialHit> enemy =
      fighters_.In(world()).Nearest(here, Fixed::Max(), [&](Entity other) { return other != self; });
  const std::optional<SpatialHit> pickup =
      pickups_.In(world()).Nearest(here, bot.pickup_range, [&](Entity item) {
        return world().System<PickupSystem>().IsUsefulTo(self, world().Get<Pickup>(item));
      });
  Controls controls = enemy ? Attack(self, bot, *enemy) : Controls();
  if (pickup) controls.move = (world().Position(pickup->entity) - here).xy();
  return controls;
}

Controls BotSystem::Attack(Entity self, const Bot& bot, const SpatialHit& enemy) const {
  const Vec2 offset = (world().Position(enemy.entity) - world().Position(self)).xy();
  const Vec2 forward = Normalize(offset);
  const Vec2 left = {-forward.y, forward.x};
  const Fixed miss = world().random().Between(-bot.aim_error, bot.aim_error);
  const Fixed strafe = world().random().Between(-0.5_fx, 1);
  return {.move = (enemy.distance > bot.range / 2 ? forward : -forward) + left * strafe,
          .aim = Heading(offset + left * miss),
          .fire = enemy.distance <= bot.range};
}

}  // namespace tactus::arena
