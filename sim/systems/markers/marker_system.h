#pragma once

#include <array>

#include "sim/ecs/system.h"
#include "sim/systems/markers/marker.h"
#include "sim/systems/markers/marker_rules.h"
#include "sim/systems/markers/player_sight.h"

namespace tactus {

// Handles the marker commands, keeps markers on their targets, and ends those whose target is gone or hidden.
class MarkerSystem : public System<MarkerSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("tactus.Markers")
        .InGroup(kPresentationGroup)
        .AlsoWhilePaused()
        .NotPredicted()
        .Manages(Domain::kMarker);
  }
  void Initialize() override;
  void Update() override;

  // Deletes every player's markers at once, as for a new round.
  void Reset();

 private:
  // By kind. The default entity for one that the player does not have.
  using Pair = std::array<Entity, 2>;

  Status OnSetMarkerCommand(PlayerId player, const SetMarkerCommand& command);
  Status OnClearMarkerCommand(PlayerId player, const ClearMarkerCommand& command);
  Status OnResetMarkersCommand(PlayerId player, const ResetMarkersCommand& command);
  void OnPlayerLeftEvent(const PlayerLeftEvent& event);

  WorldView view() const { return WorldView(world().state()); }
  Pair MarkersOf(PlayerId player) const;
  internal::MarkerPair Edit(const Pair& markers) const;
  Entity SpawnMarker(PlayerId player, MarkerKind kind);
  void DeleteMarkersOf(PlayerId player);

  internal::PlayerSight sight_;
};

}  // namespace tactus
