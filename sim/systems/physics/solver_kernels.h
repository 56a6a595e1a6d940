// The passes of the contact solver, over contacts that lie side by side.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/collision/lanes.h"
#include "sim/systems/physics/contact.h"
#include "sim/systems/physics/solver_formats.h"

namespace tactus::internal {

// Contacts that share no dynamic body, so that solving them at once is the same as solving them in turn. Each
// has three rows: the normal at each point, and the tangent, which is the same for both.
struct alignas(64) ContactGroup {
  using Lanes = std::array<int32_t, collision::kMaxLanes>;

  // Unused lanes have a contact that does nothing, between slots that are at rest.
  std::array<uint32_t, collision::kMaxLanes> slots, other_slots;
  Lanes normal_x, normal_y, share, friction, scale;
  // The greatest normal impulse whose product with the friction is in range.
  Lanes max_load;
  std::array<Lanes, 3> arms, other_arms, masses, impulses;
  // How an impulse of one row changes that of a later: the first's the second, and each one's the third.
  std::array<Lanes, 3> couplings;
  // For each point: the gap as the tick began; the speed at which it may close, which is negative to push;
  // the greatest impulse so far; and the speed at which it was closing.
  std::array<Lanes, 2> gaps, biases, peaks, closing_speeds;
  std::array<SolverContact*, collision::kMaxLanes> contacts;
  uint32_t count;
  // Whether any has restitution; and, once it is finished, whether any is to bounce.
  bool may_bounce;
  bool bounces;
};

// What the passes need to know of the tick.
struct SolverStep {
  Freedoms* frames;
  Freedoms* velocities;
  Freedoms* travels;
  int32_t substep_rate;
  // A fraction, and raw Fixed: see Softness.
  int32_t scale;
  int32_t bias_rate;
  // With kSpeedBits.
  int32_t hit_speed;
};

struct SolverKernels {
  using Pass = void (*)(std::span<ContactGroup> groups, const SolverStep& step);

  // Fills groups from their contacts, before any velocity changes.
  Pass prepare;
  Pass warm_start;
  // Soft, and it pushes overlaps out.
  Pass solve;
  // Rigid, after the bodies have moved. It takes back the speed that the pushing gave them.
  Pass relax;
  // Gives the contacts their results, and sets up the bounces.
  Pass finish;
  Pass bounce;
  // These take a number of slots that is a multiple of 4. The first applies forces, and then repeats what the
  // contacts did in the last substep, which is their warm start.
  void (*accelerate)(SolverBodies& bodies);
  void (*advance)(SolverBodies& bodies, int32_t substep_fraction);
};

const SolverKernels& SolverKernelsFor(bool simd);

}  // namespace tactus::internal
