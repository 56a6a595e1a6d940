#include "sim/ghosts/model/section_rows.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace tactus {
namespace {

// Null if no row is left. `ghosts` is in order of id.
std::shared_ptr<const GhostSection> Without(const std::shared_ptr<const GhostSection>& section,
                                            std::span<const Entity> ghosts) {
  const auto is_listed = [&](Entity ghost) { return std::ranges::binary_search(ghosts, ghost); };
  const auto is_row = [&](Entity ghost) { return section->FindRow(ghost).has_value(); };
  if (ghosts.size() < section->size() ? std::ranges::none_of(ghosts, is_row)
                                      : std::ranges::none_of(*section->ids, is_listed))
    return section;
  std::vector<GhostRef> rows;
  std::vector<uint8_t> held;
  for (GhostRef ghost{section.get()}; ghost.row < section->size(); ++ghost.row) {
    if (is_listed(ghost.id())) continue;
    rows.push_back(ghost);
    if (!section->held.empty()) held.push_back(section->held[ghost.row]);
  }
  if (rows.empty()) return nullptr;
  GhostSection rest = GatherRows(rows);
  rest.held = std::move(held);
  return std::make_shared<GhostSection>(std::move(rest));
}

}  // namespace

GhostSection GatherRows(std::span<const GhostRef> rows) {
  const GhostSection& first = *rows[0].section;
  const auto ids = std::make_shared<std::vector<Entity>>(rows.size());
  std::ranges::transform(rows, ids->begin(), &GhostRef::id);
  GhostSection gathered{first.layout, ids, std::vector<GhostColumn>(first.columns.size())};
  for (uint32_t column = 0; column < first.columns.size(); ++column) {
    if (std::ranges::all_of(rows, [column](GhostRef row) { return row.section->columns[column] == nullptr; }))
      continue;
    const auto values = std::make_shared<Lane[]>(rows.size());
    std::ranges::transform(rows, values.get(),
                           [column](GhostRef row) { return row.section->Value(column, row.row); });
    gathered.columns[column] = values;
  }
  for (uint32_t buffer = 0; buffer < first.buffers.size(); ++buffer) {
    const auto items = std::make_shared<GhostItems>();
    for (const GhostRef row : rows) {
      const std::span<const Lane> lanes = row.section->Items(buffer, row.row);
      items->lanes.insert(items->lanes.end(), lanes.begin(), lanes.end());
      items->ends.push_back(static_cast<uint32_t>(items->lanes.size()));
    }
    gathered.buffers.push_back(items);
  }
  return gathered;
}

std::shared_ptr<const GhostSnapshot> WithoutRepeats(std::shared_ptr<const GhostSnapshot> snapshot) {
  const auto& sections = snapshot->sections;
  std::shared_ptr<GhostSnapshot> changed;
  // The ghosts of the sections from `listed` on that have this domain and prototype.
  std::vector<Entity> later;
  size_t listed = sections.size();
  for (size_t next = sections.size(); next-- > 1;) {
    const GhostLayoutKey &key = sections[next - 1]->layout->key(), &after = sections[next]->layout->key();
    if (key.domain != after.domain || key.prototype != after.prototype) {
      later.clear();
      listed = next;
    } else if (key.owner != after.owner || key.predicted != after.predicted) {
      for (; listed > next; --listed)
        later.insert(later.end(), sections[listed - 1]->ids->begin(), sections[listed - 1]->ids->end());
      std::ranges::sort(later);
    }
    std::shared_ptr<const GhostSection> rest = Without(sections[next - 1], later);
    if (rest == sections[next - 1]) continue;
    if (changed == nullptr) changed = std::make_shared<GhostSnapshot>(*snapshot);
    changed->sections[next - 1] = std::move(rest);
  }
  if (changed == nullptr) return snapshot;
  std::erase(changed->sections, nullptr);
  return changed;
}

}  // namespace tactus
