// Compares the rows of sections, and makes sections from the rows of others.
#pragma once

#include <memory>
#include <span>

#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus {

// None for null.
inline std::span<const Entity> IdsOf(const GhostSection* section) {
  return section == nullptr ? std::span<const Entity>() : *section->ids;
}

// Calls fn(GhostRef) for each ghost of `snapshot` that is not in the same section of `other`, which may be
// null.
template <class Fn>
void ForEachRowNotIn(const GhostSnapshot& snapshot, const GhostSnapshot* other, Fn fn) {
  for (const auto& section : snapshot.sections) {
    const auto place = static_cast<size_t>(&section - snapshot.sections.data());
    const GhostSection* same = other == nullptr ? nullptr : other->FindSection(section->layout->key(), place);
    if (same != nullptr && same->ids == section->ids) continue;
    PairRows(*section->ids, IdsOf(same), [&](uint32_t row, uint32_t other_row) {
      if (other_row == kNoRow) fn(GhostRef{section.get(), row});
    });
  }
}

// The rows must have one layout key and be in order of slot, and there must be some. None is held.
GhostSection GatherRows(std::span<const GhostRef> rows);

// A PACKED snapshot can repeat a client's own ghosts in the section that everyone else gets, so that all
// share its encoding. This gives the snapshot as the client sees it: the same object, if nothing is repeated.
std::shared_ptr<const GhostSnapshot> WithoutRepeats(std::shared_ptr<const GhostSnapshot> snapshot);

}  // namespace tactus
