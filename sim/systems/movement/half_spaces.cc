#include "sim/systems/movement/half_spaces.h"

#include <span>

namespace tactus::internal {
namespace {

// Planes at right angles to each other, on all of which a solution must lie.
struct Pins {
  std::array<HalfSpace, 3> planes;
  size_t count = 0;
};

// The same limit within the pins' planes, as one at right angles to them. Empty if it is parallel to them.
std::optional<HalfSpace> WithinPins(HalfSpace half, const Pins& pins) {
  if (pins.count == 0) return half;
  for (const HalfSpace& pin : std::span(pins.planes).first(pins.count)) {
    const Fixed cosine = pin.normal.Measure(half.normal.axes);
    half.normal.axes -= pin.normal * cosine;
    half.least -= Fixed::FromRaw(MulShift(pin.least.raw(), cosine.raw(), FineUnit::kBits));
  }
  const Fixed sine = Length(half.normal.axes);
  if (pins.count == pins.planes.size() || sine < FineUnit::kOne / 8192) return std::nullopt;
  return HalfSpace{FineUnit::Along(half.normal.axes),
                   Fixed::FromRaw(MulDiv(half.least.raw(), FineUnit::kOne.raw(), sine.raw()))};
}

// Seidel's method: if the best vector for the earlier half-spaces is outside the next, the new best is on
// that one's plane, which leaves a problem of one dimension fewer. `target` is on the pins' planes.
std::optional<Vec3> NearestWithin(std::span<const HalfSpace> halves, Vec3 target, const Pins& pins,
                                  Fixed rounding) {
  Vec3 best = target;
  for (size_t i = 0; i < halves.size(); ++i) {
    if (halves[i].normal.Measure(best) >= halves[i].least - rounding) continue;
    const std::optional<HalfSpace> pin = WithinPins(halves[i], pins);
    // A half-space that holds zero, as all of a velocity's do, was missed only by rounding or a hair's angle.
    if (!pin && halves[i].least == 0 && pins.planes[0].least == 0) continue;
    if (!pin) return std::nullopt;
    Pins more = pins;
    more.planes[more.count++] = *pin;
    const Vec3 on_plane = target + pin->normal * (pin->least - pin->normal.Measure(target));
    const std::optional<Vec3> found = NearestWithin(halves.first(i), on_plane, more, rounding);
    if (!found) return std::nullopt;
    best = *found;
  }
  return best;
}

}  // namespace

std::optional<Vec3> HalfSpaces::Nearest(Vec3 target) const {
  const Fixed size = Abs(target.x) + Abs(target.y) + Abs(target.z);
  const Fixed rounding = Fixed::FromRaw(3 + (size.raw() >> (FineUnit::kBits - 2)));
  return NearestWithin(std::span(halves_).first(size_), target, {}, rounding);
}

}  // namespace tactus::internal
