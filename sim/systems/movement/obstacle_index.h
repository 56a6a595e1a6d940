#pragma once

#include <cstdint>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/rules_version.h"
#include "sim/ecs/world_view.h"
#include "sim/systems/movement/solid.h"

namespace tactus::internal {

// The longest step of a tick that is swept: more than the greatest MaxSpeed at one tick a second.
inline constexpr Fixed kMaxStep = 1 << 20;

// A world's obstacles in a tree of boxes, which is built again only when one of them changes.
class ObstacleIndex {
 public:
  // Call this before obstacles take their steps, and the next Refresh gives each solid its travel. No entity
  // may be added, removed or restructured in between.
  void NoteStarts(const WorldView& world);
  void Refresh(const WorldView& world);

  bool empty() const { return solids_.empty(); }
  bool has_moving() const { return has_moving_; }
  // The world's, at the last Refresh.
  uint32_t rules_version() const { return rules_version_; }
  // Calls fn for each solid that blocks one of `groups` and whose bounds touch `box`. No result may depend on
  // the order, since a client that predicts knows only some of them.
  void ForEachNear(const Box& box, uint16_t groups, FunctionRef<void(const Solid&)> fn) const;

 private:
  // In depth-first order. A leaf's `end` is the next node.
  struct Node {
    Box bounds;
    uint32_t end;
    uint32_t solid;
  };

  void Build(uint32_t begin, uint32_t end);

  uint32_t rules_version_ = kRulesVersion;
  bool has_moving_ = false;
  std::vector<Vec3> starts_;
  std::vector<Solid> solids_;
  std::vector<Solid> current_;
  std::vector<uint32_t> order_;
  std::vector<Node> nodes_;
};

}  // namespace tactus::internal
