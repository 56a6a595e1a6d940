#include "sim/systems/steering/goals.h"

#include <algorithm>

#include "sim/systems/builtin_parts.h"
#include "sim/systems/steering/rules1.h"
#include "sim/systems/steering/wishes.h"

namespace tactus::internal {
namespace {

Wish WishFor(const BehaviorParams& params, uint32_t agent, const Course& course, const Maneuver& maneuver) {
  const Fixed room =
      course.end == Course::End::kStop ? Lerp(RoomToArrive(params, agent), 1, maneuver.lead) : Fixed(1);
  return {maneuver.direction, maneuver.speed * room, course.desire, course.priority};
}

template <class Behavior>
Wish SteerToGoal(const BehaviorParams& params, uint32_t agent, const Behavior& behavior) {
  if (params.goals == nullptr) return rules1::Steer(params, agent, behavior);
  return params.goals->WishOf(params, agent, behavior);
}

}  // namespace

void Goals::Plan(const BehaviorParams& params, std::span<const AgentRun> runs, Executor* executor) {
  const bool any = std::ranges::any_of(params.chunks, [](const AgentChunk& chunk) {
    return chunk.Has<Seek>() || chunk.Has<Arrive>() || chunk.Has<Pursue>() || chunk.Has<FollowPath>();
  });
  const uint32_t count = any ? params.count : 0;
  travelers_.resize(count);
  sources_.resize(count);
  maneuvers_.resize(count);
  if (!any) return;
  flockers_.clear();
  for (const AgentRun& run : runs) {
    for (uint32_t row = 0; run.flocks && row < run.chunk.size(); ++row) flockers_.push_back(run.base + row);
  }
  ParallelFor(executor, count, count, [&](uint32_t agent) { Choose(params, agent); });
  ParallelFor(executor, count, count, [&](uint32_t agent) {
    if (travelers_[agent].course) maneuvers_[agent] = ManeuverAmong(params, travelers_, flockers_, agent);
  });
}

void Goals::Choose(const BehaviorParams& params, uint32_t agent) {
  Traveler& traveler = travelers_[agent];
  traveler.course.reset();
  sources_[agent] = nullptr;
  const auto consider = [&](const auto* behavior) {
    if (behavior == nullptr || behavior->weight <= 0) return;
    if (traveler.course && behavior->priority <= traveler.course->priority) return;
    const std::optional<Course> course = CourseOf(params, agent, *behavior);
    if (!course) return;
    traveler.course = course;
    sources_[agent] = behavior;
  };
  // These are in order of name, which breaks ties.
  consider(params.Find<Arrive>(agent));
  consider(params.Find<FollowPath>(agent));
  consider(params.Find<Pursue>(agent));
  consider(params.Find<Seek>(agent));
  if (!traveler.course) {
    traveler.intent = ClampLength(params.velocities[agent], params.max_speeds[agent]);
    return;
  }
  GoRoundObstacles(params, agent, *traveler.course);
  traveler.speed = SpeedAlong(params, agent, *traveler.course);
  traveler.intent = WithLength(traveler.course->heading, traveler.speed);
}

template <class Behavior>
Wish Goals::WishOf(const BehaviorParams& params, uint32_t agent, const Behavior& behavior) const {
  if (sources_[agent] == &behavior)
    return WishFor(params, agent, *travelers_[agent].course, maneuvers_[agent]);
  const std::optional<Course> course = sources_[agent] ? CourseOf(params, agent, behavior) : std::nullopt;
  if (!course) return IdleWish(behavior);
  return WishFor(params, agent, *course, {course->heading, SpeedAlong(params, agent, *course)});
}

void AddGoalBehaviors(GameBuilder& game) {
  constexpr uint32_t kArrays = kTransformArray | kVelocityArray | kMaxSpeedArray;
  AddBehavior<SteerToGoal<Seek>>(game, kArrays);
  AddBehavior<SteerToGoal<Arrive>>(game, kArrays);
  AddBehavior<SteerToGoal<Pursue>>(game, kArrays);
  AddBehavior<SteerToGoal<FollowPath>>(game, kArrays);
}

}  // namespace tactus::internal
