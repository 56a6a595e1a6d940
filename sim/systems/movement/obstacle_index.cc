#include "sim/systems/movement/obstacle_index.h"

#include <algorithm>

namespace tactus::internal {

void ObstacleIndex::NoteStarts(const WorldView& world) {
  starts_.clear();
  world.Each<IncludePaused>(
      [&](const Obstacle&, const Position& position) { starts_.push_back(position.value); });
}

void ObstacleIndex::Refresh(const WorldView& world) {
  rules_version_ = world.rules_version();
  budget_.Reset(rules_version_ > 1);
  dimensions_ = world.settings().dimensions;
  current_.clear();
  world.Each<IncludePaused>([&](const Obstacle& obstacle, const Position& position) {
    const Vec3 start = starts_.empty() ? position.value : starts_[current_.size()];
    const bool swept = start != position.value && WithinDistance(start, position.value, kMaxStep);
    current_.emplace_back(obstacle, position.value, dimensions_, swept ? position.value - start : Vec3());
  });
  starts_.clear();
  if (layers_[kObstacles].Assign(current_)) has_moving_ = std::ranges::any_of(current_, &Solid::is_moving);
  if (colliders_.Refresh(world)) layers_[kColliders].Assign(colliders_.solids());
}

void ObstacleIndex::MergeTiles() {
  if (rules_version_ == 1) return;
  for (Layer& layer : layers_) layer.MergeTiles(dimensions_);
}

bool ObstacleIndex::Layer::Assign(const std::vector<Solid>& solids) {
  if (!plain_.Assign(solids)) return false;
  tiles_ = Tiles::kUnmerged;
  return true;
}

void ObstacleIndex::Layer::MergeTiles(int dimensions) {
  if (tiles_ != Tiles::kUnmerged) return;
  const std::vector<Solid>& merged = merger_.Merge(plain_.solids(), dimensions);
  tiles_ = merged.size() < plain_.solids().size() ? Tiles::kMerged : Tiles::kNoneToMerge;
  if (tiles_ == Tiles::kMerged) merged_.Assign(merged);
}

}  // namespace tactus::internal
