// The built-in steering behaviours. An agent is an entity with Position, Velocity and at least one behaviour.
// docs/steering.md describes them, and sim/systems/steering/behavior.h is for writing more.
//
// A behaviour's desire is its `weight` times how urgent it finds things, up to 1. Higher priorities take
// their share of the agent first.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/angle.h"
#include "sim/math/time_span.h"
#include "sim/math/vector.h"
#include "sim/systems/obstacle.h"

namespace tactus {

inline constexpr Fixed kMaxSteeringRange = 1'000'000;
inline constexpr Fixed kMaxSteeringWeight = 100;

namespace internal {

// Who is sent the fields that tell where an agent is going. An agent that belongs to nobody has no enemies to
// keep them from.
inline constexpr Audience kOrdersAudience = Audience::kTeamIfOwned;

template <class T, class... Fields>
constexpr auto BehaviorSpec(std::string_view name, Fields... fields) {
  return ComponentSpec(name, fields..., Field("weight", &T::weight).Between(0, kMaxSteeringWeight),
                       Field("priority", &T::priority));
}

template <class T>
constexpr auto FlockingSpec(std::string_view name) {
  return BehaviorSpec<T>(name, Field("range", &T::range).Between(0, kMaxSteeringRange),
                         Field("field_of_view", &T::field_of_view).Between(1, 360),
                         Field("groups", &T::groups));
}

template <class T, class... Fields>
constexpr auto TargetSpec(std::string_view name, Fields... fields) {
  return BehaviorSpec<T>(name, Field("target", &T::target).SendTo(kOrdersAudience),
                         Field("entity", &T::entity).SendTo(kOrdersAudience),
                         Field("groups", &T::groups).SendTo(kOrdersAudience),
                         Field("range", &T::range).Between(0, kMaxSteeringRange), fields...);
}

}  // namespace internal

// How quickly an agent does what its behaviours want. A limit of 0 is no limit.
struct Agility {
  // The share of the difference from the wanted velocity that it makes up, a second.
  Fixed response = 8;
  // In units a second, a second.
  Fixed acceleration;
  // In degrees a second.
  Fixed turn_rate;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Agility", Field("response", &Agility::response).Between(0, 1000),
                         Field("acceleration", &Agility::acceleration).AtLeast(0),
                         Field("turn_rate", &Agility::turn_rate).AtLeast(0));
  }
};

// Flocking. Agents with any of these four see each other, within a behaviour's `range`, its `field_of_view`
// in degrees around their velocity, and its `groups`. A range of 0 stands for that of Neighbors.

struct Neighbors {
  Fixed range = 4;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Neighbors",
                         Field("range", &Neighbors::range).Positive().AtMost(kMaxSteeringRange));
  }
};

// Moves away from neighbours, the more so the nearer they are.
struct Separation {
  Fixed range = 2;
  Fixed weight = 1;
  int32_t priority = 40;
  int16_t field_of_view = 360;
  uint16_t groups = kAllGroups;

  static constexpr auto Spec() { return internal::FlockingSpec<Separation>("tactus.Separation"); }
};

// Matches the neighbours' mean velocity. Whatever share no behaviour takes then goes straight on at MaxSpeed.
struct Alignment {
  Fixed range;
  Fixed weight = 1;
  int32_t priority = 20;
  int16_t field_of_view = 360;
  uint16_t groups = kAllGroups;

  static constexpr auto Spec() { return internal::FlockingSpec<Alignment>("tactus.Alignment"); }
};

// Moves towards the neighbours' centre.
struct Cohesion {
  Fixed range;
  Fixed weight = 1;
  int32_t priority = 20;
  int16_t field_of_view = 360;
  uint16_t groups = kAllGroups;

  static constexpr auto Spec() { return internal::FlockingSpec<Cohesion>("tactus.Cohesion"); }
};

// Targets. These five aim at `entity` if it is set, or else at the nearest other entity whose SteeringGroups
// are among `groups` if that is not 0, or else at the point `target`. While the target is gone, or farther
// than a `range` that is not 0, the agent stops unless another behaviour keeps it going.

// Heads for the target at MaxSpeed, and does not brake before it gets there.
struct Seek {
  Vec3 target;
  std::optional<Entity> entity;
  Fixed range;
  Fixed weight = 1;
  int32_t priority = 10;
  uint16_t groups = 0;

  static constexpr auto Spec() { return internal::TargetSpec<Seek>("tactus.Seek"); }
};

// Heads for the target, and slows to a stop `distance` from it, or at the edge of a crowd around it.
struct Arrive {
  Vec3 target;
  std::optional<Entity> entity;
  Fixed range;
  Fixed distance;
  Fixed weight = 1;
  int32_t priority = 10;
  uint16_t groups = 0;

  static constexpr auto Spec() {
    return internal::TargetSpec<Arrive>("tactus.Arrive", Field("distance", &Arrive::distance).AtLeast(0));
  }
};

// Heads for where it can meet the target, looking at most `look_ahead` into the future.
struct Pursue {
  Vec3 target;
  std::optional<Entity> entity;
  Fixed range;
  TimeSpan look_ahead = TimeSpan::Seconds(3);
  Fixed weight = 1;
  int32_t priority = 10;
  uint16_t groups = 0;

  static constexpr auto Spec() {
    return internal::TargetSpec<Pursue>("tactus.Pursue",
                                        Field("look_ahead", &Pursue::look_ahead).AtLeast(TimeSpan()));
  }
};

// Heads away from the target. Its desire fades over the outer half of its range.
struct Flee {
  Vec3 target;
  std::optional<Entity> entity;
  Fixed range = 10;
  Fixed weight = 1;
  int32_t priority = 30;
  uint16_t groups = 0;

  static constexpr auto Spec() { return internal::TargetSpec<Flee>("tactus.Flee"); }
};

// Flees from where the target is going to pass, looking at most `look_ahead` into the future.
struct Evade {
  Vec3 target;
  std::optional<Entity> entity;
  Fixed range = 10;
  TimeSpan look_ahead = TimeSpan::Seconds(1);
  Fixed weight = 1;
  int32_t priority = 30;
  uint16_t groups = 0;

  static constexpr auto Spec() {
    return internal::TargetSpec<Evade>("tactus.Evade",
                                       Field("look_ahead", &Evade::look_ahead).AtLeast(TimeSpan()));
  }
};

// Travel. A `pace` is a share of MaxSpeed.

// Goes the way that it faces.
struct GoForward {
  Fixed pace = 1;
  Fixed weight = 1;
  int32_t priority = 0;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<GoForward>("tactus.GoForward",
                                             Field("pace", &GoForward::pace).Between(0, 1));
  }
};

// Veers smoothly by up to `turn` to either side, and in 3 dimensions climbs or dives by up to `climb`. Both
// drift to new random values once each `interval`.
struct Wander {
  Angle turn = Angle::Degrees(10);
  Angle climb = Angle::Degrees(30);
  TimeSpan interval = TimeSpan::Seconds(1);
  Fixed pace = 1;
  Fixed weight = 1;
  int32_t priority = 5;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<Wander>(
        "tactus.Wander", Field("turn", &Wander::turn), Field("climb", &Wander::climb),
        Field("interval", &Wander::interval).Positive(), Field("pace", &Wander::pace).Between(0, 1));
  }
};

struct PathPoint {
  Vec3 at;

  static constexpr auto Spec() {
    return BufferSpec("tactus.PathPoints", Field("at", &PathPoint::at)).SendTo(internal::kOrdersAudience);
  }
};

// Visits the entity's PathPoints in order, and stops at the last unless it loops. It starts again when a
// point that it has visited changes, unless `next` is changed too.
struct FollowPath {
  // A point counts as visited from this near, once the way on is clear.
  Fixed radius = 1;
  Fixed pace = 1;
  Fixed weight = 1;
  int32_t priority = 10;
  // The point that it is heading for.
  uint16_t next = 0;
  bool loop = false;
  // What `next` was after the last tick, and a checksum of the points before it. They show when the path has
  // been replaced, so leave them alone.
  uint32_t visited = 0;
  uint32_t visited_checksum = 0;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<FollowPath>(
        "tactus.FollowPath", Field("radius", &FollowPath::radius).Positive(),
        Field("loop", &FollowPath::loop), Field("next", &FollowPath::next).SendTo(internal::kOrdersAudience),
        Field("pace", &FollowPath::pace).Between(0, 1),
        Field("visited", &FollowPath::visited).SendTo(Audience::kNobody).Since(2),
        Field("visited_checksum", &FollowPath::visited_checksum).SendTo(Audience::kNobody).Since(2));
  }
};

// Limits.

// Climbs or dives to z = `height`, with all its desire from `tolerance` away.
struct KeepHeight {
  Fixed height;
  Fixed tolerance = 8;
  Fixed weight = 1;
  int32_t priority = 25;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<KeepHeight>("tactus.KeepHeight", Field("height", &KeepHeight::height),
                                              Field("tolerance", &KeepHeight::tolerance).Positive());
  }
};

// Turns inwards when it is about to come within `margin` of the edge of `box`, or else of the world's bounds.
struct StayInBounds {
  std::optional<Box> box;
  Fixed margin = 4;
  Fixed weight = 1;
  int32_t priority = 50;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<StayInBounds>(
        "tactus.StayInBounds", Field("box", &StayInBounds::box).SendTo(internal::kOrdersAudience),
        Field("margin", &StayInBounds::margin).Positive().AtMost(kMaxSteeringRange));
  }
};

// Turns aside from an Obstacle that it would come within `margin` of in the next `look_ahead`. An agent with
// a goal takes the shorter way round.
struct AvoidObstacles {
  TimeSpan look_ahead = TimeSpan::Seconds(1);
  Fixed margin = 0.25_fx;
  Fixed weight = 1;
  int32_t priority = 60;

  static constexpr auto Spec() {
    return internal::BehaviorSpec<AvoidObstacles>(
        "tactus.AvoidObstacles", Field("look_ahead", &AvoidObstacles::look_ahead).Positive(),
        Field("margin", &AvoidObstacles::margin).Between(0, kMaxSteeringRange));
  }
};

}  // namespace tactus
