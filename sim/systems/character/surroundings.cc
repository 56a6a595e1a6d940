#include "sim/systems/character/surroundings.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/math/spatial_grid.h"
#include "sim/systems/character/clearance.h"
#include "sim/systems/collision/collider_shape.h"
#include "sim/systems/collision/placement.h"

namespace tactus::internal::walking {
namespace {

using collision::Convex;
using collision::Impact;

// Gathering this much more than a query needs usually serves the rest of the tick.
constexpr Fixed kGatherMargin = 0.5_fx;

bool IsLoose(SolidKind kind) { return kind == SolidKind::kBody || kind == SolidKind::kCharacter; }

// `part / whole`, from 0 to kUnitOne. `whole` must be positive.
int32_t FractionOf(Fixed part, Fixed whole) {
  return static_cast<int32_t>(
      MulDiv(std::clamp(part, Fixed(), whole).raw(), collision::kUnitOne, whole.raw()));
}

}  // namespace

void Crowd::Reset(size_t capacity) {
  for (const ProxyId id : members_) shifts_[id].reset();
  members_.clear();
  shifts_.resize(capacity);
  reach_ = 0;
}

void Crowd::Add(ProxyId id) {
  members_.push_back(id);
  shifts_[id] = Vec3();
}

void Crowd::Move(ProxyId id, Vec3 shift) {
  shifts_[id] = shift;
  reach_ = std::max({reach_, Abs(shift.x), Abs(shift.y), Abs(shift.z)});
}

Convex Surroundings::Solid::PlacedAround(Vec3 origin) const {
  return proxy->shape().Place(*part, {position - origin, proxy->pose.turn});
}

void Surroundings::Begin(const ColliderIndex& index, const Crowd& crowd, const Proxy* self,
                         const Vertical& vertical, const std::optional<Box>& bounds) {
  index_ = &index;
  crowd_ = &crowd;
  self_ = self;
  vertical_ = &vertical;
  bounds_ = bounds;
  drops_ = !vertical.exists();
  overflowed_ = false;
  region_.reset();
  solids_.clear();
  probes_.clear();
  extent_ = {};
  if (self == nullptr) return;
  const collision::Shape& shape = self->shape();
  const collision::Pose pose{Vec3(), self->pose.turn};
  for (const collision::Part& part : shape.parts()) {
    if (shape.SurfaceOf(part).sensor || probes_.size() > kMaxColliderParts) continue;
    const Box box = shape.BoundsAt(part, pose);
    extent_ = probes_.empty() ? box : BoxAround(extent_.min, extent_.max, box.min, box.max);
    probes_.push_back({shape.Place(part, pose), shape.SurfaceOf(part).layers});
    probes_.back().convex.radius += kSkin / 2;
  }
}

Box Surroundings::BoxAt(Vec3 position, Fixed margin) const {
  return Grown({SaturatingSum(position, extent_.min), SaturatingSum(position, extent_.max)}, margin);
}

bool Surroundings::Gather(const Box& box) {
  if (probes_.empty() || (region_ && region_->Contains(box.min) && region_->Contains(box.max))) return true;
  region_ = Grown(box, kGatherMargin);
  solids_.clear();
  index_->ForEachStaticNear(*region_, [this](ProxyId id) { AddSolidsOf(id); });
  index_->ForEachMovableNear(Grown(*region_, crowd_->reach()), [this](ProxyId id) { AddSolidsOf(id); });
  if (solids_.size() > kMaxParts) {
    region_.reset();
    solids_.clear();
    return false;
  }
  if (solids_.size() > kMaxLooseParts) KeepNearestLooseSolids();
  // Parts of one entity lie in one array, so their addresses are in the order of the parts.
  std::ranges::sort(solids_, std::less(), [](const Solid& s) { return std::pair(s.proxy->entity, s.part); });
  return true;
}

void Surroundings::AddSolidsOf(ProxyId id) {
  const Proxy& proxy = (*index_)[id];
  const collision::Shape& shape = proxy.shape();
  const collision::Layers layers = self_->shape().solid_layers();
  if (&proxy == self_ || solids_.size() > kMaxParts || proxy.IsRelatedTo(*self_) ||
      !shape.solid_layers().Meets(layers))
    return;
  const SolidKind kind = crowd_->Has(id)                       ? SolidKind::kCharacter
                         : proxy.is_dynamic()                  ? SolidKind::kBody
                         : proxy.mobility == Mobility::kStatic ? SolidKind::kStatic
                                                               : SolidKind::kPlatform;
  const collision::Pose pose{proxy.pose.position + crowd_->ShiftOf(id), proxy.pose.turn};
  shape.ForEachPartNear(pose, *region_, [&](const collision::Part& part) {
    const collision::Surface& surface = shape.SurfaceOf(part);
    if (surface.sensor || !surface.layers.Meets(layers) || solids_.size() > kMaxParts) return;
    const Box bounds = shape.BoundsAt(part, pose);
    if (collision::Touch(bounds, *region_))
      solids_.push_back({&proxy, &part, pose.position, bounds, kind, surface.one_way});
  });
}

void Surroundings::KeepNearestLooseSolids() {
  const auto loose = std::ranges::partition(solids_, [](const Solid& s) { return !IsLoose(s.kind); });
  if (loose.size() <= kMaxLooseParts) return;
  const Vec3 center = self_->pose.position;
  const auto last = loose.begin() + kMaxLooseParts;
  std::ranges::nth_element(loose, last, std::less(), [&](const Solid& s) {
    return std::tuple(LengthSquared(s.bounds.Clamp(center) - center), s.proxy->entity, s.part);
  });
  solids_.erase(last, solids_.end());
}

template <class Fn>
void Surroundings::ForEachProbe(const Solid& solid, Vec3 position, Vec3 step, Fn fn) const {
  const Convex convex = solid.PlacedAround(position);
  const collision::Layers layers = solid.proxy->shape().SurfaceOf(*solid.part).layers;
  for (const Probe& probe : probes_) {
    if (probe.layers.Meets(layers) && !ClearsAFace(probe.convex, step, convex, solid.proxy->shape(),
                                                   *solid.part, solid.proxy->pose.turn, index_->dimensions()))
      fn(probe.convex, convex);
  }
}

std::optional<Contact> Surroundings::Sweep(Vec3 position, Vec3 step, const Ignored& ignored) {
  std::optional<Contact> first = SweepToBounds(position, step);
  if (first) step = first->travel;
  const Box start = BoxAt(position, kSkin / 2 + kRounding);
  // Both shrink to the first impact so far.
  Vec3 reach = step;
  Box path = SweptBox(start, reach);
  overflowed_ |= !Gather(path);
  // Of two that it meets at once, the one that it meets more squarely comes first.
  std::pair<int32_t, Fixed> least{collision::kUnitOne, 0};
  for (const Solid& solid : solids_) {
    if (!collision::Touch(solid.bounds, path) || (solid.one_way && drops_) || solid.proxy == ignored.proxy ||
        (ignored.bodies_and_characters && IsLoose(solid.kind)))
      continue;
    ForEachProbe(solid, position, reach, [&](const Convex& probe, const Convex& convex) {
      const std::optional<Impact> impact = collision::Cast(probe, step, convex, index_->dimensions());
      const Fixed approach = impact ? -impact->normal.Measure(step) : Fixed();
      if (approach <= kRounding || std::pair(impact->fraction, -approach) >= least) return;
      if (solid.one_way && (impact->began_inside || !vertical_->IsFloor(impact->normal))) return;
      if (ignored.what_buries_it && impact->began_inside &&
          collision::Separate(probe, convex, index_->dimensions()).distance < -kSkin)
        return;
      least = {impact->fraction, -approach};
      reach = collision::Scaled(step, impact->fraction);
      path = SweptBox(start, reach);
      const int32_t fraction = std::max(0, impact->fraction - FractionOf(kSkin / 2, approach));
      first = Contact{solid.proxy, solid.kind, impact->normal, position + impact->point,
                      collision::Scaled(step, fraction)};
    });
  }
  return first;
}

std::optional<Contact> Surroundings::SweepToBounds(Vec3 position, Vec3 step) const {
  if (!bounds_) return std::nullopt;
  std::optional<Contact> first;
  const auto stop_at = [&](Fixed Vec3::* axis, Unit3 along) {
    const Fixed length = step.*axis;
    const Fixed room = (length < 0 ? bounds_->min : bounds_->max).*axis - position.*axis;
    if (length == 0 || Abs(length) <= Abs(room)) return;
    step = collision::Scaled(step, FractionOf(Abs(room), Abs(length)));
    step.*axis = room;
    first = Contact{.normal = length < 0 ? along : -along, .point = position + step, .travel = step};
  };
  stop_at(&Vec3::x, {collision::kUnitOne, 0, 0});
  stop_at(&Vec3::y, {0, collision::kUnitOne, 0});
  stop_at(&Vec3::z, {0, 0, collision::kUnitOne});
  return first;
}

std::optional<Contact> Surroundings::Deepest(Vec3 position,
                                             FunctionRef<bool(const Contact&, bool one_way)> accept) {
  const Box box = BoxAt(position, kSkin / 2);
  overflowed_ |= !Gather(box);
  std::optional<Contact> deepest;
  for (const Solid& solid : solids_) {
    if (!collision::Touch(solid.bounds, box) || (solid.one_way && drops_)) continue;
    ForEachProbe(solid, position, Vec3(), [&](const Convex& probe, const Convex& convex) {
      const collision::Separation gap = collision::Separate(probe, convex, index_->dimensions());
      const Contact contact{solid.proxy,          solid.kind, gap.normal,
                            position + gap.point, Vec3(),     kSkin / 2 - gap.distance};
      if (gap.distance >= 0 || (deepest && contact.depth <= deepest->depth)) return;
      if (solid.one_way && (contact.depth > 2 * kSkin || !vertical_->IsFloor(gap.normal))) return;
      if (accept(contact, solid.one_way)) deepest = contact;
    });
  }
  return deepest;
}

std::optional<Contact> Surroundings::Shove(Vec3 position, FunctionRef<Vec3(const Proxy&)> step_of) {
  const Box box = BoxAt(position, kSkin / 2);
  overflowed_ |= !Gather(box);
  std::optional<Contact> deepest;
  for (const Solid& solid : solids_) {
    if (solid.kind != SolidKind::kPlatform || (solid.one_way && drops_)) continue;
    const Vec3 step = step_of(*solid.proxy);
    if (step == Vec3() || !collision::Touch(solid.bounds, SweptBox(box, step))) continue;
    // As the platform saw it, the character came from a step ahead.
    ForEachProbe(solid, position + step, -step, [&](const Convex& probe, const Convex& convex) {
      const std::optional<Impact> impact = collision::Cast(probe, -step, convex, index_->dimensions());
      if (!impact || impact->began_inside || (solid.one_way && !vertical_->IsFloor(impact->normal))) return;
      const Fixed approach = impact->normal.Measure(step);
      const Fixed depth = collision::Scaled(approach, collision::kUnitOne - impact->fraction) + kSkin / 2;
      if (approach <= kRounding || (deepest && depth <= deepest->depth)) return;
      deepest =
          Contact{solid.proxy, solid.kind, impact->normal, position + step + impact->point, Vec3(), depth};
    });
  }
  return deepest;
}

bool Surroundings::IsAtLedge(const Contact& contact) const {
  // A short ray goes down just beyond the edge.
  const Vec3 from = contact.point - vertical_->Upright(contact.normal) * kSkin + vertical_->Up(2 * kSkin);
  const Vec3 ray = vertical_->Up(-4 * kSkin);
  const Box path = BoxAround(from, from + ray);
  bool found = false;
  for (const Solid& solid : solids_) {
    if (solid.one_way || !collision::Touch(solid.bounds, path)) continue;
    const auto impact = collision::Cast(Convex(), ray, solid.PlacedAround(from), index_->dimensions());
    if (impact && impact->began_inside) return false;
    found |= impact && vertical_->IsFloor(impact->normal);
  }
  return found;
}

bool Surroundings::Touches(Vec3 position, Entity other) {
  const Box box = BoxAt(position, 2 * kSkin);
  overflowed_ |= !Gather(box);
  bool touches = false;
  for (const Solid& solid : solids_) {
    if (touches || solid.proxy->entity != other || !collision::Touch(solid.bounds, box)) continue;
    const Convex convex = solid.PlacedAround(position);
    for (const Probe& probe : probes_)
      touches |= collision::Separate(probe.convex, convex, index_->dimensions()).distance <= kSkin * 3 / 2;
  }
  return touches;
}

}  // namespace tactus::internal::walking
