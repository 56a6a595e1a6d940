#include "sim/ghosts/model/section_prefetch.h"

#include <span>

#include "sim/base/prefetch.h"

namespace tactus::internal {

void SectionPrefetch::Add(const GhostSection* section) {
  if (section == nullptr || count_ == kMaxSections) return;
  sections_[count_++] = section;
  PrefetchAll(std::span(section, 1));
}

void SectionPrefetch::Finish() const {
  const auto sections = std::span(sections_).first(count_);
  for (const GhostSection* section : sections) {
    Prefetch(section->ids.get());
    PrefetchAll(std::span(section->columns));
  }
  for (const GhostSection* section : sections) {
    Prefetch(section->ids->data());
    for (const GhostColumn& column : section->columns) {
      if (column != nullptr) Prefetch(column.get());
    }
  }
}

}  // namespace tactus::internal
