#pragma once

#include <array>
#include <cstdint>

#include "sim/ecs/schema/spec.h"

namespace tactus {

// How clients show a ghost.
enum class GhostMode : uint8_t {
  kInterpolated,    // A little in the past, between two snapshots.
  kPredicted,       // Ahead of the server, by running the rules.
  kOwnerPredicted,  // Predicted for its owner, and interpolated for everyone else.
};
constexpr auto EnumNames(GhostMode) { return std::array{"interpolated", "predicted", "owner_predicted"}; }

// Makes an entity a ghost: one that is replicated to clients, with all but its server-only components.
struct Ghost {
  GhostMode mode = GhostMode::kInterpolated;

  static constexpr auto Spec() { return ComponentSpec("Ghost", Field("mode", &Ghost::mode)); }
};

}  // namespace tactus
