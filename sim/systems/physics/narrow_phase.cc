#include "sim/systems/physics/narrow_phase.h"

#include <algorithm>

#include "sim/base/prefetch.h"
#include "sim/collision/lanes.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/collision/digest.h"
#include "sim/systems/physics/seams.h"

namespace tactus::internal {
namespace {

using builtin::BodyContact;
using collision::Form;
using collision::Manifold;

// Bodies are taken this many at a time, so that their pairs stay in the nearest cache.
constexpr uint32_t kBodiesInBlock = 48;

// A one-way surface holds only what has come down onto it.
bool PassesThrough(const Proxy& body, const Proxy& other, uint8_t one_way, const Manifold& manifold,
                   bool had_contact) {
  if (((one_way & 1) != 0 && !IsAbove(body, manifold.normal)) ||
      ((one_way & 2) != 0 && !IsAbove(other, -manifold.normal)))
    return true;
  // Anything that would sink deeper in one tick is swept.
  const collision::Mass& mass = body.shape().mass();
  const Fixed landing = std::max(mass.thinnest / 2, mass.reach / 4) + collision::kContactMargin;
  return !had_contact && std::min(manifold.first_gap, manifold.second_gap) < -landing.raw();
}

void WarmStart(SolverContact& contact, const BodyContact& old) {
  const Manifold& manifold = contact.manifold;
  // The load of a point that has lifted, or is gone, passes to the other.
  const int32_t both = static_cast<int32_t>(int64_t{old.first_impulse} + old.second_impulse);
  const bool first_lifted = manifold.first_gap > collision::kContactMargin.raw();
  const bool second_lifted = manifold.second_gap > collision::kContactMargin.raw();
  contact.first_impulse = first_lifted ? 0 : second_lifted ? both : old.first_impulse;
  contact.second_impulse = second_lifted ? 0 : first_lifted ? both : old.second_impulse;
  contact.friction_impulse = old.friction_impulse;
}

}  // namespace

collision::RectanglePair& NarrowPhase::Pairs::Append() {
  if (count + collision::kMaxLanes >= items.size()) [[unlikely]]
    items.resize(2 * (count + collision::kMaxLanes));
  return items[count++];
}

NarrowPhase::Batch NarrowPhase::BatchFor(Form first, Form second) {
  static constexpr Batch kBatches[4][4] = {{kCircleFirst, kCircleFirst, kCircleFirst, kDone},
                                           {kCircleSecond, kTwoBoxes, kDone, kDone},
                                           {kCircleSecond, kDone, kDone, kDone},
                                           {kDone, kDone, kDone, kDone}};
  return kBatches[static_cast<size_t>(first)][static_cast<size_t>(second)];
}

void NarrowPhase::Run(const Inputs& inputs, uint32_t begin, uint32_t end,
                      std::vector<SolverContact>& contacts) {
  contacts.clear();
  partings_.clear();
  with_moving_.clear();
  heaped_.clear();
  for (uint32_t first = begin; first < end && !inputs.budget.exhausted(); first += kBodiesInBlock) {
    const uint32_t count = std::min(kBodiesInBlock, end - first);
    for (Pairs& batch : batches_) batch.count = 0;
    candidates_.clear();
    ends_.assign(1, 0);
    for (uint32_t slot = first; slot < first + count; ++slot) {
      Prefetch(inputs.bodies[slot].old_contacts.data());
      Prefetch(inputs.pairs.PairsOf(inputs.pairs.awake()[std::min(slot + 6, end - 1)]).data());
      AddCandidates(inputs, inputs.pairs.awake()[slot]);
      ends_.push_back(static_cast<uint32_t>(candidates_.size()));
    }
    RunKernels(inputs.simd);
    for (uint32_t i = 0; i < count; ++i)
      AddContacts(inputs, first + i, std::span(candidates_).subspan(ends_[i], ends_[i + 1] - ends_[i]),
                  contacts);
  }
}

void NarrowPhase::AddCandidates(const Inputs& inputs, ProxyId owner) {
  const Footprint& own = inputs.pairs[owner];
  bool jointed = false;
  inputs.joints.ForEachOf(own.entity, [&](const JointSet::Link&) { jointed = true; });
  WorkMeter meter(inputs.budget);
  int64_t near = 0;
  for (const PairCache::Pair& pair : inputs.pairs.PairsOf(owner)) {
    const Footprint& other = inputs.pairs[pair.other];
    if (!own.IsNear(other) || !inputs.pairs.IsCurrent(pair) ||
        (jointed && inputs.joints.KeepsApart(own.entity, other.entity)))
      continue;
    ++near;
    if (!own.simple || !other.simple) {
      AddParts(inputs, owner, pair, meter);
      continue;
    }
    const Batch batch = BatchFor(own.form, other.form);
    candidates_.push_back({batches_[batch].count, batch, 0, 0, pair.other, pair.share,
                           FrictionOf(own.friction_root, other.friction_root),
                           std::max(own.restitution, other.restitution)});
    collision::RectanglePair& rectangles = batches_[batch].Append();
    rectangles.first = own.rectangle;
    rectangles.second = other.rectangle;
    if (batch == kDone) {
      const collision::Shape& first = inputs.index[owner].shape();
      const collision::Shape& second = inputs.index[pair.other].shape();
      rectangles.manifold = Collide(first, first.parts()[0], inputs.index[owner].pose, second,
                                    second.parts()[0], inputs.index[pair.other].pose);
    }
  }
  meter.Count(near * kStepsPerPair);
}

void NarrowPhase::AddParts(const Inputs& inputs, ProxyId owner, const PairCache::Pair& pair,
                           WorkMeter& meter) {
  const Proxy& a = inputs.index[owner];
  const Proxy& b = inputs.index[pair.other];
  const collision::Shape& first = a.shape();
  const collision::Shape& second = b.shape();

  for (const collision::Part& own : first.parts()) {
    const collision::Surface& mine = first.SurfaceOf(own);
    if (mine.sensor || meter.stopped()) continue;
    const Box near =
        Grown(first.parts().size() == 1 ? a.bounds : first.BoundsAt(own, a.pose), collision::kContactMargin);
    second.ForEachPartNear(b.pose, near, [&](const collision::Part& part) {
      const collision::Surface& theirs = second.SurfaceOf(part);
      meter.Count(kStepsPerPair / 2);
      if (theirs.sensor || !mine.layers.Meets(theirs.layers) ||
          !collision::Touch(near, second.BoundsAt(part, b.pose)))
        return;
      const Batch batch = BatchFor(FormOf(first, own), FormOf(second, part));
      candidates_.push_back({batches_[batch].count, batch,
                             static_cast<uint8_t>(int{mine.one_way} | int{theirs.one_way} << 1),
                             static_cast<uint16_t>(second.IndexOf(part) + first.IndexOf(own) * 1009),
                             pair.other, pair.share, FrictionOf(FrictionRootOf(mine), FrictionRootOf(theirs)),
                             collision::LowBits(std::max(mine.restitution, theirs.restitution))});
      collision::RectanglePair& rectangles = batches_[batch].Append();
      if (batch == kDone) {
        rectangles.manifold = Collide(first, own, a.pose, second, part, b.pose);
      } else {
        rectangles.first = {first.RectangleOf(own), own.radius, a.pose};
        rectangles.second = {second.RectangleOf(part), part.radius, b.pose};
      }
    });
  }
}

void NarrowPhase::RunKernels(bool simd) {
  const collision::ManifoldKernels& kernels = collision::ManifoldKernelsFor(simd);
  kernels.two_boxes(batches_[kTwoBoxes].items.data(), batches_[kTwoBoxes].count);
  kernels.circle_first(batches_[kCircleFirst].items.data(), batches_[kCircleFirst].count);
  kernels.circle_second(batches_[kCircleSecond].items.data(), batches_[kCircleSecond].count);
}

void NarrowPhase::AddContacts(const Inputs& inputs, uint32_t slot, std::span<const Candidate> candidates,
                              std::vector<SolverContact>& contacts) {
  const ProxyId owner = inputs.pairs.awake()[slot];
  const Footprint& own = inputs.pairs[owner];
  const size_t first = contacts.size();
  size_t firm = 0;
  size_t neighbors = 0;
  for (const Candidate& candidate : candidates) {
    const Manifold& manifold = batches_[candidate.batch].items[candidate.index].manifold;
    if (!manifold.in_contact()) continue;
    const Footprint& other = inputs.pairs[candidate.other];
    if (candidate.one_way != 0) [[unlikely]] {
      const bool had_contact = std::ranges::any_of(
          inputs.bodies[slot].old_contacts,
          [&](const BodyContact& old) { return old.other == other.entity && old.parts == candidate.parts; });
      if (PassesThrough(inputs.index[owner], inputs.index[candidate.other], candidate.one_way, manifold,
                        had_contact))
        continue;
    }
    const bool dynamic = other.mobility == Mobility::kAwake;
    if (dynamic && (contacts.size() == first || contacts.back().other != candidate.other)) {
      if (neighbors == kMaxDynamicNeighbors) continue;
      ++neighbors;
    }
    firm += dynamic ? 0 : 1;
    SolverContact& contact =
        contacts.emplace_back(SolverContact{.manifold = manifold,
                                            .share = candidate.share,
                                            .friction = candidate.friction,
                                            .restitution = candidate.restitution,
                                            .other = candidate.other,
                                            .slot = slot,
                                            .other_slot = dynamic ? other.slot : SolverContact::kAtRest,
                                            .parts = candidate.parts,
                                            .other_mobility = other.mobility});
    if (own.min == other.min && own.form == Form::kCircle && own.max == other.max &&
        other.form == Form::kCircle) [[unlikely]] {
      // Balls on one spot would otherwise all part along one line.
      const auto turn = static_cast<uint32_t>(Digest().Add(own.entity).Add(other.entity).value());
      contact.manifold.normal = collision::Unit2::At(Angle::FromRaw(turn));
      contact.manifold.x = own.rectangle.x;
      contact.manifold.y = own.rectangle.y;
    }
  }
  if (firm > 1) contacts.resize(first + RemoveSeams(std::span(contacts).subspan(first)));
  for (size_t i = first; firm > 0 && i < contacts.size(); ++i) {
    if (contacts[i].other_mobility == Mobility::kMoving) with_moving_.push_back(static_cast<uint32_t>(i));
  }
  CarryOver(inputs, slot, std::span(contacts).subspan(first));
  if (neighbors >= kCrowded) CalmHeap(std::span(contacts).subspan(first), inputs.pairs.InertiaOf(owner).mass);
}

void NarrowPhase::CalmHeap(std::span<SolverContact> contacts, const collision::Mass& mass) {
  const auto is_deep = [&](const SolverContact& contact) {
    return contact.other_mobility == Mobility::kAwake &&
           std::min(contact.manifold.first_gap, contact.manifold.second_gap) < -mass.thinnest.raw() / 2;
  };
  for (SolverContact& contact : contacts) {
    if (!is_deep(contact)) continue;
    contact.first_impulse = contact.second_impulse = contact.friction_impulse = 0;
    contact.friction = contact.restitution = 0;
    heaped_.insert(heaped_.end(), {contact.slot, contact.other_slot});
  }
}

void NarrowPhase::CarryOver(const Inputs& inputs, uint32_t slot, std::span<SolverContact> contacts) {
  // Both lists are in order of the other's slot, and all of one entity's agree on whether it is touching.
  const std::span<const BodyContact> old = inputs.bodies[slot].old_contacts;
  size_t next = 0;
  for (size_t first = 0, end = 0; first < old.size(); first = end) {
    const Entity other = old[first].other;
    for (end = first + 1; end < old.size() && old[end].other == other;) ++end;
    const auto entity_at = [&](size_t i) { return inputs.pairs[contacts[i].other].entity; };
    while (next < contacts.size() && entity_at(next).slot() < other.slot()) ++next;
    const size_t start = next;
    for (size_t from = first; next < contacts.size() && entity_at(next) == other; ++next) {
      SolverContact& contact = contacts[next];
      contact.was_touching = old[first].touching;
      // Parts mostly come in the order that they did, so a few tries find any that is there.
      for (size_t i = from; i < std::min(end, from + 8); ++i) {
        if (old[i].parts != contact.parts) continue;
        WarmStart(contact, old[i]);
        from = i + 1;
        break;
      }
    }
    if (next == start && old[first].touching)
      partings_.emplace_back(inputs.pairs[inputs.pairs.awake()[slot]].entity, other);
  }
}

}  // namespace tactus::internal
