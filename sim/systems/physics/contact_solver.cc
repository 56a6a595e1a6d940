#include "sim/systems/physics/contact_solver.h"

#include <algorithm>
#include <bit>

#include "sim/systems/movement/split_work.h"
#include "sim/systems/rigid_body.h"

namespace tactus::internal {
namespace {

using collision::kMaxLanes;
using collision::Precise;

// The last of each kind takes the contacts that the others cannot. Firm contacts come last, so that what they
// keep out of a wall stays out.
constexpr size_t kDynamicColors = 64 + 1;
constexpr size_t kFirmColors = 32 + 1;

// A contact is a spring that is far too damped to ring. A firm one is stiffer.
constexpr int kContactHertz = 32;
constexpr int kContactDamping = 10;

// Sweeps that share a bounce among the points of a manifold, and among contacts that hit together.
constexpr int kBounceSweeps = 10;

}  // namespace

void ContactSolver::Prepare(std::span<std::vector<SolverContact>> contacts, size_t awake,
                            SolverBodies& bodies, const Substeps& substeps, Fixed hit_speed,
                            const WorldOptions& options) {
  kernels_ = &SolverKernelsFor(options.simd);
  executor_ = options.executor;
  Paint(contacts, awake);
  FillGroups(contacts, bodies);
  const Precise hertz = std::min(Precise(kContactHertz), Precise(substeps.rate) * 2 / 15);
  for (const bool firm : {false, true}) {
    const Softness softness(firm ? hertz * 2 : hertz, kContactDamping, substeps.length);
    steps_[firm] = {
        bodies.frames.data(),
        bodies.velocities.data(),
        bodies.travels.data(),
        substeps.rate,
        Narrowed<collision::kUnitBits>(softness.scale, 1),
        Narrowed<Fixed::kFractionBits>(softness.bias_rate, 500),
        Narrowed<kSpeedBits>(Precise(std::max(hit_speed, Fixed())), Precise(builtin::kMaxBodySpeed))};
  }
  Run(kernels_->prepare);
}

void ContactSolver::Paint(std::span<std::vector<SolverContact>> contacts, size_t awake) {
  used_.assign(awake, 0);
  firm_counts_.assign(awake, 0);
  std::array<uint32_t, kDynamicColors + kFirmColors> counts{};
  for (std::vector<SolverContact>& batch : contacts) {
    for (SolverContact& contact : batch) {
      if (contact.other_mobility == Mobility::kAwake) {
        const uint64_t taken = used_[contact.slot] | used_[contact.other_slot];
        const uint64_t bit = ~taken & (taken + 1);
        used_[contact.slot] |= bit;
        used_[contact.other_slot] |= bit;
        contact.color = static_cast<uint8_t>(std::countr_one(taken));
      } else {
        uint8_t& count = firm_counts_[contact.slot];
        contact.color = static_cast<uint8_t>(kDynamicColors + count);
        count += count + 1u < kFirmColors ? 1 : 0;
      }
      ++counts[contact.color];
    }
  }
  colors_.clear();
  uint32_t groups = 0;
  for (size_t color = 0; color < counts.size(); ++color) {
    if (counts[color] == 0) continue;
    const bool in_turn = color == kDynamicColors - 1 || color == counts.size() - 1;
    const auto group_count =
        static_cast<uint32_t>(in_turn ? counts[color] : (counts[color] - 1) / kMaxLanes + 1);
    colors_.push_back({groups, group_count, counts[color], color >= kDynamicColors, in_turn});
    next_lanes_[color] = {groups * static_cast<uint32_t>(kMaxLanes),
                          in_turn ? static_cast<uint32_t>(kMaxLanes) : 1};
    groups += group_count;
  }
  if (groups_.size() < groups) groups_.resize(groups);
  group_count_ = groups;
}

void ContactSolver::FillGroups(std::span<std::vector<SolverContact>> contacts, SolverBodies& bodies) {
  // Each group has a slot at rest to itself.
  const auto first_rest = static_cast<uint32_t>(bodies.size());
  bodies.Resize((bodies.size() + group_count_ + 3) / 4 * 4);
  idle_.resize(colors_.size());
  for (size_t i = 0; i < colors_.size(); ++i) {
    const Color& color = colors_[i];
    for (uint32_t index = color.first_group, left = color.contact_count; left > 0; ++index) {
      ContactGroup& group = groups_[index];
      group.count = std::min<uint32_t>(left, color.in_turn ? 1 : kMaxLanes);
      group.may_bounce = false;
      left -= group.count;
      if (group.count == kMaxLanes) continue;
      group.slots.fill(first_rest + index);
      group.other_slots.fill(first_rest + index);
      group.contacts.fill(&idle_[i]);
    }
  }
  bounces_ = false;
  for (std::vector<SolverContact>& batch : contacts) {
    for (SolverContact& contact : batch) {
      NextLane& next = next_lanes_[contact.color];
      const uint32_t index = next.lane / kMaxLanes;
      const uint32_t lane = next.lane % kMaxLanes;
      next.lane += next.stride;
      ContactGroup& group = groups_[index];
      group.slots[lane] = contact.slot;
      group.other_slots[lane] =
          contact.other_slot == SolverContact::kAtRest ? first_rest + index : contact.other_slot;
      group.contacts[lane] = &contact;
      if (contact.restitution > 0) group.may_bounce = bounces_ = true;
    }
  }
}

void ContactSolver::Run(SolverKernels::Pass pass) {
  // A pass over a contact takes about a quarter as long as moving an entity does.
  constexpr uint32_t kContactsPerEntity = 4;
  for (const Color& color : colors_) {
    const std::span<ContactGroup> groups = std::span(groups_).subspan(color.first_group, color.group_count);
    SplitWork(
        color.in_turn ? nullptr : executor_, groups.size(), color.contact_count / kContactsPerEntity,
        [&](size_t begin, size_t end) { pass(groups.subspan(begin, end - begin), steps_[color.firm]); });
  }
}

void ContactSolver::Finish() {
  Run(kernels_->finish);
  for (int sweep = 0; bounces_ && sweep < kBounceSweeps; ++sweep) Run(kernels_->bounce);
}

}  // namespace tactus::internal
