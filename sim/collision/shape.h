// The geometry of one entity, in its own frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/collision/convex.h"
#include "sim/collision/mass.h"
#include "sim/collision/pose.h"

namespace tactus::collision {

// Two things meet only if each is on a layer that the other collides with.
struct Layers {
  constexpr bool Meets(Layers other) const {
    return (on & other.collides_with) != 0 && (other.on & collides_with) != 0;
  }

  uint32_t on = 0;
  uint32_t collides_with = 0;
};

// What some of a shape's parts are made of.
struct Surface {
  Layers layers;
  Fixed density;
  Fixed friction;
  Fixed restitution;
  // It finds overlaps, and blocks nothing.
  bool sensor = false;
  // It blocks only what comes from above.
  bool one_way = false;
  // Which of the entity's colliders it came from.
  uint16_t collider = 0;
};

// A box in the plane, which may have no height, or no size at all.
struct Rectangle {
  Vec2 center;
  Vec2 half_size;
  Unit2 turn;
};

// One convex piece of a shape.
struct Part {
  uint32_t first_point = 0;
  uint8_t point_count = 0;
  // Whether Shape::RectangleOf is its core.
  bool is_rectangle = false;
  uint16_t surface = 0;
  Fixed radius;
  Vec3 extrusion;
};

// Any number of convex parts: one for a ball, and many for a chain, a grid of tiles or a mesh. ShapeBuilder
// makes one. It never changes, so entities and threads can share it.
class Shape {
 public:
  std::span<const Part> parts() const { return parts_; }
  std::span<const Surface> surfaces() const { return surfaces_; }
  const Surface& SurfaceOf(const Part& part) const { return surfaces_[part.surface]; }
  // The corners of its core, as in Convex.
  std::span<const Vec3> PointsOf(const Part& part) const {
    return std::span(points_).subspan(part.first_point, part.point_count);
  }
  Convex Place(const Part& part, const Pose& pose) const;

  // These three are for 2 dimensions.

  // Outwards, for the edge from each point to the next.
  std::span<const Unit2> NormalsOf(const Part& part) const {
    return std::span(normals_).subspan(part.first_point, part.point_count);
  }
  const Rectangle& RectangleOf(const Part& part) const { return rectangles_[IndexOf(part)]; }
  // It is zero for a shape that is too large to move.
  const Mass& mass() const { return mass_; }

  uint32_t IndexOf(const Part& part) const { return static_cast<uint32_t>(&part - parts_.data()); }
  // Those of all its solid parts together, and of all its sensors.
  Layers solid_layers() const { return solid_layers_; }
  Layers sensor_layers() const { return sensor_layers_; }

  // A box that holds it, and is tight for a shape of few parts.
  Box BoundsAt(const Pose& pose) const;
  Box BoundsAt(const Part& part, const Pose& pose) const;

  // Calls fn(part) for at least each part that touches a box of the world. The order depends on the shape
  // alone.
  template <class Fn>
  void ForEachPartNear(const Pose& pose, const Box& box, Fn fn) const {
    if (tree_.size() > 0)
      return tree_.ForEachTouching(ToLocal(pose, box), [&](uint32_t index) { fn(parts_[index]); });
    for (const Part& part : parts_) fn(part);
  }
  // The same for a box that moves. fn returns what that of BoxTree::ForEachAlong does.
  template <class Fn>
  void ForEachPartAlong(const Pose& pose, const Box& box, Vec3 step, Fn fn) const {
    if (tree_.size() > 0) {
      return tree_.ForEachAlong(ToLocal(pose, box), pose.turn.Inverse().Turn(step),
                                [&](uint32_t index) { return fn(parts_[index]); });
    }
    for (const Part& part : parts_) {
      if (fn(part) < 0) return;
    }
  }

 private:
  friend class ShapeBuilder;

  static Box ToLocal(const Pose& pose, const Box& box);

  // The core's bounds if it has one part, and `rounding_` is then that part's radius.
  Vec3 center_;
  Vec3 half_size_;
  Fixed rounding_;
  // Whether a box of that size, turned with it, holds it tightly or must do.
  bool is_boxed_ = true;
  std::vector<Part> parts_;
  Layers solid_layers_;
  Layers sensor_layers_;
  Mass mass_;
  std::vector<Surface> surfaces_;
  std::vector<Vec3> points_;
  std::vector<Unit2> normals_;
  std::vector<Rectangle> rectangles_;
  // Empty for a shape of few parts.
  BoxTree tree_;
};

}  // namespace tactus::collision
