#include "sim/systems/movement/solid_set.h"

#include <algorithm>
#include <cstddef>

namespace tactus::internal {

bool SolidSet::Assign(const std::vector<Solid>& solids) {
  if (solids == solids_) return false;
  // With as much room as the caller has, a count that varies from tick to tick allocates nothing.
  solids_.reserve(solids.capacity());
  items_.reserve(solids.capacity());
  tree_.Reserve(solids.capacity());
  groups_by_link_.reserve(2 * solids.capacity());
  solids_ = solids;
  CenterTree();
  items_.clear();
  for (const Solid& solid : solids_)
    items_.push_back({static_cast<uint32_t>(items_.size()), ToTree(solid.Bounds())});
  tree_.Assign(items_);
  groups_by_link_.resize(2 * solids_.size());
  tree_.Unite(std::span(groups_by_link_), [this](uint32_t id) { return solids_[id].groups(); });
  return true;
}

void SolidSet::CenterTree() {
  constexpr Fixed kNear = 1 << 21;
  to_tree_ = {};
  const Box near = Grown(Box(), kNear);
  if (std::ranges::all_of(solids_, [&](const Solid& solid) { return near.Contains(solid.center()); })) return;
  coordinates_.reserve(solids_.capacity());
  for (Fixed Vec3::* axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    coordinates_.clear();
    for (const Solid& solid : solids_) coordinates_.push_back(solid.center().*axis);
    const auto median = coordinates_.begin() + static_cast<ptrdiff_t>(coordinates_.size() / 2);
    std::ranges::nth_element(coordinates_, median);  // Ties are one value.
    to_tree_.*axis = -std::max(*median, -Fixed::Max());
  }
}

}  // namespace tactus::internal
