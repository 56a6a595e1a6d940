// The integer arithmetic that kernels are written in, one lane at a time. This defines every result, and
// simd_lanes-inl.h gives the same bits for many lanes at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "sim/math/root.h"
#include "sim/math/wide.h"

namespace tactus::collision {

// No instruction set has more lanes. Arrays that kernels read are padded to a multiple of it.
inline constexpr size_t kMaxLanes = 16;

namespace plain {

inline constexpr size_t kLanes = 1;

// 32 bits, and the 64 of a product. Sums of both wrap.
struct Narrow {
  int32_t value;
};
struct Wide {
  int64_t value;
};
using Mask = bool;
// The four 32-bit fields of a struct.
struct Fields {
  Narrow first, second, third, fourth;
};

inline Narrow Splat(int32_t value) { return {value}; }
inline Narrow Load(const int32_t* from) { return {*from}; }
inline void Store(Narrow a, int32_t* to) { *to = a.value; }

// at(lane) points to 16 bytes of four fields.
template <class At>
Fields Gather(At at) {
  Fields fields;
  std::memcpy(&fields, at(0), sizeof fields);
  return fields;
}
// Lanes that point to one place must hold the same values.
template <class At>
void Scatter(const Fields& fields, At at) {
  std::memcpy(static_cast<void*>(at(0)), &fields, sizeof fields);
}

inline Narrow operator+(Narrow a, Narrow b) { return {static_cast<int32_t>(int64_t{a.value} + b.value)}; }
inline Narrow operator-(Narrow a, Narrow b) { return {static_cast<int32_t>(int64_t{a.value} - b.value)}; }
inline Narrow operator-(Narrow a) { return Splat(0) - a; }
inline Wide operator*(Narrow a, Narrow b) { return {int64_t{a.value} * b.value}; }
inline Wide operator+(Wide a, Wide b) { return {WrappingAdd(a.value, b.value)}; }
inline Wide operator-(Wide a, Wide b) { return {WrappingSub(a.value, b.value)}; }

inline Mask operator<(Narrow a, Narrow b) { return a.value < b.value; }
inline Mask Both(Mask a, Mask b) { return a && b; }
inline Narrow Select(Mask mask, Narrow yes, Narrow no) { return mask ? yes : no; }
inline Narrow Min(Narrow a, Narrow b) { return a < b ? a : b; }
inline Narrow Max(Narrow a, Narrow b) { return a < b ? b : a; }
inline Narrow Abs(Narrow a) { return a.value < 0 ? -a : a; }

template <int kBits>
Narrow ShiftUp(Narrow a) {
  return {a.value << kBits};
}
// The low 32 bits of a / 2^kBits, to nearest with ties up. kBits is 1 to 32.
template <int kBits>
Narrow Round(Wide a) {
  return {static_cast<int32_t>(WrappingAdd(a.value, int64_t{1} << (kBits - 1)) >> kBits)};
}
// a / b with 20 fraction bits, rounded down, for b > 0 and |a| <= b.
inline Narrow Quotient(Narrow a, Narrow b) {
  const int64_t dividend = int64_t{a.value} << 20;
  return {static_cast<int32_t>(dividend / b.value - (dividend % b.value < 0 ? 1 : 0))};
}
// The length of a vector whose axes are at most 2^20, rounded down.
inline Narrow Hypot(Narrow x, Narrow y) {
  return {static_cast<int32_t>(IntegerSqrt(static_cast<uint64_t>((x * x + y * y).value)))};
}

}  // namespace plain
}  // namespace tactus::collision
