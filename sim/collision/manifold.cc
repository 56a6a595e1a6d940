#include "sim/collision/manifold.h"

#include <algorithm>
#include <array>
#include <span>

namespace tactus::collision {
namespace {

// A part's core, in the frame of the second shape.
struct Outline {
  Outline(const Shape& shape, const Part& part) : count(part.point_count), radius(part.radius) {
    std::ranges::transform(shape.PointsOf(part), points.begin(), &Vec3::xy);
    std::ranges::copy(shape.NormalsOf(part), normals.begin());
  }

  size_t After(size_t i) const { return i + 1 == count ? 0 : i + 1; }

  size_t count;
  Fixed radius;
  std::array<Vec2, kMaxPolygonPoints> points;
  std::array<Unit2, kMaxPolygonPoints> normals;
};

struct Face {
  size_t index = 0;
  Fixed gap = Fixed::Min();
};

// The face of `outline` that the other core lies farthest beyond. It stops at one that passes `enough`.
Face BestFace(const Outline& outline, const Outline& other, Fixed enough) {
  Face best;
  for (size_t i = 0; outline.count > 1 && i < outline.count && best.gap <= enough; ++i) {
    Fixed gap = Fixed::Max();
    for (size_t j = 0; j < other.count && gap > best.gap; ++j)
      gap = std::min(gap, outline.normals[i].Measure(other.points[j] - outline.points[i]));
    if (gap > best.gap) best = {i, gap};
  }
  return best;
}

// A manifold between the cores, from the reference outline towards the incident one.
struct Patch {
  Unit2 normal;
  // On the reference core. The second is to the left of the normal.
  Vec2 point;
  Fixed spread;
  Fixed gap;
  std::optional<Fixed> second_gap;
};

Patch BetweenCorners(Vec2 reference, Vec2 incident) {
  const Unit2 normal = Unit2::Along(incident - reference);
  return {normal, reference, 0, normal.Measure(incident - reference)};
}

std::optional<Patch> PatchAt(const Outline& reference, Face face, const Outline& incident) {
  const Unit2 normal = reference.normals[face.index];
  const Vec2 start = reference.points[face.index];
  const Vec2 end = reference.points[reference.After(face.index)];
  size_t edge = 0;
  for (size_t i = 1; i < incident.count; ++i) {
    if (normal.Cosine(incident.normals[i]) < normal.Cosine(incident.normals[edge])) edge = i;
  }
  // The incident edge runs against the face. In these, x is along the normal and y along the face.
  const std::array corners = {incident.points[incident.After(edge)], incident.points[edge]};
  const auto local = [&](Vec2 point) { return normal.Inverse().Turn(point - start); };
  const Vec2 low = local(corners[0]);
  const Vec2 high = local(corners[1]);
  const Fixed length = local(end).y;

  const bool misses = high.y < 0 || low.y > length;
  if (reference.radius + incident.radius > 0 && (face.gap > 0 || misses)) {
    // Rounded corners can be nearer to each other than either is to a face.
    const size_t deepest = high.x < low.x ? 1 : 0;
    const Fixed along = (deepest == 0 ? low : high).y;
    const Vec2 corner = along < 0 ? start : end;
    const Unit2 across = incident.normals[edge];
    for (size_t i = 0; i < 2 && (along < 0 || along > length); ++i) {
      const Fixed past_end = (i == 0 ? across : -across).Left().Measure(corner - corners[i]);
      if ((misses || i == deepest) && (incident.count == 1 || past_end >= 0))
        return BetweenCorners(corner, corners[i]);
    }
    if (misses) {
      // Either side of a segment can face the corner.
      const Fixed gap = across.Measure(corner - corners[0]);
      return gap < 0 && incident.count == 2 ? Patch{across, corner, 0, -gap} : Patch{-across, corner, 0, gap};
    }
  }
  if (misses) return std::nullopt;

  const Fixed first = std::max(low.y, Fixed());
  const Fixed last = std::max(std::min(high.y, length), first);
  const Vec2 point = start + normal.Left() * first;
  if (incident.count == 1) return Patch{normal, point, 0, low.x};
  const auto gap_at = [&](Fixed y) {
    return low.x + Fixed::FromRaw(MulDiv((high.x - low.x).raw(), (y - low.y).raw(), (high.y - low.y).raw()));
  };
  return Patch{normal, point, last - first, first == low.y ? low.x : gap_at(first),
               last == high.y ? high.x : gap_at(last)};
}

// A face meets a circle at one point. On a circle as vast as a planet, that point would leap from corner to
// corner and the body would rock for ever. So this puts its tangent in its place, if that strays by under
// 0.002.
void FlattenIfVast(Outline& circle, const Outline& body) {
  const Vec2 middle = (body.points[0] + body.points[body.count / 2]) / 2;
  Fixed reach;
  for (size_t i = 0; i < body.count; ++i) reach = std::max(reach, Distance(middle, body.points[i]));
  if (circle.radius < 16 || reach * reach * 256 > circle.radius ||
      WithinDistance(middle, circle.points[0], circle.radius))
    return;
  const Unit2 up = Unit2::Along(middle - circle.points[0]);
  const Vec2 foot = circle.points[0] + up * circle.radius;
  const Vec2 along = up.Left() * (2 * (reach + body.radius));
  circle.count = 2;
  circle.radius = 0;
  circle.points = {foot - along, foot + along};
  circle.normals = {up, -up};
}

int32_t NarrowGap(Fixed gap) {
  return static_cast<int32_t>(std::clamp<int64_t>(gap.raw(), -Manifold::kFarApart, Manifold::kFarApart - 1));
}

}  // namespace

Form FormOf(const Shape& shape, const Part& part) {
  // Sums of these stay within 31 bits, and a normal of 20 bits is true enough for such a radius.
  constexpr Fixed kMaxHalfSize = 2'048;
  constexpr Fixed kMaxRadius = 128;
  const Vec2 half = shape.RectangleOf(part).half_size;
  if (!part.is_rectangle || std::max(half.x, half.y) > kMaxHalfSize || part.radius > kMaxRadius)
    return Form::kOther;
  return half == Vec2() ? Form::kCircle : part.radius == 0 ? Form::kBox : Form::kRounded;
}

Manifold Collide(const Shape& first, const Part& first_part, const Pose& first_pose, const Shape& second,
                 const Part& second_part, const Pose& second_pose) {
  // The first is the smaller, so it is the one that is moved into the other's frame.
  Outline a(first, first_part);
  Outline b(second, second_part);
  const Pose between{second_pose.ToLocal(first_pose.position),
                     second_pose.turn.Inverse().Turn(first_pose.turn)};
  for (size_t i = 0; i < a.count; ++i) {
    a.points[i] = between.ToWorld(a.points[i]);
    a.normals[i] = between.turn.Turn(a.normals[i]);
  }
  if (b.count == 1 && a.count > 1) FlattenIfVast(b, a);
  const Fixed radii = a.radius + b.radius;
  const Face of_b = BestFace(b, a, radii + kContactMargin);
  if (of_b.gap > radii + kContactMargin) return {};
  const Face of_a = BestFace(a, b, radii + kContactMargin);
  if (of_a.gap > radii + kContactMargin) return {};

  const bool a_refers = b.count == 1 || of_a.gap > of_b.gap + kFacePreference;
  const std::optional<Patch> patch = a.count + b.count == 2 ? BetweenCorners(a.points[0], b.points[0])
                                     : a_refers             ? PatchAt(a, of_a, b)
                                                            : PatchAt(b, of_b, a);
  if (!patch) return {};
  const Unit2 normal = a_refers ? patch->normal : -patch->normal;
  const Fixed other_gap = patch->second_gap.value_or(patch->gap);
  const Vec2 on_core =
      a_refers ? patch->point
               : patch->point + patch->normal.Turn(Vec2{std::min(patch->gap, other_gap), patch->spread});
  // It goes back by way of the first shape, since the second's origin can be far away.
  const Vec2 point =
      first_pose.position.xy() + second_pose.turn.Turn(on_core + normal * a.radius - between.position.xy());
  return {.normal = second_pose.turn.Turn(normal),
          .x = LowBits(point.x),
          .y = LowBits(point.y),
          .spread = LowBits(patch->spread),
          .first_gap = NarrowGap((a_refers ? patch->gap : other_gap) - radii),
          .second_gap = patch->second_gap ? NarrowGap((a_refers ? other_gap : patch->gap) - radii)
                                          : Manifold::kFarApart};
}

}  // namespace tactus::collision
