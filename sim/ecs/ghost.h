// The data that says what is replicated, and to whom. docs/replication.md explains the rules.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"
#include "sim/math/fixed.h"
#include "sim/math/time_span.h"

namespace tactus {

// How clients show a ghost.
enum class GhostMode : uint8_t {
  kInterpolated,    // A little in the past, between two snapshots.
  kPredicted,       // At the present, with the exact values that the rules need.
  kOwnerPredicted,  // Predicted for its owner, and interpolated for everyone else.
};
constexpr auto EnumNames(GhostMode) { return std::array{"interpolated", "predicted", "owner_predicted"}; }

// Who may see a ghost. Its owner always does.
enum class Visibility : uint8_t { kEveryone, kTeam, kOwner };
constexpr auto EnumNames(Visibility) { return std::array{"everyone", "team", "owner"}; }

// Makes an entity a ghost: one that is replicated to clients, with all but its server-only components.
// Descendants that have no Ghost of their own go wherever it goes.
struct Ghost {
  // When it became a ghost. Snapshots carry this as its spawn tick.
  TimeSpan since;
  // Under a byte budget, a ghost with twice the priority is sent about twice as often.
  int32_t priority = 1;
  GhostMode mode = GhostMode::kInterpolated;
  Visibility visible_to = Visibility::kEveryone;
  // It is sent even from outside a client's view, as is every ghost without a Position.
  bool always_relevant = false;

  static constexpr auto Spec() {
    constexpr Audience kNobody = Audience::kNobody;
    return ComponentSpec("tactus.Ghost", Field("mode", &Ghost::mode),
                         Field("visible_to", &Ghost::visible_to).SendTo(kNobody),
                         Field("always_relevant", &Ghost::always_relevant).SendTo(kNobody),
                         Field("priority", &Ghost::priority).Between(1, 1000).SendTo(kNobody),
                         Field("since", &Ghost::since).Deadline().SendTo(kNobody));
  }
};

struct GhostOwner {
  PlayerId player = 0;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.GhostOwner", Field("player", &GhostOwner::player).AtLeast(0));
  }
};

// The team that sees a ghost that is visible to a team, and that gets its team-only fields.
struct GhostTeam {
  TeamId team = 0;

  static constexpr auto Spec() {
    return ComponentSpec("tactus.GhostTeam", Field("team", &GhostTeam::team).AtLeast(0));
  }
};

constexpr auto EnumNames(Audience) {
  return std::array{"all", "owner", "others", "nobody", "team", "team_if_owned"};
}
constexpr auto EnumNames(SendFor) { return std::array{"any", "predicted", "interpolated"}; }

// A scene's change to how a component, or one of its fields, is sent.
struct SendOverride {
  // "Position", or "Position.value".
  Text<96> path;
  // As in Field::Quantize, or 0 for exact values. For a component it reaches every field.
  std::optional<uint32_t> steps;
  std::optional<Audience> send_to;
  std::optional<SendFor> only_for;

  static constexpr auto Spec() {
    using S = SendOverride;
    return PartSpec("SendOverride", Field("path", &S::path).Required(),
                    Field("steps", &S::steps).AtMost(65'536), Field("send_to", &S::send_to),
                    Field("only_for", &S::only_for));
  }
};

// The `replication` key of a scene.
struct ReplicationSettings {
  // No client sees farther than this from the centre of its view. Empty lets a client see the whole world.
  std::optional<Fixed> max_view_radius;
  // If false, a view can only follow a ghost that the client's player owns.
  bool free_view = true;
  // The most bytes in a client's snapshot, which it can lower but not raise. Empty for no limit.
  std::optional<int32_t> max_snapshot_bytes;
  List<SendOverride, 32> overrides;

  static constexpr auto Spec() {
    using S = ReplicationSettings;
    return PartSpec("Replication", Field("max_view_radius", &S::max_view_radius).Positive(),
                    Field("free_view", &S::free_view),
                    Field("max_snapshot_bytes", &S::max_snapshot_bytes).AtLeast(64),
                    Field("overrides", &S::overrides));
  }
};

}  // namespace tactus
