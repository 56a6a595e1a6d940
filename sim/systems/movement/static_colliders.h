#pragma once

#include <memory>
#include <vector>

#include "sim/ecs/world_view.h"
#include "sim/systems/collision/shape_cache.h"
#include "sim/systems/movement/solid.h"

namespace tactus::internal {

// The parts of a world's static colliders that block movers, as solids. Sensors and one-way surfaces do not.
// A part blocks the groups that have the bits of the first 16 layers that it collides with.
class StaticColliders {
 public:
  // Looks only into the chunks that have changed. Returns whether the solids may have.
  bool Refresh(const WorldView& world);

  // In the world's order of iteration. They last until Refresh next returns true.
  const std::vector<Solid>& solids() const { return solids_; }

 private:
  struct Placed {
    friend bool operator==(const Placed&, const Placed&) = default;

    std::shared_ptr<const CachedShape> cached;
    Vec3 position;
    Angle facing;
  };
  struct ChunkRecord {
    ChunkVersion version;
    std::vector<Placed> placed;
  };

  void Read(const WorldView& world, const EntityChunk& chunk);
  void MakeSolids(int dimensions);

  ShapeCache shapes_;
  std::vector<ChunkRecord> chunks_;
  // What Read found.
  std::vector<Placed> read_;
  std::vector<Solid::Hull> hulls_;
  std::vector<Solid> solids_;
};

}  // namespace tactus::internal
