// What moving entities cannot pass through. docs/steering.md gives the rules.
#pragma once

#include <array>
#include <cstdint>

#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/vector.h"

namespace tactus {

inline constexpr uint16_t kAllGroups = 0xFFFF;

// The groups that an entity is in, a bit for each of 16. Behaviours and obstacles filter by them. An entity
// without this component is in the first group.
struct SteeringGroups {
  uint16_t bits = 1;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.SteeringGroups", Field("bits", &SteeringGroups::bits).AtLeast(1));
  }
};

// In a world of 3 dimensions, circles and walls are infinitely tall.
enum class ObstacleShape : uint8_t { kCircle, kSphere, kBox, kWall };
constexpr auto EnumNames(ObstacleShape) { return std::array{"circle", "sphere", "box", "wall"}; }

// Larger sizes count as this.
inline constexpr Fixed kMaxObstacleSize = 1'000'000;

// A solid shape at the entity's Position. It blocks every entity with a Position and a Velocity that is not
// an obstacle itself. For a ghost client to predict that, give it a Ghost, with the mode `predicted` if it
// moves.
struct Obstacle {
  ObstacleShape shape = ObstacleShape::kCircle;
  // The SteeringGroups that it blocks.
  uint16_t groups = kAllGroups;
  // Of a circle or a sphere. It also thickens a box or a wall on every side.
  Fixed radius;
  // A box's full size, around its Position. For a wall, the offset from its Position to its other end.
  Vec3 size;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.Obstacle", Field("shape", &Obstacle::shape),
                         Field("radius", &Obstacle::radius).Between(0, kMaxObstacleSize),
                         Field("size", &Obstacle::size), Field("groups", &Obstacle::groups));
  }
};

}  // namespace tactus
