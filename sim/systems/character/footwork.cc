#include "sim/systems/character/footwork.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace tactus::internal::walking {
namespace {

// A step ends at the last of this many surfaces.
constexpr size_t kMaxDeflections = 5;
constexpr int kMaxRecoveries = 4;
constexpr Ignored kLooseThings{.bodies_and_characters = true};

// The surfaces that one step has met.
class Corner {
 public:
  // What is left of a step that goes into neither this surface nor the earlier ones.
  Vec3 Deflect(Vec3 step, Unit3 normal) {
    Vec3 rest = Clipped(step, normal);
    if (const Unit3* other = Entered(rest)) {
      const Unit3 crease = Vertical::Crease(normal, *other);
      rest = crease * crease.Measure(step);
      if (Entered(rest) != nullptr) rest = Vec3();
    }
    normals_[count_++] = normal;
    return rest;
  }

 private:
  const Unit3* Entered(Vec3 step) const {
    for (size_t i = 0; i < count_; ++i) {
      if (normals_[i].Measure(step) < -kRounding) return &normals_[i];
    }
    return nullptr;
  }

  std::array<Unit3, kMaxDeflections> normals_;
  size_t count_ = 0;
};

bool IsFixture(const Contact& contact) {
  return contact.kind == SolidKind::kStatic || contact.kind == SolidKind::kPlatform;
}

bool IsDeep(const Contact& overlap) { return overlap.depth > 2 * kSkin; }

}  // namespace

Footwork::Footwork(Surroundings& around, const Vertical& vertical, Fixed step_height, Vec3 position,
                   std::vector<Contact>& blockers)
    : around_(around),
      vertical_(vertical),
      step_height_(step_height),
      position_(position),
      blockers_(blockers) {
  const auto [min, max] = around.extent();
  to_feet_ =
      vertical.Level((min + max) / 2) + vertical.Up(std::min(vertical.HeightOf(min), vertical.HeightOf(max)));
}

std::optional<Contact> Footwork::Advance(Vec3& step, const Ignored& ignored) {
  if (step == Vec3()) return std::nullopt;
  const std::optional<Contact> contact = around_.Sweep(position_, step, ignored);
  const Vec3 travel = contact ? contact->travel : step;
  position_ += travel;
  step -= travel;
  return contact;
}

void Footwork::Slide(Vec3 step, const Ignored& ignored) {
  Corner corner;
  for (size_t i = 0; i < kMaxDeflections; ++i) {
    const std::optional<Contact> contact = Advance(step, ignored);
    if (!contact) return;
    step = corner.Deflect(step, contact->normal);
  }
}

std::optional<Contact> Footwork::Fly(Vec3 step) {
  const bool falling = vertical_.HeightOf(step) < 0;
  bool met_slope = false;
  Corner corner;
  for (size_t i = 0; i < kMaxDeflections; ++i) {
    std::optional<Contact> contact = Advance(step);
    if (!contact) break;
    blockers_.push_back(*contact);
    const Unit3 normal = contact->normal;
    contact->travel = Vec3();
    if (falling && Supports(*contact)) {
      const Vec3 level = vertical_.Level(step);
      return level == Vec3() ? contact : Walk(level);
    }
    // Pressing against a steep slope must not climb it.
    if (vertical_.FacesUp(normal) && !vertical_.IsFloor(normal))
      step = Clipped(step, vertical_.Upright(normal));
    met_slope |= vertical_.HeightOf(normal * 1) > 0;
    step = corner.Deflect(step, normal);
  }
  return falling && met_slope ? Settle(8 * kSkin, /*or_wedged=*/true) : std::nullopt;
}

std::optional<Contact> Footwork::Walk(Vec3 level) {
  const Vec3 start = position_;
  const auto first = static_cast<ptrdiff_t>(blockers_.size());
  if (Stride(level) && step_height_ > 0) {
    const Vec3 stopped = position_;
    const size_t before = blockers_.size();
    position_ = start;
    const std::optional<Contact> ground = StepUp(level);
    const Fixed gain = Dot(position_ - stopped, Normalize(level));
    if (ground && gain > kRounding) {
      blockers_.erase(blockers_.begin() + first, blockers_.begin() + static_cast<ptrdiff_t>(before));
      return ground;
    }
    blockers_.resize(before);
    position_ = stopped;
  }
  const Fixed risen = std::max(vertical_.HeightOf(position_ - start), Fixed());
  return Settle(risen + DropAfter(level), /*or_wedged=*/true);
}

bool Footwork::Stride(Vec3 level) {
  bool met_wall = false;
  std::optional<Unit3> floor;
  Corner corner;
  for (size_t i = 0; i < kMaxDeflections; ++i) {
    // It keeps its level speed on a slope.
    Vec3 step = level + vertical_.Up(floor ? std::max(vertical_.RiseOf(*floor, level), Fixed()) : Fixed());
    const std::optional<Contact> contact = Advance(step);
    if (!contact) break;
    blockers_.push_back(*contact);
    level = vertical_.Level(step);
    if (vertical_.IsFloor(contact->normal)) {
      floor = contact->normal;
    } else {
      level = corner.Deflect(level, vertical_.Upright(contact->normal));
      met_wall = true;
    }
  }
  return met_wall;
}

std::optional<Contact> Footwork::StepUp(Vec3 level) {
  const Vec3 start = position_;
  const Vec3 start_feet = feet();
  Vec3 lift = vertical_.Up(step_height_);
  Advance(lift);
  Stride(level);
  const std::optional<Contact> ground =
      Settle(vertical_.HeightOf(position_ - start) + DropAfter(level), /*or_wedged=*/false);
  // A round foot could otherwise get onto an edge that is higher by its radius.
  const bool low_enough = ground && vertical_.HeightOf(ground->point - start_feet) <= step_height_ + kSkin;
  return low_enough ? ground : std::nullopt;
}

std::optional<Contact> Footwork::Settle(Fixed reach, bool or_wedged) {
  std::optional<Contact> ground = around_.Sweep(position_, vertical_.Up(-reach));
  if (!ground) return std::nullopt;
  const Vec3 drop = ground->travel;
  if (!Supports(*ground)) ground = or_wedged ? WedgeBelow(*ground) : std::nullopt;
  if (!ground) return std::nullopt;
  // Rounding must not move a character that stands still.
  if (vertical_.HeightOf(drop) < -kRounding) position_ += drop;
  return ground;
}

std::optional<Contact> Footwork::WedgeBelow(const Contact& slope) {
  const Vec3 start = position_;
  const Vec3 rest = start + slope.travel;
  const std::optional<Contact> next = around_.Sweep(rest, Clipped(vertical_.Up(-4 * kSkin), slope.normal));
  if (!next || vertical_.IsFloor(next->normal) || vertical_.IsGully(slope.normal, next->normal)) return next;
  // In a pit of any other shape, a trial shows that it cannot slide on.
  position_ = rest;
  Slide(vertical_.Up(-16 * kSkin), {});
  const bool is_held = WithinDistance(position_, rest, kSkin);
  position_ = start;
  return is_held ? std::optional(slope) : std::nullopt;
}

bool Footwork::Supports(const Contact& contact) const {
  if (vertical_.IsFloor(contact.normal)) return true;
  return vertical_.FacesUp(contact.normal) &&
         vertical_.HeightOf(contact.point - (feet() + contact.travel)) <= step_height_ + kSkin &&
         around_.IsAtLedge(contact);
}

Fixed Footwork::DropAfter(Vec3 level) const { return step_height_ + 2 * Length(level) + 2 * kSkin; }

std::optional<Contact> Footwork::Recover(bool rising) {
  // A body is pushed out of the character by its solver, unless the character stands on it.
  const auto must_leave = [&](const Contact& overlap, bool one_way) {
    if (one_way) return !rising;
    return IsFixture(overlap) || (vertical_.IsFloor(overlap.normal) && overlap.depth <= step_height_ + kSkin);
  };
  for (int i = 0;; ++i) {
    const std::optional<Contact> overlap = around_.Deepest(position_, must_leave);
    if (!overlap) return std::nullopt;
    const Vec3 before = position_;
    if (i < kMaxRecoveries) {
      // Straight up from a floor, so that it does not creep downhill.
      const bool is_floor = vertical_.IsFloor(overlap->normal);
      Slide(is_floor ? vertical_.Up(overlap->depth / vertical_.HeightOf(overlap->normal * 1))
                     : overlap->normal * overlap->depth,
            kLooseThings);
    }
    if (position_ == before) return IsFixture(*overlap) && IsDeep(*overlap) ? overlap : std::nullopt;
  }
}

void Footwork::MakeRoom(Entity self) {
  const std::optional<Contact> overlap = around_.Deepest(position_, [](const Contact& contact, bool) {
    return contact.kind == SolidKind::kCharacter && IsDeep(contact);
  });
  if (!overlap) return;
  Vec3 away = vertical_.Level(overlap->normal * 1);
  if (Length(away) < 0.1_fx) {
    // It is on the other's head, or under it, or in the very same place.
    if (overlap->depth <= step_height_ + kSkin) return;
    away = {self < overlap->proxy->entity ? -1 : 1, 0, 0};
  }
  Slide(WithLength(away, std::min(overlap->depth, (around_.extent().max.x - around_.extent().min.x) / 4)),
        kLooseThings);
}

bool Footwork::DigOut(int dimensions) {
  const Vec3 size = around_.extent().max - around_.extent().min;
  const Fixed stride = std::max({size.x, size.y, dimensions == 2 ? Fixed() : size.z}) / 4;
  const Vec3 up = vertical_.exists() ? vertical_.Up(1) : dimensions == 2 ? Vec3{0, 1, 0} : Vec3{0, 0, 1};
  const Vec3 across = dimensions == 2 ? -up : Vec3{0, 1, 0};
  const auto buries = [](const Contact& overlap, bool) { return IsFixture(overlap) && IsDeep(overlap); };
  const std::array ways = {up, Vec3{1, 0, 0}, Vec3{-1, 0, 0}, across, -across};
  for (int strides = 1; strides <= 8; ++strides) {
    for (const Vec3 way : ways) {
      const Vec3 step = way * (stride * strides);
      if (around_.Sweep(position_, step, {.bodies_and_characters = true, .what_buries_it = true}) ||
          around_.Deepest(position_ + step, buries))
        continue;
      position_ += step;
      return true;
    }
  }
  return false;
}

}  // namespace tactus::internal::walking
