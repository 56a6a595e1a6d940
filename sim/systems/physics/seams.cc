#include "sim/systems/physics/seams.h"

#include <algorithm>

namespace tactus::internal {
namespace {

using collision::Manifold;

// Comparing all pairs of more would cost too much, and only a body that is stuck in the level has more.
constexpr size_t kMaxContactsAtSeams = 64;

// How far a point of the other shape of `contact` stands out from the surface that `floor` has found.
Fixed HeightAbove(const Manifold& floor, const Manifold& contact, bool second) {
  const Vec2 first{
      collision::NearestWithLowBits(contact.x, Fixed::FromRaw(floor.x)) - Fixed::FromRaw(floor.x),
      collision::NearestWithLowBits(contact.y, Fixed::FromRaw(floor.y)) - Fixed::FromRaw(floor.y)};
  // The first point is level with the deeper of the two.
  const Vec2 across{Fixed::FromRaw(std::min(contact.first_gap, contact.second_gap)),
                    Fixed::FromRaw(second ? contact.spread : 0)};
  return Fixed::FromRaw(std::min(floor.first_gap, floor.second_gap)) -
         floor.normal.Measure(first + contact.normal.Turn(across));
}

bool IsHiddenBy(const Manifold& floor, const Manifold& contact) {
  if (!contact.has_two_points()) return HeightAbove(floor, contact, false) <= 0.001_fx;
  // Two faces that lean the same way both bear weight, as two posts under a plank do.
  constexpr Fixed kLowestStep = 0.005_fx;
  return floor.normal.Cosine(contact.normal) < collision::kUnitOne / 8 &&
         std::max(HeightAbove(floor, contact, false), HeightAbove(floor, contact, true)) <= kLowestStep;
}

}  // namespace

size_t RemoveSeams(std::span<SolverContact> contacts) {
  if (contacts.size() > kMaxContactsAtSeams) return contacts.size();
  uint64_t firm = 0;
  for (size_t i = 0; i < contacts.size(); ++i)
    firm |= uint64_t{contacts[i].other_mobility != Mobility::kAwake} << i;
  const auto depth = [](const Manifold& manifold) {
    return std::min(manifold.first_gap, manifold.second_gap);
  };
  uint64_t hidden = 0;
  for (size_t i = 0; i < contacts.size(); ++i) {
    const Manifold& contact = contacts[i].manifold;
    for (size_t j = 0; j < contacts.size() && (firm & ~hidden) >> i & 1; ++j) {
      const Manifold& floor = contacts[j].manifold;
      if (j == i || ((firm & ~hidden) >> j & 1) == 0 || !IsHiddenBy(floor, contact)) continue;
      // Of two that hide each other, the nearer is the real one.
      if (depth(floor) <= depth(contact) || !IsHiddenBy(contact, floor)) hidden |= uint64_t{1} << i;
    }
  }
  size_t count = 0;
  for (size_t i = 0; i < contacts.size(); ++i) {
    if ((hidden >> i & 1) == 0) contacts[count++] = contacts[i];
  }
  return count;
}

}  // namespace tactus::internal
