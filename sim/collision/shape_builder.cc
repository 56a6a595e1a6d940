#include "sim/collision/shape_builder.h"

#include <array>
#include <utility>
#include <vector>

#include "sim/math/spatial_grid.h"

namespace tactus::collision {
namespace {

// A shape with more parts gets a tree of them.
constexpr size_t kFewParts = 4;

}  // namespace

void ShapeBuilder::Begin(const Surface& surface, const Placement& placement, Fixed radius) {
  shape_.surfaces_.push_back(surface);
  Layers& all = surface.sensor ? shape_.sensor_layers_ : shape_.solid_layers_;
  all = {all.on | surface.layers.on, all.collides_with | surface.layers.collides_with};
  placement_ = placement;
  radius_ = radius;
}

Vec3 ShapeBuilder::Turned(Vec3 v) const {
  const Vec2 rolled = Unit2::At(placement_.roll).Turn(Vec2{v.y, v.z});
  const Vec2 pitched = Unit2::At(placement_.pitch).Turn(Vec2{v.x, rolled.y});
  return Unit2::At(placement_.turn).Turn(Vec3{pitched.x, rolled.x, pitched.y});
}

void ShapeBuilder::AddHull(std::span<const Vec3> points, Fixed height) {
  const Vec3 rise{0, 0, flat_ ? Fixed() : height / 2};
  const Part& part = shape_.parts_.emplace_back(Part{
      .first_point = static_cast<uint32_t>(shape_.points_.size()),
      .point_count = static_cast<uint8_t>(points.size()),
      .is_rectangle = flat_ && points.size() <= 2,
      .surface = static_cast<uint16_t>(shape_.surfaces_.size() - 1),
      .radius = radius_,
      .extrusion = Turned(rise * 2),
  });
  for (const Vec3 point : points) shape_.points_.push_back(placement_.offset + Turned(point - rise));
  if (!flat_) return;
  const std::span<const Vec3> placed = shape_.PointsOf(part);
  for (size_t i = 0; i < placed.size(); ++i)
    shape_.normals_.push_back(-Unit2::Along((placed[(i + 1) % placed.size()] - placed[i]).xy()).Left());
  const Vec2 line = (placed.back() - placed.front()).xy();
  shape_.rectangles_.push_back({placed.front().xy() + line / 2, {Length(line) / 2, 0}, Unit2::Along(line)});
}

void ShapeBuilder::AddBox(Vec3 center, Vec3 half_size) {
  const auto [x, y, z] = half_size;
  const std::array corners = {center + Vec3{-x, -y}, center + Vec3{x, -y}, center + Vec3{x, y},
                              center + Vec3{-x, y}};
  if (x == 0 && y == 0) return AddHull(std::array{center}, z * 2);
  if (x == 0 || y == 0) return AddHull(std::array{corners[0], corners[2]}, z * 2);
  AddHull(corners, z * 2);
  if (!flat_) return;
  const Unit2 turn = Unit2::At(placement_.turn);
  shape_.parts_.back().is_rectangle = true;
  shape_.rectangles_.back() = {(placement_.offset + Turned(center)).xy(), half_size.xy(), turn};
}

Shape ShapeBuilder::Finish() && {
  FindBounds();
  if (flat_) shape_.mass_ = MassOf(shape_);
  return std::move(shape_);
}

void ShapeBuilder::FindBounds() {
  const std::span<const Part> parts = shape_.parts_;
  if (parts.empty()) return;
  std::vector<BoxTree::Item> items;
  internal::BoundingBox bounds;
  for (const Part& part : parts) {
    items.push_back({shape_.IndexOf(part), shape_.BoundsAt(part, Pose())});
    bounds.Include(items.back().box.min);
    bounds.Include(items.back().box.max);
  }
  if (parts.size() > kFewParts) shape_.tree_.Assign(items);
  shape_.rounding_ = parts.size() == 1 ? parts[0].radius : Fixed();
  const Box core = internal::Grown(bounds.box, -shape_.rounding_);
  shape_.center_ = (core.min + core.max) / 2;
  shape_.half_size_ = (core.max - core.min) / 2;
  const auto is_upright = [](const Rectangle& box) { return box.turn.x == 0 || box.turn.y == 0; };
  shape_.is_boxed_ = parts.size() > kFewParts ||
                     (parts.size() == 1 && parts[0].is_rectangle && is_upright(shape_.rectangles_[0]));
  // It covers the rounding of the centre and of turns.
  shape_.rounding_ += Fixed::FromRaw(4);
}

}  // namespace tactus::collision
