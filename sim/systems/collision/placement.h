// Where an entity is, and where it goes, in the terms of the collision library.
#pragma once

#include "sim/collision/pose.h"
#include "sim/ecs/world_view.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/collider.h"
#include "sim/systems/movement.h"
#include "sim/systems/obstacle.h"

namespace tactus::internal {

// These take an entity that lacks a Position or a Facing as being at the origin, or as facing along x. An
// obstacle does not turn.
template <class Who>
Angle FacingOf(const WorldReader<Who>& world, Entity entity) {
  const Facing* facing = world.template Find<Facing>(entity);
  const bool turns = facing != nullptr &&
                     (!world.template Has<Obstacle>(entity) || world.template Has<builtin::Collider>(entity));
  return turns ? facing->value : Angle();
}
template <class Who>
collision::Pose PoseOf(const WorldReader<Who>& world, Entity entity) {
  return {world.Position(entity), collision::Unit2::At(FacingOf(world, entity))};
}

// All that a box covers as it takes a step. It saturates.
inline Box SweptBox(const Box& box, Vec3 step) {
  return BoxAround(box.min, box.max, SaturatingSum(box.min, step), SaturatingSum(box.max, step));
}

}  // namespace tactus::internal
