#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sim/ghosts/client/ghost_binding.h"

namespace tactus::internal {

inline Entity EntityIn(Lane lane) { return Entity::FromId(static_cast<uint64_t>(lane)); }
inline Lane LaneOf(Entity entity) { return static_cast<Lane>(entity.id()); }

// One ghost's values, in the lanes of a sample.
struct GhostValues {
  Entity id;
  const GhostBinding* binding;
  std::span<const Lane> lanes;

  std::optional<Vec3> position() const { return binding->PositionIn(lanes); }
  template <class T>
  std::optional<T> Read() const {
    const GhostBinding::Component* component = binding->Find(TypeOf<T>());
    if (component == nullptr) return std::nullopt;
    return FromLanes<T>(lanes.subspan(component->offset, component->type->lane_count));
  }
};

// Which of this client's player's spawns a ghost is, whatever its id.
struct SpawnName {
  EntityProtoId prototype;
  int64_t input_tick = 0;
  int64_t ordinal = 0;

  // Empty for a ghost that came without a SpawnKey.
  static std::optional<SpawnName> Of(const GhostValues& ghost);

  friend auto operator<=>(const SpawnName&, const SpawnName&) = default;
};

// The values of some ghosts at one tick. Its memory is reused, and a GhostValues lasts until it changes.
class GhostPicture {
 public:
  size_t size() const { return entries_.size(); }
  GhostValues operator[](size_t index) const {
    const Entry& entry = entries_[index];
    return {entry.id, entry.binding, std::span(lanes_).subspan(entry.first, entry.count)};
  }
  // It must be sorted.
  std::optional<GhostValues> Find(Entity ghost) const;

  void Clear();
  void Add(const GhostValues& ghost);
  // By id. Of those with the same id, the first that was added stays.
  void Sort();
  // Replaces each id, and each reference to one, with rename(id). It is sorted afterwards.
  template <class Fn>
  void Rename(Fn rename) {
    for (Entry& entry : entries_) {
      entry.id = rename(entry.id);
      entry.binding->ForEachReference(std::span(lanes_).subspan(entry.first, entry.count),
                                      [&](Lane& lane) { lane = LaneOf(rename(EntityIn(lane))); });
    }
    Sort();
  }

  // Both must be sorted.
  bool SameAs(const GhostPicture& other) const;

  // The predictor had entities besides these, which no snapshot can be compared with.
  bool partial = false;

 private:
  struct Entry {
    Entity id;
    const GhostBinding* binding;
    size_t first;
    size_t count;
  };

  std::vector<Entry> entries_;
  std::vector<Lane> lanes_;
};

}  // namespace tactus::internal
