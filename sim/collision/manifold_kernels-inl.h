// The manifolds of circles and boxes, with no branch. It is included in the namespace of each kind of lanes.

struct Rectangles {
  Narrow2 center, turn, half;
  Narrow radius;
};

inline Rectangles GatherRectangles(const RectanglePair* pairs, PlacedRectangle RectanglePair::* which) {
  const Fields pose = Gather([=](size_t lane) { return &(pairs[lane].*which).x; });
  const Fields size = Gather([=](size_t lane) { return &(pairs[lane].*which).half_width; });
  return {{pose.first, pose.second}, {pose.third, pose.fourth}, {size.first, size.second}, size.third};
}

inline void ScatterManifolds(RectanglePair* pairs, Narrow2 normal, Narrow2 point, Narrow spread,
                             Narrow first_gap, Narrow second_gap) {
  Scatter({normal.x, normal.y, point.x, point.y}, [=](size_t lane) { return &pairs[lane].manifold.normal; });
  Scatter({spread, first_gap, second_gap, Splat(0)},
          [=](size_t lane) { return &pairs[lane].manifold.spread; });
}

// A circle against a box with any radius, which may be a capsule or another circle.
template <bool kCircleFirst>
void CollideCircles(RectanglePair* all, size_t count) {
  const Narrow zero = Splat(0);
  const Narrow one = Splat(1);
  for (RectanglePair* pairs = all; pairs < all + count; pairs += kLanes) {
    const Rectangles circle =
        GatherRectangles(pairs, kCircleFirst ? &RectanglePair::first : &RectanglePair::second);
    const Rectangles box =
        GatherRectangles(pairs, kCircleFirst ? &RectanglePair::second : &RectanglePair::first);
    const Narrow2 center = IntoFrame(box.turn, circle.center - box.center);
    const Narrow2 outside = center - Narrow2{Clamp(center.x, box.half.x), Clamp(center.y, box.half.y)};
    const Narrow longest = Max(Abs(outside.x), Abs(outside.y));

    // A centre that is inside the box leaves by the nearest face.
    const Mask inside = longest < one;
    const Narrow2 depth{Abs(center.x) - box.half.x, Abs(center.y) - box.half.y};
    const Narrow2 face = Select(depth.y < depth.x, Narrow2{Select(center.x < zero, -one, one), zero},
                                Narrow2{zero, Select(center.y < zero, -one, one)});
    const Narrow2 way = Select(inside, face, outside);
    // It is brought to 20 bits first, so that a short one gives as true a unit as a long one.
    const Narrow2 scaled{Quotient(way.x, Max(longest, one)), Quotient(way.y, Max(longest, one))};
    const Narrow length = Hypot(scaled.x, scaled.y);
    const Narrow2 local{ShiftUp<kUnitBits - 20>(Quotient(scaled.x, length)),
                        ShiftUp<kUnitBits - 20>(Quotient(scaled.y, length))};

    const Narrow to_surface =
        Select(inside, Max(depth.x, depth.y), Round<kUnitBits>(Dot(outside, local))) - box.radius;
    const Narrow2 outwards = OutOfFrame(box.turn, local);
    ScatterManifolds(pairs, kCircleFirst ? -outwards : outwards,
                     circle.center - Along(outwards, kCircleFirst ? circle.radius : to_surface), zero,
                     to_surface - circle.radius, Splat(Manifold::kFarApart));
  }
}

// The face of a box that parts it best from another.
struct Faces {
  Narrow gap;
  Narrow2 normal;
  // The box's half size along the normal, and across it.
  Narrow2 half;
};

// `spread` has the sizes of the cosine and the sine of the angle between the boxes.
inline Faces BestFaces(const Rectangles& box, const Rectangles& other, Narrow2 spread) {
  const Narrow2 offset = IntoFrame(box.turn, other.center - box.center);
  const Narrow2 gap{Abs(offset.x) - box.half.x - Round<kUnitBits>(Dot(other.half, spread)),
                    Abs(offset.y) - box.half.y - Round<kUnitBits>(Dot(other.half, {spread.y, spread.x}))};
  const Mask along_x = gap.y < gap.x;
  const Narrow2 axis = Select(along_x, box.turn, Left(box.turn));
  return {Max(gap.x, gap.y), Select(Select(along_x, offset.x, offset.y) < Splat(0), -axis, axis),
          Select(along_x, box.half, Narrow2{box.half.y, box.half.x})};
}

// The separating axis gives a reference face, and the other box's incident edge is clipped to its sides.
inline void CollideBoxes(RectanglePair* all, size_t count) {
  const Narrow zero = Splat(0);
  for (RectanglePair* pairs = all; pairs < all + count; pairs += kLanes) {
    const Rectangles a = GatherRectangles(pairs, &RectanglePair::first);
    const Rectangles b = GatherRectangles(pairs, &RectanglePair::second);
    const Narrow2 between = IntoFrame(a.turn, b.turn);
    const Narrow2 spread{Abs(between.x), Abs(between.y)};
    const Faces of_a = BestFaces(a, b, spread);
    const Faces of_b = BestFaces(b, a, spread);
    const Mask a_refers = of_b.gap + Splat(LowBits(kFacePreference)) < of_a.gap;
    const Narrow2 normal = Select(a_refers, of_a.normal, of_b.normal);
    const Narrow2 face = Select(a_refers, of_a.half, of_b.half);
    const Narrow2 origin = Select(a_refers, a.center, b.center);

    // From here on x is along the reference normal, and y along its face.
    const Narrow2 center = IntoFrame(normal, Select(a_refers, b.center, a.center) - origin);
    const Narrow2 turn = IntoFrame(normal, Select(a_refers, b.turn, a.turn));
    const Narrow2 half = Select(a_refers, b.half, a.half);
    const Mask across_x = Abs(turn.y) < Abs(turn.x);
    const Narrow2 axis = Select(across_x, turn, Left(turn));
    const Narrow2 inwards = Select(axis.x < zero, -axis, axis);
    const Narrow2 edge = Left(inwards);
    const Narrow2 middle = center - Along(inwards, Select(across_x, half.x, half.y));
    const Narrow2 reach = Along(edge, Select(across_x, half.y, half.x));
    const Narrow low = Max(middle.y - reach.y, -face.y);
    const Narrow high = Min(middle.y + reach.y, face.y);

    // Measuring from the deeper corner keeps the slope's rounding small where it matters.
    const Narrow2 corner = Select(reach.x < zero, middle + reach, middle - reach);
    const Narrow run = Max(edge.y, Splat(1));
    const Narrow slope = Quotient(Clamp(edge.x, run), run);
    const Narrow low_gap = corner.x - face.x + Round<20>(slope * (low - corner.y));
    const Narrow high_gap = corner.x - face.x + Round<20>(slope * (high - corner.y));

    const Narrow2 point{Select(a_refers, face.x, face.x + Min(low_gap, high_gap)),
                        Select(a_refers, low, high)};
    const Mask misses = high < low;
    const Narrow far = Splat(Manifold::kFarApart);
    ScatterManifolds(pairs, Select(a_refers, normal, -normal), origin + OutOfFrame(normal, point), high - low,
                     Select(misses, far, Select(a_refers, low_gap, high_gap)),
                     Select(misses, far, Select(a_refers, high_gap, low_gap)));
  }
}

inline const ManifoldKernels* AllManifoldKernels() {
  static constexpr ManifoldKernels kKernels{CollideBoxes, CollideCircles<true>, CollideCircles<false>};
  return &kKernels;
}
