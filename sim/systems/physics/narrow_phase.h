#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/collision/manifold.h"
#include "sim/systems/physics/bodies.h"
#include "sim/systems/physics/contact.h"

namespace tactus::internal {

// A body solves its contacts with at most this many dynamic bodies that are no smaller. Only a heap of bodies
// that lie inside each other has more, and the rest wait until it has spread.
inline constexpr size_t kMaxDynamicNeighbors = 24;
// A body with this many is likely to be in such a heap.
inline constexpr size_t kCrowded = 4;

// Whether a one-way surface of `platform` blocks what lies in the direction `outwards` from it.
inline bool IsAbove(const Proxy& platform, collision::Unit2 outwards) {
  return outwards.Cosine(platform.pose.turn.Left()) > collision::kUnitOne / 2;
}

// Finds the contacts of a run of awake bodies. Each thread has its own.
class NarrowPhase {
 public:
  struct Inputs {
    const ColliderIndex& index;
    const PairCache& pairs;
    const JointSet& joints;
    std::span<const AwakeBody> bodies;
    WorkBudget& budget;
    bool simd;
  };
  // An owner and the other.
  using Parting = std::pair<Entity, Entity>;

  // Replaces `contacts` by those of the slots from `begin` up to `end`, by slot and then by the other's
  // entity slot. Each has its warm start.
  void Run(const Inputs& inputs, uint32_t begin, uint32_t end, std::vector<SolverContact>& contacts);
  // The pairs that touched in the last tick and have no contact now, in the same order.
  std::span<const Parting> partings() const { return partings_; }
  // Indexes of the contacts with what is not dynamic, but may be moving.
  std::span<const uint32_t> with_moving() const { return with_moving_; }

  // The slots of the bodies that lie deep inside a crowd of others, some of them several times.
  std::span<const uint32_t> heaped() const { return heaped_; }

 private:
  enum Batch : uint8_t { kTwoBoxes, kCircleFirst, kCircleSecond, kDone };
  // Two parts whose bounds are near.
  struct Candidate {
    // Where its manifold is.
    uint32_t index;
    Batch batch;
    // Whose surfaces are one-way: 1 for the owner's, and 2 for the other's.
    uint8_t one_way;
    uint16_t parts;
    ProxyId other;
    int32_t share;
    int32_t friction;
    int32_t restitution;
  };
  // A vector whose items are never cleared, and which kernels may overrun.
  struct Pairs {
    collision::RectanglePair& Append();

    std::vector<collision::RectanglePair> items;
    uint32_t count = 0;
  };

  static Batch BatchFor(collision::Form first, collision::Form second);
  void AddCandidates(const Inputs& inputs, ProxyId owner);
  void AddParts(const Inputs& inputs, ProxyId owner, const PairCache::Pair& pair, WorkMeter& meter);
  void RunKernels(bool simd);
  void AddContacts(const Inputs& inputs, uint32_t slot, std::span<const Candidate> candidates,
                   std::vector<SolverContact>& contacts);
  void CarryOver(const Inputs& inputs, uint32_t slot, std::span<SolverContact> contacts);

  // In such a heap the pushes contradict each other, and grow without end. They cancel only while the
  // contacts stay the same, and would then throw the bodies apart. So they start afresh in each tick.
  void CalmHeap(std::span<SolverContact> contacts, const collision::Mass& mass);

  std::array<Pairs, kDone + 1> batches_;
  std::vector<Candidate> candidates_;
  // Where each body's candidates end.
  std::vector<uint32_t> ends_;
  std::vector<Parting> partings_;
  std::vector<uint32_t> with_moving_;
  std::vector<uint32_t> heaped_;
};

}  // namespace tactus::internal
