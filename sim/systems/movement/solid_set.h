#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/collision/box_tree.h"
#include "sim/math/spatial_grid.h"
#include "sim/systems/movement/solid.h"

namespace tactus::internal {

// Solids in the broad phase. Its searches, and their costs, depend only on the solids and their order. Each
// finds only solids that block one of `groups`, and returns how many boxes it looked at.
class SolidSet {
 public:
  // Builds the tree again, unless it holds just these solids. Returns whether it did.
  bool Assign(const std::vector<Solid>& solids);

  std::span<const Solid> solids() const { return solids_; }

  // Calls fn(solid) for each whose bounds touch `box`, until it returns true.
  template <class Fn>
  int64_t FindTouching(const Box& box, uint16_t groups, Fn fn) const {
    int64_t boxes = 0;
    const Box local = ToTree(box);
    if (solids_.size() <= kFewSolids) {
      for (uint32_t id = 0; id < solids_.size(); ++id) {
        if ((solids_[id].groups() & groups) != 0 && Touch(items_[id].box, local) && fn(solids_[id]))
          return id + 1;
      }
      return static_cast<int64_t>(solids_.size());
    }
    tree_.FindTouching(local, Wanted{groups_by_link_.data(), groups, boxes},
                       [&](uint32_t id) { return Touch(items_[id].box, local) && fn(solids_[id]); });
    return boxes;
  }
  // As BoxTree::ForEachAlong, with fn(solid).
  template <class Fn>
  int64_t ForEachAlong(const Box& box, Vec3 step, uint16_t groups, Fn fn) const {
    int64_t boxes = 0;
    tree_.ForEachAlong(ToTree(box), step, Wanted{groups_by_link_.data(), groups, boxes},
                       [&](uint32_t id) { return fn(solids_[id]); });
    return boxes;
  }

 private:
  // A loop over so many is quicker than the tree.
  static constexpr size_t kFewSolids = 8;

  // Tells the tree which of its branches to open, and counts them.
  struct Wanted {
    bool operator()(collision::BoxTree::Link link) const {
      ++boxes;
      return (groups_by_link[link] & groups) != 0;
    }

    const uint16_t* groups_by_link;
    uint16_t groups;
    int64_t& boxes;
  };

  Box ToTree(const Box& box) const {
    if (to_tree_ == Vec3()) return box;
    return {SaturatingSum(box.min, to_tree_), SaturatingSum(box.max, to_tree_)};
  }
  void CenterTree();

  std::vector<Solid> solids_;
  // The tree's own range is limited, so a level that is far from the origin is moved there.
  Vec3 to_tree_;
  std::vector<collision::BoxTree::Item> items_;
  collision::BoxTree tree_;
  std::vector<uint16_t> groups_by_link_;
  std::vector<Fixed> coordinates_;
};

}  // namespace tactus::internal
