#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sim/ecs/world_view.h"
#include "sim/math/spatial_grid.h"

namespace tactus::internal {

// The entities of the SteeringGroups that behaviours aim at.
class TargetIndex {
 public:
  // In each row of cells, a search looks at no more than this many, evenly spread.
  static constexpr uint32_t kMaxRowCandidates = 64;

  void Rebuild(const WorldView& world);

  // The nearest entity but `self` within `range`, among groups that a built-in behaviour named at Rebuild.
  // Of two that are equally near, it is the one with the lower id.
  std::optional<Entity> Nearest(Vec3 from, Fixed range, uint16_t groups, Entity self) const;

 private:
  struct Member {
    Vec3 position;
    Entity entity;
  };
  struct Group {
    // The longest with which it is searched, or 0.
    Fixed range;
    Fixed cell_size;
    Box bounds;
    SpatialGrid grid;
    std::vector<Member> by_rank;
  };

  template <class Behavior>
  void NoteRanges(const WorldView& world);
  void Sort(const WorldView& world, uint16_t bit, Group& group);

  std::array<Group, 16> groups_;
  std::vector<Member> members_;
};

}  // namespace tactus::internal
