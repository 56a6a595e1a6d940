// The passes of solver_kernels.h. It is included in the namespace of each kind of lanes.

using internal::ContactGroup;
using internal::Freedoms;
using internal::kArmBits;
using internal::kInertiaBits;
using internal::kSpeedBits;
using internal::kTravelBits;
using internal::SolverStep;

// The sum of two such impulses is in range, and so is the speed that they give.
inline constexpr int32_t kMaxImpulse = 1 << 29;

// kLanes of a group's contacts.
struct Slice {
  ContactGroup& group;
  size_t first;
};

inline Narrow Get(Slice slice, const ContactGroup::Lanes& lanes) { return Load(&lanes[slice.first]); }
inline void Set(Slice slice, ContactGroup::Lanes& lanes, Narrow value) { Store(value, &lanes[slice.first]); }

// A value for each row.
struct Rows {
  Narrow first, second, tangent;
};

// Of the two bodies of each contact.
struct Motions {
  Fields own, other;
};

TACTUS_ALWAYS_INLINE inline Motions GatherMotions(Slice slice, const Freedoms* values) {
  const uint32_t* const slots = &slice.group.slots[slice.first];
  const uint32_t* const others = &slice.group.other_slots[slice.first];
  return {Gather([=](size_t lane) { return values + slots[lane]; }),
          Gather([=](size_t lane) { return values + others[lane]; })};
}

inline Narrow RowSpeed(Slice slice, size_t row, Wide linear, const Motions& motions) {
  return Round<kArmBits>(linear + motions.other.third * Get(slice, slice.group.other_arms[row]) -
                         motions.own.third * Get(slice, slice.group.arms[row]));
}

// How fast, or how far, the other body moves away along each row.
TACTUS_ALWAYS_INLINE inline Rows Measure(Slice slice, const Motions& motions) {
  const Narrow2 normal{Get(slice, slice.group.normal_x), Get(slice, slice.group.normal_y)};
  const Narrow2 apart{motions.other.first - motions.own.first, motions.other.second - motions.own.second};
  const Wide along = Dot(apart, normal);
  return {RowSpeed(slice, 0, along, motions), RowSpeed(slice, 1, along, motions),
          RowSpeed(slice, 2, apart.y * normal.x - apart.x * normal.y, motions)};
}

inline Narrow Torque(Slice slice, const std::array<ContactGroup::Lanes, 3>& arms, const Rows& impulses) {
  return Round<kArmBits>(Get(slice, arms[0]) * impulses.first + Get(slice, arms[1]) * impulses.second +
                         Get(slice, arms[2]) * impulses.tangent);
}

// Adds the impulses to the velocities, and stores them.
TACTUS_ALWAYS_INLINE inline void Apply(Slice slice, const Rows& impulses, const Motions& before,
                                       Freedoms* velocities) {
  const ContactGroup& group = slice.group;
  const Narrow2 normal{Get(slice, group.normal_x), Get(slice, group.normal_y)};
  const Narrow push = impulses.first + impulses.second;
  const Narrow2 whole{Round<kArmBits>(normal.x * push - normal.y * impulses.tangent),
                      Round<kArmBits>(normal.y * push + normal.x * impulses.tangent)};
  const Narrow share = Get(slice, group.share);
  const Narrow2 own{Scaled(whole.x, share), Scaled(whole.y, share)};
  const Narrow own_turn = Scaled(Torque(slice, group.arms, impulses), share);
  const Narrow other_turn = Scaled(Torque(slice, group.other_arms, impulses), Splat(kUnitOne) - share);
  const uint32_t* const slots = &group.slots[slice.first];
  const uint32_t* const others = &group.other_slots[slice.first];
  const Narrow zero = Splat(0);
  Scatter({before.own.first - own.x, before.own.second - own.y, before.own.third - own_turn, zero},
          [=](size_t lane) { return velocities + slots[lane]; });
  Scatter({before.other.first + whole.x - own.x, before.other.second + whole.y - own.y,
           before.other.third + other_turn, zero},
          [=](size_t lane) { return velocities + others[lane]; });
}

// A gap may close within the substep, and an overlap is pushed out by a spring.
inline Narrow BiasOf(Narrow gap, const SolverStep& step) {
  constexpr int kExtraBits = kTravelBits - kSpeedBits;
  const Narrow widest = Splat((1 << 30) / step.substep_rate);
  const Narrow closing = Round<kExtraBits + 8>(Min(gap, widest) * Splat(step.substep_rate << 8));
  const Narrow push =
      Round<Fixed::kFractionBits + kExtraBits>(Max(gap, Splat(-(4 << kTravelBits))) * Splat(step.bias_rate));
  return Select(Splat(0) < gap, closing, Max(push, Splat(-(internal::kMaxPushSpeed << kSpeedBits))));
}

// `frame` is a body's, and `point` the first of the manifold.
TACTUS_ALWAYS_INLINE inline Rows ArmsOf(const Fields& frame, Narrow2 normal, Narrow2 point, Narrow spread) {
  constexpr int kShift = Fixed::kFractionBits + internal::kInverseRadiusBits - kArmBits;
  const Narrow2 arm = IntoFrame(normal, point - Narrow2{frame.first, frame.second});
  // It binds only if a small body is deep inside another.
  const Narrow limit = Splat(28 << kArmBits);
  return {Clamp(Round<kShift>(-arm.y * frame.third), limit),
          Clamp(Round<kShift>((-arm.y - spread) * frame.third), limit),
          Clamp(Round<kShift>(arm.x * frame.third), limit)};
}

inline void SetRows(Slice slice, std::array<ContactGroup::Lanes, 3>& lanes, const Rows& rows) {
  Set(slice, lanes[0], rows.first);
  Set(slice, lanes[1], rows.second);
  Set(slice, lanes[2], rows.tangent);
}

TACTUS_ALWAYS_INLINE inline void PrepareMasses(Slice slice, const Rows& own, const Rows& other, Narrow share,
                                               Mask has_second) {
  constexpr int kShift = 2 * kArmBits - kInertiaBits;
  const Narrow rest = Splat(kUnitOne) - share;
  const Narrow2 first{own.first, other.first}, second{own.second, other.second},
      tangent{own.tangent, other.tangent};
  const Narrow2 first_turns{Scaled(first.x, share), Scaled(first.y, rest)};
  const Narrow2 second_turns{Scaled(second.x, share), Scaled(second.y, rest)};
  const Narrow2 tangent_turns{Scaled(tangent.x, share), Scaled(tangent.y, rest)};
  const Narrow one = Splat(1 << kInertiaBits);
  const Rows masses{
      Quotient(one, one + Round<kShift>(Dot(first, first_turns))),
      Select(has_second, Quotient(one, one + Round<kShift>(Dot(second, second_turns))), Splat(0)),
      Quotient(one, one + Round<kShift>(Dot(tangent, tangent_turns)))};
  SetRows(slice, slice.group.masses, masses);
  SetRows(slice, slice.group.couplings,
          {Round<kInertiaBits>(masses.second * (one + Round<kShift>(Dot(second, first_turns)))),
           Round<kInertiaBits>(masses.tangent * Round<kShift>(Dot(tangent, first_turns))),
           Round<kInertiaBits>(masses.tangent * Round<kShift>(Dot(tangent, second_turns)))});
}

inline void PrepareSlice(Slice slice, const SolverStep& step) {
  ContactGroup& group = slice.group;
  internal::SolverContact* const* const contacts = &group.contacts[slice.first];
  const Fields place = Gather([=](size_t lane) { return &contacts[lane]->manifold.normal; });
  const Fields gaps = Gather([=](size_t lane) { return &contacts[lane]->manifold.spread; });
  const Fields warm = Gather([=](size_t lane) { return &contacts[lane]->first_impulse; });
  const Fields pair = Gather([=](size_t lane) { return &contacts[lane]->share; });
  const Narrow2 normal{place.first, place.second};
  const Motions frames = GatherMotions(slice, step.frames);
  const Rows own = ArmsOf(frames.own, normal, {place.third, place.fourth}, gaps.first);
  const Rows other = ArmsOf(frames.other, normal, {place.third, place.fourth}, gaps.first);
  Set(slice, group.normal_x, Scaled(normal.x, Splat(1 << kArmBits)));
  Set(slice, group.normal_y, Scaled(normal.y, Splat(1 << kArmBits)));
  SetRows(slice, group.arms, own);
  SetRows(slice, group.other_arms, other);
  SetRows(slice, group.impulses, {warm.first, warm.second, warm.third});
  Set(slice, group.share, pair.first);
  Set(slice, group.friction, pair.second);
  const Narrow one = Splat(Fixed::kRawOne);
  Set(slice, group.max_load, ShiftUp<9>(Quotient(one, Max(pair.second, one))));
  const Mask has_second = gaps.third < Splat(Manifold::kFarApart);
  PrepareMasses(slice, own, other, pair.first, has_second);
  // One point is as stiff as two together, so a ball sinks no deeper than a box.
  Set(slice, group.scale,
      Select(has_second, Splat(step.scale), Splat(kUnitOne - (kUnitOne - step.scale) / 2)));

  const Rows speeds = Measure(slice, GatherMotions(slice, step.velocities));
  for (size_t point = 0; point < 2; ++point) {
    const Narrow gap = ShiftUp<kTravelBits - Fixed::kFractionBits>(
        Clamp(point == 0 ? gaps.second : gaps.third, Splat(512 << Fixed::kFractionBits)));
    Set(slice, group.gaps[point], gap);
    Set(slice, group.biases[point], BiasOf(gap, step));
    Set(slice, group.peaks[point], Splat(0));
    Set(slice, group.closing_speeds[point], -(point == 0 ? speeds.first : speeds.second));
  }
}

inline void WarmStartSlice(Slice slice, const SolverStep& step) {
  const auto& impulses = slice.group.impulses;
  Apply(slice, {Get(slice, impulses[0]), Get(slice, impulses[1]), Get(slice, impulses[2])},
        GatherMotions(slice, step.velocities), step.velocities);
}

// Gives a normal row the impulse that it has less `excess`, softened if it is pushing, and returns the
// change.
template <bool kSoft>
TACTUS_ALWAYS_INLINE inline Narrow SettleNormal(Slice slice, size_t point, Wide excess, Narrow bias) {
  ContactGroup& group = slice.group;
  const Narrow old = Get(slice, group.impulses[point]);
  Narrow impulse = Min(Max(old - Round<kInertiaBits>(excess), Splat(0)), Splat(kMaxImpulse));
  if constexpr (kSoft) {
    impulse = Select(Splat(0) < bias, impulse, Scaled(impulse, Get(slice, group.scale)));
    Set(slice, group.peaks[point], Max(Get(slice, group.peaks[point]), impulse));
  }
  Set(slice, group.impulses[point], impulse);
  return impulse - old;
}

// One sweep of Gauss-Seidel over the three rows.
template <bool kSoft>
TACTUS_ALWAYS_INLINE inline void SolveRows(Slice slice, Narrow first_bias, Narrow second_bias,
                                           const SolverStep& step) {
  ContactGroup& group = slice.group;
  const Motions velocities = GatherMotions(slice, step.velocities);
  const Rows speeds = Measure(slice, velocities);
  const Narrow first =
      SettleNormal<kSoft>(slice, 0, Get(slice, group.masses[0]) * (speeds.first + first_bias), first_bias);
  const Narrow second = SettleNormal<kSoft>(
      slice, 1,
      Get(slice, group.masses[1]) * (speeds.second + second_bias) + Get(slice, group.couplings[0]) * first,
      second_bias);

  const Narrow load =
      Min(Get(slice, group.impulses[0]) + Get(slice, group.impulses[1]), Get(slice, group.max_load));
  const Narrow old = Get(slice, group.impulses[2]);
  const Wide slip = Get(slice, group.masses[2]) * speeds.tangent + Get(slice, group.couplings[1]) * first +
                    Get(slice, group.couplings[2]) * second;
  const Narrow friction =
      Clamp(old - Round<kInertiaBits>(slip), Round<Fixed::kFractionBits>(Get(slice, group.friction) * load));
  Set(slice, group.impulses[2], friction);
  Apply(slice, {first, second, friction - old}, velocities, step.velocities);
}

template <bool kSoft>
inline void SolveSlice(Slice slice, const SolverStep& step) {
  SolveRows<kSoft>(slice, Get(slice, slice.group.biases[0]), Get(slice, slice.group.biases[1]), step);
}

inline void RelaxSlice(Slice slice, const SolverStep& step) {
  ContactGroup& group = slice.group;
  const Rows moved = Measure(slice, GatherMotions(slice, step.travels));
  const Narrow first = BiasOf(Get(slice, group.gaps[0]) + moved.first, step);
  const Narrow second = BiasOf(Get(slice, group.gaps[1]) + moved.second, step);
  Set(slice, group.biases[0], first);
  Set(slice, group.biases[1], second);
  SolveRows<false>(slice, Max(first, Splat(0)), Max(second, Splat(0)), step);
}

inline void FinishSlice(Slice slice, const SolverStep& step) {
  ContactGroup& group = slice.group;
  internal::SolverContact* const* const contacts = &group.contacts[slice.first];
  const Narrow zero = Splat(0);
  Narrow closing[2];
  for (size_t point = 0; point < 2; ++point)
    closing[point] = Select(zero < Get(slice, group.peaks[point]),
                            Max(Get(slice, group.closing_speeds[point]), zero), Splat(-1));
  // The bounce comes later, so that it is not part of the next tick's warm start.
  Scatter({Get(slice, group.impulses[0]), Get(slice, group.impulses[1]), Get(slice, group.impulses[2]),
           Max(closing[0], closing[1])},
          [=](size_t lane) { return &contacts[lane]->first_impulse; });
  bool any = false;
  for (size_t lane = 0; group.may_bounce && lane < kLanes; ++lane)
    any = any || (contacts[lane]->restitution > 0 && contacts[lane]->closing_speed > step.hit_speed);
  group.bounces = any || (slice.first > 0 && group.bounces);
  if (!group.may_bounce) return;

  const Narrow restitution = Gather([=](size_t lane) { return &contacts[lane]->share; }).third;
  const Narrow threshold = Splat(step.hit_speed);
  for (size_t point = 0; point < 2; ++point) {
    const Narrow rebound = Round<Fixed::kFractionBits>(Min(closing[point], Splat(kMaxImpulse)) * restitution);
    Set(slice, group.biases[point],
        Select(threshold < closing[point], -rebound, Max(Get(slice, group.biases[point]), zero)));
  }
  // The others are left alone, or they would depend on which contacts share their group.
  const Mask bounces = Both(zero < restitution, threshold < Max(closing[0], closing[1]));
  for (size_t row = 0; row < 3; ++row) {
    Set(slice, group.masses[row], Select(bounces, Get(slice, group.masses[row]), zero));
    Set(slice, group.couplings[row], Select(bounces, Get(slice, group.couplings[row]), zero));
  }
}

template <void (*kOnSlice)(Slice, const SolverStep&), bool kOnlyBouncing = false>
TACTUS_FLATTEN void ForEachSlice(std::span<ContactGroup> groups, const SolverStep& shared) {
  const SolverStep step = shared;  // A copy, which no store can alias.
  for (ContactGroup& group : groups) {
    if (kOnlyBouncing && !group.bounces) continue;
    for (size_t first = 0; first < group.count; first += kLanes) kOnSlice({group, first}, step);
  }
}

inline int32_t* Flat(std::vector<Freedoms>& values) { return reinterpret_cast<int32_t*>(values.data()); }

inline void Accelerate(internal::SolverBodies& bodies) {
  int32_t* const velocities = Flat(bodies.velocities);
  int32_t* const free = Flat(bodies.free_velocities);
  const int32_t* const accelerations = Flat(bodies.accelerations);
  const int32_t* const retentions = Flat(bodies.retentions);
  const Narrow limit = Splat(static_cast<int32_t>(builtin::kMaxBodySpeed.FloorToInt()) << kSpeedBits);
  for (size_t i = 0, end = 4 * bodies.size(); i < end; i += kLanes) {
    const Narrow velocity = Load(velocities + i);
    const Narrow next = Clamp(Scaled(velocity + Load(accelerations + i), Load(retentions + i)), limit);
    Store(next + velocity - Load(free + i), velocities + i);
    Store(next, free + i);
  }
}

inline void Advance(internal::SolverBodies& bodies, int32_t substep_fraction) {
  const int32_t* const velocities = Flat(bodies.velocities);
  int32_t* const travels = Flat(bodies.travels);
  for (size_t i = 0, end = 4 * bodies.size(); i < end; i += kLanes) {
    const Narrow step =
        Round<kUnitBits + kSpeedBits - kTravelBits>(Load(velocities + i) * Splat(substep_fraction));
    Store(Load(travels + i) + step, travels + i);
  }
}

inline const internal::SolverKernels* AllSolverKernels() {
  static constexpr internal::SolverKernels kKernels{ForEachSlice<PrepareSlice>,
                                                    ForEachSlice<WarmStartSlice>,
                                                    ForEachSlice<SolveSlice<true>>,
                                                    ForEachSlice<RelaxSlice>,
                                                    ForEachSlice<FinishSlice>,
                                                    ForEachSlice<SolveSlice<false>, true>,
                                                    Accelerate,
                                                    Advance};
  return &kKernels;
}
