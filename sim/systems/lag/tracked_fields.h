// Which fields lag compensation remembers. Position always is, and so is the Facing of a Collider. A game
// adds its own in DefineGame:
//
//   game.TrackHistory<Stance>();
//   game.TrackHistory(&Shield::angle, &Shield::raised);
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ghosts/model/ghost_schema.h"

namespace tactus {
namespace internal {

// The remembered part of one component.
struct TrackedComponent {
  struct TrackedLane {
    // In the component.
    uint32_t lane = 0;
    // kPlain unless it is interpolated.
    LaneKind blend = LaneKind::kPlain;
    // As in LaneRule, but as an index in `lanes`.
    std::optional<uint32_t> count_lane;
  };

  const RecordType* type = nullptr;
  // As in Patch.
  uint64_t fields = 0;
  // Where it starts in a sample: a lane that says whether the entity had it, and then `lanes`.
  uint32_t offset = 0;
  std::vector<TrackedLane> lanes;
};

}  // namespace internal

class LagCompensation final : public GameExtension {
 public:
  // All of a component's fields, and whether an entity has it.
  template <class T>
  LagCompensation& Track() {
    return Add(Trackable<T>(), Patch::kAllFields);
  }
  // Only these fields, and whether an entity has the component.
  template <class T, class Member, class... Members>
  LagCompensation& Track(Member T::* member, Members T::*... more) {
    return Add(Trackable<T>(), (BitOf(member) | ... | BitOf(more)));
  }

  // The rest is for the engine. Components are in order of name, and their lanes in that of their fields'
  // names.
  std::span<const internal::TrackedComponent> components() const { return components_; }
  // Null if it is not tracked.
  const internal::TrackedComponent* Find(const RecordType& type) const;
  // The lanes in one tick's sample of one entity.
  uint32_t sample_size() const { return sample_size_; }
  // Differs if a sample's lanes have other meanings, as in a save from another version of the game.
  uint64_t signature() const { return signature_; }

  // What is remembered of an entity, which is more if it has a Collider.
  const LagCompensation& For(bool has_collider) const { return has_collider ? *for_colliders_ : *this; }

  Status Finish(const Game& game) override;

 private:
  template <class T>
  static const RecordType& Trackable() {
    static_assert(
        internal::kOptions<T>.role == RecordRole::kComponent && internal::kOptions<T>.side == Side::kShared,
        "lag compensation tracks plain components that server and clients share");
    return TypeOf<T>();
  }

  template <class T, class Member>
  static uint64_t BitOf(Member T::* member) {
    uint64_t found = 0;
    uint64_t bit = 1;
    internal::ForEachField<T>([&]<class F>(const F& field) {
      if constexpr (std::is_same_v<internal::MemberOf<F>, Member>) found |= field.member == member ? bit : 0;
      if constexpr (internal::Codec<internal::MemberOf<F>>::kLanes > 0) bit <<= 1;
    });
    return found;
  }

  LagCompensation& Add(const RecordType& type, uint64_t fields);
  void LayOut();

  std::vector<internal::TrackedComponent> components_;
  uint32_t sample_size_ = 0;
  uint64_t signature_ = 0;
  std::shared_ptr<const LagCompensation> for_colliders_;
};

}  // namespace tactus
