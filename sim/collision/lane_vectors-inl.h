// Vectors in the plane, for kernels. It is included in the namespace of each kind of lanes.

struct Narrow2 {
  Narrow x, y;
};

inline Narrow2 operator+(Narrow2 a, Narrow2 b) { return {a.x + b.x, a.y + b.y}; }
inline Narrow2 operator-(Narrow2 a, Narrow2 b) { return {a.x - b.x, a.y - b.y}; }
inline Narrow2 operator-(Narrow2 a) { return {-a.x, -a.y}; }
inline Narrow2 Select(Mask mask, Narrow2 yes, Narrow2 no) {
  return {Select(mask, yes.x, no.x), Select(mask, yes.y, no.y)};
}
// A quarter turn anticlockwise.
inline Narrow2 Left(Narrow2 a) { return {-a.y, a.x}; }
inline Wide Dot(Narrow2 a, Narrow2 b) { return a.x * b.x + a.y * b.y; }

// In these, `unit` has kUnitBits fraction bits, and the result has those of the other operand.
inline Narrow Scaled(Narrow a, Narrow unit) { return Round<kUnitBits>(a * unit); }
inline Narrow2 Along(Narrow2 unit, Narrow length) { return {Scaled(length, unit.x), Scaled(length, unit.y)}; }
// `v` in the frame whose x axis is `unit`, and back.
inline Narrow2 IntoFrame(Narrow2 unit, Narrow2 v) {
  return {Round<kUnitBits>(Dot(v, unit)), Round<kUnitBits>(v.y * unit.x - v.x * unit.y)};
}
inline Narrow2 OutOfFrame(Narrow2 unit, Narrow2 v) {
  return {Round<kUnitBits>(v.x * unit.x - v.y * unit.y), Round<kUnitBits>(v.x * unit.y + v.y * unit.x)};
}

inline Narrow Clamp(Narrow a, Narrow limit) { return Min(Max(a, -limit), limit); }
