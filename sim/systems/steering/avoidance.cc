#include "sim/systems/steering/avoidance.h"

#include <algorithm>
#include <optional>

#include "sim/systems/steering/agility.h"
#include "sim/systems/steering/detour.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

// Nothing if the agent has nothing to avoid. It looks ahead by the `speed` that it wishes for, since one that
// an obstacle has stopped must still see it.
std::optional<DetourQuery> QueryFor(const BehaviorParams& params, uint32_t agent, Fixed speed) {
  const AvoidObstacles* avoid = params.Find<AvoidObstacles>(agent);
  if (avoid == nullptr || avoid->weight <= 0 || params.obstacles->empty()) return std::nullopt;
  const Body body = BodyOf(params, agent);
  const Fixed margin = ClampedRange(avoid->margin);
  const Fixed time = std::max(avoid->look_ahead.ToSeconds(), params.tick_length.ToSeconds());
  return DetourQuery{body, params.velocities[agent], margin,
                     std::max(speed * std::min(time, kMaxSweep), 2 * (body.radius + margin)),
                     params.world.settings().bounds};
}

}  // namespace

void GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Course& course) {
  const std::optional<DetourQuery> query = QueryFor(params, agent, course.cruise_speed);
  const std::optional<Detour> detour =
      query ? FindDetour(*params.obstacles, *query, course.goal) : std::nullopt;
  if (!detour) return;
  course.heading = detour->heading;
  // One that is already near enough stays where it is.
  if (course.distance + course.overrun > 0) course.distance = std::max(course.distance, detour->length);
}

bool GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Wish& wish) {
  const std::optional<DetourQuery> query = QueryFor(params, agent, wish.speed);
  if (!query) return false;
  if (params.world.settings().dimensions == 2) {
    wish.direction.z = 0;
    if (wish.goal) wish.goal->z = query->body.position.z;
  }
  if (wish.speed == 0 || wish.direction == Vec3()) return false;
  const std::optional<Detour> detour = wish.goal ? FindDetour(*params.obstacles, *query, *wish.goal)
                                                 : FollowObstacle(*params.obstacles, *query, wish.direction);
  if (!detour) return wish.goal.has_value();
  const Handling handling(params.Find<Agility>(agent), params.tick_length, wish.desire);
  wish.direction = detour->heading;
  wish.speed = std::min({wish.speed, handling.TurningSpeed(query->velocity, detour->heading),
                         Length(detour->heading) * params.world.settings().tick_rate});
  return true;
}

}  // namespace tactus::internal
