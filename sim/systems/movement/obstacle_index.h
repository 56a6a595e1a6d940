#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/ecs/rules_version.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/movement/solid_set.h"
#include "sim/systems/movement/static_colliders.h"
#include "sim/systems/movement/tile_merger.h"
#include "sim/systems/movement/work_budget.h"

namespace tactus::internal {

// The longest step of a tick that is swept: more than the greatest MaxSpeed at one tick a second.
inline constexpr Fixed kMaxStep = 1 << 20;

// What blocks a world's movers: its obstacles, and apart from them its static colliders. So an obstacle that
// moves costs nothing for each wall of the level.
class ObstacleIndex {
 public:
  // Solids whose trees are built again only when one of them changes.
  class Layer {
   public:
    // Returns whether they differ from the last.
    bool Assign(const std::vector<Solid>& solids);
    void MergeTiles(int dimensions);

    bool has_merged_tiles() const { return tiles_ == Tiles::kMerged; }
    // If `merged`, it fills the same space with each row or block of tiles as one box.
    const SolidSet& set(bool merged) const { return merged && has_merged_tiles() ? merged_ : plain_; }

   private:
    enum class Tiles : uint8_t { kUnmerged, kNoneToMerge, kMerged };

    Tiles tiles_ = Tiles::kUnmerged;
    SolidSet plain_;
    TileMerger merger_;
    SolidSet merged_;
  };

  // Call this before obstacles take their steps, and the next Refresh gives each solid its travel. No entity
  // may be added, removed or restructured in between.
  void NoteStarts(const WorldView& world);
  void Refresh(const WorldView& world);
  // Call this after each Refresh to use merged tiles. It works only when the obstacles have changed.
  void MergeTiles();

  bool empty() const { return size() == 0; }
  size_t size() const { return layers_[kObstacles].set(false).solids().size() + colliders_.solids().size(); }
  bool has_moving() const { return has_moving_; }
  // The world's, at the last Refresh.
  uint32_t rules_version() const { return rules_version_; }
  // For ObstacleSearch, through which every query goes.
  std::span<const Layer> layers(bool with_colliders) const {
    return std::span(layers_).first(with_colliders && !colliders_.solids().empty() ? 2 : 1);
  }
  // Under rules 1 no tiles are merged.
  bool has_merged_tiles() const {
    return rules_version_ > 1 &&
           (layers_[kObstacles].has_merged_tiles() || layers_[kColliders].has_merged_tiles());
  }
  // The obstacles, with their tiles merged.
  const SolidSet& merged_tree() const { return layers_[kObstacles].set(has_merged_tiles()); }
  // Of all searches since the last Refresh. Its owner must fail the world if it is exhausted. Under rules 1,
  // which had no limit, it never is.
  WorkBudget& budget() const { return budget_; }

 private:
  static constexpr size_t kObstacles = 0, kColliders = 1;

  uint32_t rules_version_ = kRulesVersion;
  int dimensions_ = 2;
  bool has_moving_ = false;
  std::vector<Vec3> starts_;
  std::vector<Solid> current_;
  StaticColliders colliders_;
  std::array<Layer, 2> layers_;
  mutable WorkBudget budget_;
};

}  // namespace tactus::internal
