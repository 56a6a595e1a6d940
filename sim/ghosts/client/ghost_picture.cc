#include "sim/ghosts/client/ghost_picture.h"

#include <algorithm>
#include <utility>

#include "sim/systems/prediction.h"

namespace tactus::internal {

std::optional<SpawnName> SpawnName::Of(const GhostValues& ghost) {
  const std::optional<SpawnKey> key = ghost.Read<SpawnKey>();
  if (!key) return std::nullopt;
  return SpawnName{ghost.binding->table->archetype().key().prototype, key->input_tick, key->ordinal};
}

std::optional<GhostValues> GhostPicture::Find(Entity ghost) const {
  const auto found = std::ranges::lower_bound(entries_, ghost, std::less(), &Entry::id);
  if (found == entries_.end() || found->id != ghost) return std::nullopt;
  return (*this)[static_cast<size_t>(found - entries_.begin())];
}

void GhostPicture::Clear() {
  entries_.clear();
  lanes_.clear();
  partial = false;
}

void GhostPicture::Add(const GhostValues& ghost) {
  entries_.push_back({ghost.id, ghost.binding, lanes_.size(), ghost.lanes.size()});
  lanes_.insert(lanes_.end(), ghost.lanes.begin(), ghost.lanes.end());
}

void GhostPicture::Sort() {
  const auto order = [](const Entry& entry) { return std::pair(entry.id, entry.first); };
  if (!std::ranges::is_sorted(entries_, std::less(), order)) std::ranges::sort(entries_, std::less(), order);
  entries_.erase(std::ranges::unique(entries_, std::equal_to(), &Entry::id).begin(), entries_.end());
}

bool GhostPicture::SameAs(const GhostPicture& other) const {
  if (size() != other.size()) return false;
  for (size_t i = 0; i < size(); ++i) {
    const GhostValues a = (*this)[i], b = other[i];
    if (a.id != b.id || a.binding != b.binding || !std::ranges::equal(a.lanes, b.lanes)) return false;
  }
  return true;
}

}  // namespace tactus::internal
