#include "sim/systems/physics/joint_constraint.h"

#include <algorithm>

namespace tactus::internal {
namespace {

using builtin::JointKind;
using collision::Precise;
using collision::Precise2;
using collision::Unit2;

// Those of JointImpulses. The rest would only be noise for snapshots to carry.
constexpr int kStoredBits = 20;
// These keep every product in range, however a joint is abused.
constexpr Precise kMaxJointImpulse = 100'000;
constexpr Precise kMaxJointArm = 4'096;

Precise2 Turned(Unit2 turn, Precise2 v) {
  const Precise2 x(turn);
  return x * v.x + x.Left() * v.y;
}

}  // namespace

// The two bodies' velocities, while one joint works on them.
class JointConstraint::Velocities {
 public:
  Velocities(const std::array<End, 2>& ends, SolverBodies& bodies) : ends_(ends), bodies_(bodies) {
    for (size_t i = 0; i < 2; ++i) {
      const Freedoms& velocity = bodies.velocities[ends[i].slot];
      linear_[i] = {Precise::FromBits<kSpeedBits>(velocity.x), Precise::FromBits<kSpeedBits>(velocity.y)};
      turn_[i] = Precise::FromBits<kSpeedBits>(velocity.turn);
    }
  }
  Velocities(const Velocities&) = delete;
  Velocities& operator=(const Velocities&) = delete;
  // A joint has its own warm start, so what it did must not count as the work of contacts.
  ~Velocities() {
    const auto store = [](Precise value, int32_t& velocity, int32_t& free) {
      const int32_t next = Narrowed<kSpeedBits>(value, 2'000);
      free = static_cast<int32_t>(int64_t{free} + next - velocity);
      velocity = next;
    };
    for (size_t i = 0; i < 2; ++i) {
      Freedoms& velocity = bodies_.velocities[ends_[i].slot];
      Freedoms& free = bodies_.free_velocities[ends_[i].slot];
      store(linear_[i].x, velocity.x, free.x);
      store(linear_[i].y, velocity.y, free.y);
      store(turn_[i], velocity.turn, free.turn);
    }
  }

  Precise SpeedOf(const Row& row) const {
    return Dot(row.along, linear_[1] - linear_[0]) + row.arms[1] * turn_[1] - row.arms[0] * turn_[0];
  }
  void Apply(const Row& row, Precise impulse) {
    for (size_t i = 0; i < 2 && impulse != 0; ++i) {
      if (ends_[i].share == 0) continue;
      const Precise own = (i == 0 ? -impulse : impulse) * ends_[i].share;
      linear_[i] += row.along * own;
      turn_[i] += row.arms[i] * own;
    }
  }
  // Makes `impulse` what gives the row the speed -bias, times `scale`, and within the bounds.
  void Settle(const Row& row, Precise bias, Precise scale, Precise& impulse, Precise low = -kMaxJointImpulse,
              Precise high = kMaxJointImpulse) {
    const Precise next =
        std::clamp((impulse - row.mass * Within(SpeedOf(row) + bias, 2'000)) * scale, low, high);
    Apply(row, next - impulse);
    impulse = next;
  }

 private:
  const std::array<End, 2>& ends_;
  SolverBodies& bodies_;
  std::array<Precise2, 2> linear_;
  std::array<Precise, 2> turn_;
};

JointConstraint::JointConstraint(const builtin::Joint& joint, const builtin::JointImpulses& warm_start,
                                 const std::array<End, 2>& ends, Precise2 apart, Precise mass,
                                 const Substeps& substeps)
    : kind_(joint.kind),
      ends_(ends),
      apart_(apart),
      bend_(ends[1].facing - ends[0].facing - *joint.rest_angle),
      substep_rate_(substeps.rate) {
  Precise inverse_radius;
  for (const End& end : ends)
    inverse_radius = std::max(inverse_radius, end.share > 0 ? end.inverse_radius : 0);
  if (inverse_radius > 0) radius_ = Precise(1) / inverse_radius;
  if (kind_ == JointKind::kPrismatic || kind_ == JointKind::kWheel) {
    axis_ =
        Unit2::At(ends[0].facing + joint.axis.value_or(Angle::Degrees(kind_ == JointKind::kWheel ? 90 : 0)));
  } else {
    // Rows along and across the body's arm keep their meaning as it turns, so their warm starts stay good.
    axis_end_ = ends[1].share > 0 ? 1 : 0;
    const Vec2 arm = ends[axis_end_].arm.ToFixed();
    axis_ = WithinDistance(arm, Vec2(), 0.001_fx) ? Unit2() : Unit2::Along(arm);
    if (WithinDistance(arm, Vec2(), 0.001_fx)) axis_end_ = 2;
  }

  const Precise per_degree = Precise::TwoPi() / 360 * radius_;
  const bool bends = kind_ == JointKind::kRevolute || kind_ == JointKind::kWeld;
  const auto position = [&](Fixed value) {
    return Within(value, builtin::kMaxJointLength) * (bends ? per_degree : 1);
  };
  if (kind_ == JointKind::kDistance) rest_ = position(*joint.length);
  if (joint.spring_hertz > 0)
    spring_.emplace(Within(joint.spring_hertz, 1'000), Within(std::max(joint.spring_damping, Fixed()), 100),
                    substeps.length);
  if (kind_ != JointKind::kWeld) {
    if (joint.min) min_ = position(*joint.min);
    if (joint.max) max_ = position(*joint.max);
    const bool turns = bends || kind_ == JointKind::kWheel;
    motor_speed_ = Within(Within(joint.motor_speed, 100'000) * (turns ? per_degree : 1), 2'000);
    const Precise impulse =
        Within(std::max(joint.motor_force, Fixed()), 1'000'000'000) * substeps.length / mass;
    motor_limit_ = std::min(turns ? impulse / radius_ : impulse, kMaxJointImpulse);
  }
  const bool has_freedom = spring_ || min_ || max_ || motor_limit_ > 0;
  constexpr std::array<size_t, 5> kRigidCounts = {2, 0, 2, 2, 1};
  rigid_count_ = kRigidCounts[static_cast<size_t>(kind_) % kRigidCounts.size()];
  if (!has_freedom && (kind_ == JointKind::kDistance || kind_ == JointKind::kWeld)) ++rigid_count_;

  const auto loaded = [](int64_t stored, bool used) {
    return used ? Within(Precise::FromBits<kStoredBits>(stored), kMaxJointImpulse) : 0;
  };
  rigid_impulses_ = {loaded(warm_start.first, rigid_count_ > 0), loaded(warm_start.second, rigid_count_ > 1),
                     loaded(warm_start.third, rigid_count_ > 2)};
  spring_impulse_ = loaded(warm_start.spring, spring_.has_value());
  motor_impulse_ = Within(loaded(warm_start.motor, true), motor_limit_);
  lower_impulse_ = loaded(warm_start.lower, min_.has_value());
  upper_impulse_ = loaded(warm_start.upper, max_.has_value());
}

builtin::JointImpulses JointConstraint::impulses() const {
  const auto stored = [](Precise impulse) { return impulse.ToBits<kStoredBits>(); };
  return {stored(rigid_impulses_[0]), stored(rigid_impulses_[1]), stored(rigid_impulses_[2]),
          stored(spring_impulse_),    stored(motor_impulse_),     stored(lower_impulse_),
          stored(upper_impulse_)};
}

Precise JointConstraint::Product(const Row& a, const Row& b) const {
  return Dot(a.along, b.along) + a.arms[0] * ends_[0].share * b.arms[0] +
         a.arms[1] * ends_[1].share * b.arms[1];
}

JointConstraint::Row JointConstraint::Orthogonal(Row row, size_t count, bool with_error) const {
  for (size_t i = 0; i < count; ++i) {
    const Row& rigid = rigid_[i];
    const Precise part = Product(row, rigid) * rigid.mass;
    row.along = row.along - rigid.along * part;
    for (size_t end = 0; end < 2; ++end) row.arms[end] -= rigid.arms[end] * part;
    if (with_error) row.error -= rigid.error * part;
  }
  // A row that neither body can move along does nothing.
  const Precise inverse = Product(row, row);
  row.mass = inverse > Precise::Ratio(1, 1'000'000) ? Precise(1) / inverse : 0;
  return row;
}

void JointConstraint::Measure(const SolverBodies& bodies) {
  std::array<Precise2, 2> arms;
  std::array<Angle, 2> turns;
  Precise2 apart = apart_;
  Precise2 axis(axis_);
  for (size_t i = 0; i < 2; ++i) {
    const Freedoms& travel = bodies.travels[ends_[i].slot];
    turns[i] = (Precise::FromBits<kTravelBits>(travel.turn) * ends_[i].inverse_radius).ToAngle();
    const Unit2 turn = Unit2::At(turns[i]);
    arms[i] = Turned(turn, ends_[i].arm);
    if (i == axis_end_) axis = Turned(turn, axis);
    const Precise2 moved =
        Precise2(Precise::FromBits<kTravelBits>(travel.x), Precise::FromBits<kTravelBits>(travel.y)) +
        arms[i] - ends_[i].arm;
    apart = i == 0 ? apart - moved : apart + moved;
  }
  // A line is fixed in the first body, which so feels the second's anchor wherever that is on it.
  if (kind_ == JointKind::kPrismatic || kind_ == JointKind::kWheel) arms[0] += apart;
  const auto linear = [&](Precise2 along) {
    const auto arm = [&](size_t i) {
      return Within(Cross(arms[i], along) * ends_[i].inverse_radius, kMaxJointArm);
    };
    return Row{along, {arm(0), arm(1)}, Dot(apart, along)};
  };
  const Row angular{{},
                    {radius_ * ends_[0].inverse_radius, radius_ * ends_[1].inverse_radius},
                    Precise::Radians(ShortestTurn(turns[0], turns[1] + bend_)) * radius_};

  std::array<Row, 3> rows;
  switch (kind_) {
    case JointKind::kDistance:
      rows[0] = linear(Precise2(Unit2::Along((apart * 256).ToFixed())));
      if (rigid_count_ > 0) rows[0].error -= rest_;
      break;
    case JointKind::kPrismatic:
      rows = {linear(axis.Left()), angular, linear(axis)};
      break;
    case JointKind::kWheel:
      rows = {linear(axis.Left()), linear(axis)};
      break;
    default:
      rows = {linear(axis), linear(axis.Left()), angular};
  }
  for (size_t i = 0; i < rigid_count_; ++i) rigid_[i] = Orthogonal(rows[i], i, true);
  if (spring_ || min_ || max_ || motor_limit_ > 0)
    freedom_ = Orthogonal(rows[rigid_count_], rigid_count_, false);
  if (motor_limit_ > 0)
    motor_ = kind_ == JointKind::kWheel ? Orthogonal(angular, rigid_count_, false) : freedom_;
}

void JointConstraint::WarmStart(SolverBodies& bodies) const {
  Velocities velocities(ends_, bodies);
  velocities.Apply(motor_, motor_impulse_);
  velocities.Apply(freedom_, spring_impulse_ + lower_impulse_ - upper_impulse_);
  for (size_t i = 0; i < rigid_count_; ++i) velocities.Apply(rigid_[i], rigid_impulses_[i]);
}

void JointConstraint::SolveLimit(Velocities& velocities, Precise gap, int sign, Precise& impulse,
                                 const Softness* softness) const {
  const bool pushes = gap <= 0 && softness != nullptr;
  const Precise bias = gap > 0 ? gap * substep_rate_ : pushes ? gap * softness->bias_rate : 0;
  // An upper limit is a lower one of the opposite row.
  Precise signed_impulse = impulse * sign;
  velocities.Settle(freedom_, bias * sign, pushes ? softness->scale : 1, signed_impulse,
                    sign > 0 ? 0 : -kMaxJointImpulse, sign > 0 ? kMaxJointImpulse : 0);
  impulse = signed_impulse * sign;
}

void JointConstraint::Solve(SolverBodies& bodies, const Softness* softness) {
  Velocities velocities(ends_, bodies);
  if (motor_limit_ > 0)
    velocities.Settle(motor_, -motor_speed_, 1, motor_impulse_, -motor_limit_, motor_limit_);
  // A spring belongs to the solve alone: it is a force, which the relaxing must not apply again.
  if (spring_ && softness != nullptr)
    velocities.Settle(freedom_, (freedom_.error - rest_) * spring_->bias_rate, spring_->scale,
                      spring_impulse_);
  if (min_) SolveLimit(velocities, freedom_.error - *min_, 1, lower_impulse_, softness);
  if (max_) SolveLimit(velocities, *max_ - freedom_.error, -1, upper_impulse_, softness);
  for (size_t i = 0; i < rigid_count_; ++i) {
    velocities.Settle(rigid_[i], softness ? rigid_[i].error * softness->bias_rate : 0,
                      softness ? softness->scale : 1, rigid_impulses_[i]);
  }
}

}  // namespace tactus::internal
