#include "sim/ghosts/model/snapshot_diff.h"

#include <algorithm>
#include <vector>

#include "sim/ghosts/model/section_rows.h"

namespace tactus {
namespace {

// The rows of `from` whose ghosts are not in the same section of `to`, in order of id.
std::vector<GhostRef> RowsThatLeaveTheirSection(const GhostSnapshot& from, const GhostSnapshot& to) {
  std::vector<GhostRef> rows;
  ForEachRowNotIn(from, &to, [&](GhostRef ghost) { rows.push_back(ghost); });
  std::ranges::stable_sort(rows, std::less(), &GhostRef::id);
  return rows;
}

const GhostRef* FindIn(const std::vector<GhostRef>& rows, Entity ghost) {
  const auto found = std::ranges::lower_bound(rows, ghost, std::less(), &GhostRef::id);
  return found != rows.end() && found->id() == ghost ? &*found : nullptr;
}

}  // namespace

void ForEachChangedGhost(const GhostSnapshot* before, const GhostSnapshot& after,
                         FunctionRef<void(const GhostRef*, const GhostRef*)> visit) {
  std::vector<GhostRef> departed;
  if (before != nullptr) departed = RowsThatLeaveTheirSection(*before, after);
  if (!departed.empty()) {
    const std::vector<GhostRef> arrived = RowsThatLeaveTheirSection(after, *before);
    for (const GhostRef& ghost : departed) {
      if (FindIn(arrived, ghost.id()) == nullptr) visit(&ghost, nullptr);
    }
  }
  for (const auto& section : after.sections) {
    const GhostSection* old = before == nullptr ? nullptr : before->FindSection(section->layout->key());
    if (old == section.get()) continue;
    PairRows(IdsOf(old), *section->ids, [&](uint32_t old_row, uint32_t row) {
      if (row == kNoRow) return;
      const GhostRef was{old, old_row};
      const GhostRef is{section.get(), row};
      if (old_row == kNoRow) {
        visit(FindIn(departed, is.id()), &is);
      } else if (!section->RowEquals(row, *old, old_row)) {
        visit(&was, &is);
      }
    });
  }
}

}  // namespace tactus
