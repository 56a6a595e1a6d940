#pragma once

#include <array>
#include <cstddef>

#include "sim/ghosts/model/ghost_snapshot.h"

namespace tactus::internal {

// Loads sections into the cache side by side. When hundreds of matches take turns on a core, following each
// section's pointers in turn spends most of its time waiting for memory.
class SectionPrefetch {
 public:
  // Ignores null, and all sections past the first few. The section must outlive Finish.
  void Add(const GhostSection* section);
  // Starts loading their ids and columns.
  void Finish() const;

 private:
  // More than these would push each other out of the cache.
  static constexpr size_t kMaxSections = 192;

  std::array<const GhostSection*, kMaxSections> sections_;
  size_t count_ = 0;
};

}  // namespace tactus::internal
