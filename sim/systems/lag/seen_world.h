// Lag compensation: the world as a player saw it. docs/matches.md has the rules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/world_view.h"
#include "sim/systems/lag/lag_history.h"
#include "sim/systems/lag/tracked_fields.h"

namespace tactus {
namespace internal {

// The untyped part of SeenWorld.
class Hindsight {
 public:
  Hindsight(const WorldState& state, PlayerId player);

  bool WasThere(Entity entity) const { return MomentOf(entity).was_there; }
  // False if the player did not see the component. `lanes` and `scratch` each have room for it, the second
  // with one lane more.
  bool Read(Entity entity, const RecordType& type, Lane* lanes, LagHistory* scratch) const;

 private:
  // The samples that a player saw an entity between. Null stands for the present.
  struct Moment {
    bool was_there = true;
    const LagHistory* earlier = nullptr;
    const LagHistory* later = nullptr;
    // How far from `earlier` to `later`.
    Fixed weight;
    // How the samples are laid out.
    const LagCompensation* tracked = nullptr;
  };

  Moment MomentOf(Entity entity) const;
  bool IsTeleport(Entity entity, const Moment& moment, Fixed teleport_speed) const;

  WorldView world_;
  PlayerId player_;
  // Null when the player saw the present.
  const LagCompensation* tracked_ = nullptr;
  // For entities without a Collider, and with one.
  std::array<std::optional<HistoryRing>, 2> rings_;
  // The player saw the world `fraction_` of a tick after the end of this one.
  int64_t tick_ = 0;
  Fixed fraction_;
};

}  // namespace internal

// Reads the world as it was ViewLag(player) ticks ago, blended between ticks as a ghost client does:
//
//   const SeenWorld seen(world(), shooter);
//   if (const std::optional<Position> there = seen.Find<Position>(target)) ...
//
// That goes for the tracked fields of LagCompensated entities that the player does not predict. All else is
// as it is now, and so is everything on a ghost client. For spatial queries, see SpatialIndex::SeenBy and
// Colliders::SeenBy.
template <class Who>
class SeenWorld {
 public:
  // It lasts until the system's run ends.
  SeenWorld(WorldReader<Who> world, PlayerId player) : hindsight_(world.state(), player) {}

  // False for an entity that is dead, or was spawned after what the player saw.
  bool WasThere(Entity entity) const { return hindsight_.WasThere(entity); }

  // Empty if the entity was not there, or lacked the component, or had it disabled.
  template <class T>
  std::optional<T> Find(Entity entity) const {
    internal::CheckRead<Who, T>();
    internal::CheckNotBuffer<T>();
    std::array<Lane, internal::Codec<T>::kLanes + 1> lanes;
    std::array<LagHistory, internal::Codec<T>::kLanes + 1> scratch;
    if (!hindsight_.Read(entity, TypeOf<T>(), lanes.data(), scratch.data())) return std::nullopt;
    return FromLanes<T>(lanes);
  }

 private:
  internal::Hindsight hindsight_;
};

}  // namespace tactus
