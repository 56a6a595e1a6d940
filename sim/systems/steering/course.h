// Where an agent is going. Seek, Arrive, Pursue and FollowPath each give a course, and differ in nothing
// else.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/systems/steering.h"
#include "sim/systems/steering/behavior.h"

namespace tactus::internal {

struct Course {
  enum class End : uint8_t {
    kStop,      // It eases to a stop at the goal.
    kHit,       // It does not brake for the goal.
    kWaypoint,  // It goes on from the goal to another.
  };

  End end = End::kStop;
  Vec3 goal;
  // From the agent to what it heads for now: the goal, or the edge of an obstacle in its way.
  Vec3 heading;
  // To the goal, along the way that it takes.
  Fixed distance;
  // How far past the goal it may stop. It is negative for one that stops short.
  Fixed overrun;
  Fixed cruise_speed;
  // Of the entity that it aims at, if any.
  std::optional<Entity> target;
  Fixed target_speed;
  Fixed desire;
  int32_t priority = 0;
};

// Each gives nothing if there is nowhere to go.
std::optional<Course> CourseOf(const BehaviorParams& params, uint32_t agent, const Seek& seek);
std::optional<Course> CourseOf(const BehaviorParams& params, uint32_t agent, const Arrive& arrive);
std::optional<Course> CourseOf(const BehaviorParams& params, uint32_t agent, const Pursue& pursue);
std::optional<Course> CourseOf(const BehaviorParams& params, uint32_t agent, const FollowPath& path);

// The speed at which an agent that is alone can go, and still stop and turn in time.
Fixed SpeedAlong(const BehaviorParams& params, uint32_t agent, const Course& course);

// These two bend the way that an agent wants to go, and do nothing unless it has AvoidObstacles.
void GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Course& course);

// The wish's speed must be within the agent's limit. Returns whether the wish now keeps clear of obstacles.
bool GoRoundObstacles(const BehaviorParams& params, uint32_t agent, Wish& wish);

}  // namespace tactus::internal
