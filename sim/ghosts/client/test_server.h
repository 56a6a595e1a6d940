// The server's side of replication, for the clients' tests.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ecs/testing/test_world.h"
#include "sim/ghosts/server/ghost_stream.h"

namespace tactus::test {

struct Aim {
  std::optional<Fixed> range;
  Angle angle;

  static constexpr auto Spec() {
    return ComponentSpec("Aim", Field("range", &Aim::range).Interpolate(),
                         Field("angle", &Aim::angle).Interpolate());
  }
};

// What a client-only system saw happen to Health, and how often it ran.
struct Sightings {
  int added = 0;
  int removed = 0;
  int updates = 0;
};
Sightings& sightings();

// A world of the records in sim/ecs/testing and Aim, with one stream. Nothing in it moves by itself.
struct TestServer {
  explicit TestServer(const GhostStreamOptions& options = {.player = 1});

  WorldEditor<> edit() { return WorldEditor<>(world); }
  Entity Spawn(Fixed x, GhostMode mode = GhostMode::kInterpolated, EntityProtoId prototype = kGrunt);
  void MoveTo(Entity entity, Fixed x) { edit().Edit<Position>(entity).value.x = x; }
  // Of the world as it is.
  GhostStream::Packed Pack();

  World world;
  std::unique_ptr<Replicator> replicator;
  GhostStream stream;
};

// The mirror has exactly the snapshot's ghosts, and the values of those that are not held.
void ExpectMirrors(const WorldState& mirror, const GhostSnapshot& snapshot);

}  // namespace tactus::test
