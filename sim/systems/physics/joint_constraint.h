#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "sim/systems/joint.h"
#include "sim/systems/physics/solver_formats.h"

namespace tactus::internal {

// One joint during one tick. It is a few rows, each of which constrains one speed between the two bodies.
// Every row is made orthogonal to the rigid ones before it, by their masses, so solving them in turn solves
// them all.
class JointConstraint {
 public:
  // One of the two bodies.
  struct End {
    uint32_t slot = 0;
    // Its part of an impulse.
    collision::Precise share;
    collision::Precise inverse_radius;
    // As the tick begins: from its centre of mass to its anchor, and its Facing.
    collision::Precise2 arm;
    Angle facing;
  };

  // `ends` are `to` and then `body`. `apart` goes from the first's anchor to the second's, and `mass` is the
  // product of their masses over the sum.
  JointConstraint(const builtin::Joint& joint, const builtin::JointImpulses& warm_start,
                  const std::array<End, 2>& ends, collision::Precise2 apart, collision::Precise mass,
                  const Substeps& substeps);

  // Works out the rows for where the bodies have got to.
  void Measure(const SolverBodies& bodies);
  void WarmStart(SolverBodies& bodies) const;
  // Without `softness` it relaxes: it is rigid, and corrects no error.
  void Solve(SolverBodies& bodies, const Softness* softness);

  builtin::JointImpulses impulses() const;

 private:
  using Precise = collision::Precise;
  using Precise2 = collision::Precise2;

  // Its speed is Dot(along, the second's velocity less the first's) + arms[1] turn[1] - arms[0] turn[0].
  struct Row {
    Precise2 along;
    std::array<Precise, 2> arms;
    Precise error;
    Precise mass;
  };
  class Velocities;

  Precise Product(const Row& a, const Row& b) const;
  // Takes out of `row` what the first `count` rigid rows already constrain, and gives it its mass.
  Row Orthogonal(Row row, size_t count, bool with_error) const;
  void SolveLimit(Velocities& velocities, Precise gap, int sign, Precise& impulse,
                  const Softness* softness) const;

  builtin::JointKind kind_;
  std::array<End, 2> ends_;
  Precise2 apart_;
  // The frame of the rows that hold a point or a line, and the end that it turns with: 2 for neither.
  collision::Unit2 axis_;
  size_t axis_end_ = 0;
  Angle bend_;
  // Angles become lengths at this radius.
  Precise radius_ = 1;
  Precise substep_rate_;
  Precise rest_;
  std::optional<Precise> min_, max_;
  std::optional<Softness> spring_;
  Precise motor_speed_, motor_limit_;

  size_t rigid_count_ = 0;
  std::array<Row, 3> rigid_;
  // Its error is the joint's position.
  Row freedom_;
  Row motor_;
  std::array<Precise, 3> rigid_impulses_;
  Precise spring_impulse_, motor_impulse_, lower_impulse_, upper_impulse_;
};

}  // namespace tactus::internal
