#include <string>

#include "sim/math/text.h"
#include "sim/math/wide.h"

namespace tactus {
namespace {

using internal::DivideRounded;
using internal::Low;
using internal::Uint128;

// Prints raw * worth / units, where `units` raw steps are worth `worth`. The search ends by nine
// decimals, which are finer than the last place of every type.
std::string ShortestDecimal(int64_t raw, uint64_t units, uint64_t worth = 1) {
  const Uint128 size = internal::Magnitude(raw);
  uint64_t scale = 1;
  Uint128 digits = DivideRounded(size * worth, units);
  while (DivideRounded(digits * units, worth * scale) != size) {
    scale *= 10;
    digits = DivideRounded(size * (worth * scale), units);
  }
  const uint64_t whole = Low(digits / scale);
  std::string text = (raw < 0 ? "-" : "") + std::to_string(whole);
  // Adding `scale` keeps the fraction's leading zeros, behind a 1 that the point replaces.
  if (scale > 1) text += "." + std::to_string(Low(digits) - whole * scale + scale).substr(1);
  return text;
}

}  // namespace

std::string ToString(Fixed value) { return ShortestDecimal(value.raw(), Fixed::kRawOne); }
std::string ToString(Angle angle) { return ShortestDecimal(angle.raw(), Angle::kUnitsPerTurn, 360); }
std::string ToString(TimeSpan span) { return ShortestDecimal(span.raw(), TimeSpan::kUnitsPerSecond) + "s"; }
std::string ToString(Vec2 v) { return "[" + ToString(v.x) + ", " + ToString(v.y) + "]"; }
std::string ToString(Vec3 v) {
  return "[" + ToString(v.x) + ", " + ToString(v.y) + ", " + ToString(v.z) + "]";
}

}  // namespace tactus
