#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "sim/ecs/schema/entity.h"

namespace tactus::internal {

// Values for looking up by player. Finding one seat takes a search of all of them, so a system that needs
// many gathers them here first. It keeps its memory when it is refilled.
template <class T>
class ByPlayer {
 public:
  struct Entry {
    PlayerId player;
    T value;
  };

  void Clear() { entries_.clear(); }
  void Add(PlayerId player, const T& value) { entries_.push_back({player, value}); }
  // Call after the last Add.
  void Sort() { std::ranges::sort(entries_, std::less(), &Entry::player); }

  // No result may depend on their order.
  std::span<const Entry> All(PlayerId player) const {
    return std::ranges::equal_range(entries_, player, std::less(), &Entry::player);
  }
  // For a player with at most one value. Null for none.
  const T* Find(PlayerId player) const {
    const auto found = std::ranges::lower_bound(entries_, player, std::less(), &Entry::player);
    return found != entries_.end() && found->player == player ? &found->value : nullptr;
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace tactus::internal
