#pragma once

#include <optional>

#include "sim/ecs/system.h"
#include "sim/systems/markers.h"

namespace tactus {

// Handles the marker commands, keeps markers on their targets, and ends those whose target is gone.
class MarkerSystem : public System<MarkerSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Markers").InGroup(kPresentationGroup).AlsoWhilePaused();
  }
  void Initialize() override;
  void Update() override;

 private:
  Status OnSetMarkerCommand(PlayerId player, const SetMarkerCommand& command);
  Status OnClearMarkerCommand(PlayerId player, const ClearMarkerCommand& command);

  std::optional<Entity> Find(PlayerId player, MarkerKind kind);
  void UpdateShown(PlayerId player);
};

}  // namespace tactus
