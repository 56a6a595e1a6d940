// Makes GoogleTest print the types of sim/math as text. Include it in every test that compares them.
#pragma once

#include <ostream>

#include "sim/math/text.h"

namespace tactus {

inline void PrintTo(Fixed value, std::ostream* out) { *out << ToString(value); }
inline void PrintTo(Angle angle, std::ostream* out) { *out << ToString(angle) << "deg"; }
inline void PrintTo(TimeSpan span, std::ostream* out) { *out << ToString(span); }
inline void PrintTo(Vec2 v, std::ostream* out) { *out << ToString(v); }
inline void PrintTo(Vec3 v, std::ostream* out) { *out << ToString(v); }
inline void PrintTo(const Box& box, std::ostream* out) {
  *out << ToString(box.min) << " to " << ToString(box.max);
}

}  // namespace tactus
