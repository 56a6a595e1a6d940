// The short history behind lag compensation. It is world state, so replays and late joiners agree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/system.h"
#include "sim/systems/lag/tracked_fields.h"

namespace tactus {

class LagHistorySystem;

// Makes an entity remember its tracked fields for PlaySettings::lag_compensation.
struct LagCompensated {
  // A move of more than this many units a second, from one tick to the next, is a teleport: nothing is
  // blended across it. Give clients the same GhostWorldOptions::teleport_speed.
  Fixed teleport_speed = 100;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.LagCompensated",
                         Field("teleport_speed", &LagCompensated::teleport_speed).Positive())
        .SendTo(Audience::kNobody);
  }
};

// One lane of an entity's history, as internal::HistoryRing lays it out. Read it through SeenWorld.
struct LagHistory {
  Lane lane = 0;

  using Writers = WrittenBy<LagHistorySystem>;
  static constexpr auto Spec() {
    return BufferSpec("tactus.LagHistory", Field("lane", &LagHistory::lane))
        .SendTo(Audience::kNobody)
        .Managed();
  }
};

namespace internal {

// A history is a header, and then a ring of samples: one for the end of each tick.
class HistoryRing {
 public:
  // The header.
  static constexpr size_t kSignature = 0, kFirstTick = 1, kLastTick = 2, kHeaderSize = 3;

  HistoryRing(const Content& content, const LagCompensation& tracked);

  // The lanes in a whole history.
  size_t size() const { return kHeaderSize + static_cast<size_t>(samples_) * tracked_->sample_size(); }
  size_t StartOf(int64_t tick) const {
    return kHeaderSize + static_cast<size_t>(tick % samples_) * tracked_->sample_size();
  }
  // The oldest tick in a history that reaches `tick` or the one before. Empty for any other, and for one that
  // is laid out otherwise.
  std::optional<int64_t> OldestTick(std::span<const LagHistory> history, int64_t tick) const;

 private:
  const LagCompensation* tracked_;
  int64_t samples_;
};

// Fills one component's part of a sample from the present. `scratch` has room for the whole component.
void TakeSample(const WorldState& state, Entity entity, const TrackedComponent& component, Lane* scratch,
                LagHistory* part);

}  // namespace internal

class LagHistorySystem : public System<LagHistorySystem> {
 public:
  // It comes after the game's systems, so that it records what snapshots show.
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.LagHistory").InGroup(kPresentationGroup).After("Match").NotPredicted();
  }
  void Update() override;

 private:
  void Record(Entity entity, const LagCompensation& tracked, const internal::HistoryRing& ring);

  std::vector<Lane> scratch_;
};

}  // namespace tactus
