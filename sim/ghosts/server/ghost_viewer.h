#pragma once

#include <algorithm>
#include <optional>

#include "sim/ecs/content.h"
#include "sim/ecs/schema/entity.h"
#include "sim/math/vector.h"

namespace tactus {

// The part of the world that a client asks to see. The world's ReplicationSettings have the last word:
// a radius is cut to the most that they allow, and a centre or a target that they forbid is ignored.
struct View {
  Vec3 center;
  // While this is a ghost that the client may see, its position is the centre. After that, the centre
  // stays where it was. Without a free view it must be the player's own, and defaults to the one with the
  // lowest id.
  std::optional<Entity> follow;
  // Empty for as far as the world allows.
  std::optional<Fixed> radius;
};

// A client, as relevancy sees it.
struct GhostViewer {
  // Empty for a spectator.
  std::optional<PlayerId> player;
  // That of the player's seat.
  std::optional<TeamId> team;
  // Empty when the client has no view yet, and so sees only what is always relevant.
  std::optional<Vec3> center;
  // Empty for the whole world.
  std::optional<Fixed> radius;
};

// What a world's settings allow of a view, before any ghost is followed. It has no team.
inline GhostViewer AllowedViewer(const WorldSettings& settings, std::optional<PlayerId> player,
                                 const View& view) {
  GhostViewer viewer{.player = player, .radius = view.radius};
  if (const std::optional<Fixed> most = settings.replication.max_view_radius)
    viewer.radius = std::min(view.radius.value_or(Fixed::Max()), *most);
  if (viewer.radius) viewer.radius = std::max(*viewer.radius, Fixed());
  if (settings.replication.free_view)
    viewer.center = settings.dimensions == 2 ? ToVec3(view.center.xy()) : view.center;
  return viewer;
}

}  // namespace tactus
