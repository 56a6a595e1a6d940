#include "sim/ghosts/model/ghost_snapshot.h"

#include <algorithm>

namespace tactus {
namespace {

bool SectionsAreEqual(const std::shared_ptr<const GhostSection>& a,
                      const std::shared_ptr<const GhostSection>& b) {
  if (a->layout->key() != b->layout->key() || *a->ids != *b->ids) return false;
  for (uint32_t row = 0; row < a->size(); ++row) {
    if (a->IsHeld(row) != b->IsHeld(row) || !a->RowEquals(row, *b, row)) return false;
  }
  return true;
}

}  // namespace

std::optional<uint32_t> GhostSection::FindRow(Entity ghost) const {
  const auto found = std::ranges::lower_bound(*ids, ghost.slot(), std::less(), &Entity::slot);
  if (found == ids->end() || *found != ghost) return std::nullopt;
  return static_cast<uint32_t>(found - ids->begin());
}

std::span<const Lane> GhostSection::Items(uint32_t buffer, uint32_t row) const {
  if (buffers[buffer] == nullptr) return layout->buffers()[buffer].initial;
  const GhostItems& items = *buffers[buffer];
  const uint32_t begin = row == 0 ? 0 : items.ends[row - 1];
  return std::span(items.lanes).subspan(begin, items.ends[row] - begin);
}

bool GhostSection::RowEquals(uint32_t row, const GhostSection& other, uint32_t other_row) const {
  for (uint32_t column = 0; column < columns.size(); ++column) {
    if (Value(column, row) != other.Value(column, other_row)) return false;
  }
  for (uint32_t buffer = 0; buffer < buffers.size(); ++buffer) {
    if (!std::ranges::equal(Items(buffer, row), other.Items(buffer, other_row))) return false;
  }
  return true;
}

void GhostSection::Read(const GhostLayout::Part& part, uint32_t row, std::vector<Lane>& lanes) const {
  if (!part.component->is_buffer) {
    lanes.assign(part.initial.begin(), part.initial.end());
    for (uint32_t index = part.first_column; index < part.first_column + part.column_count; ++index) {
      const GhostLayout::Column& column = layout->columns()[index];
      lanes[column.lane] = column.quantizer.Restore(Value(index, row));
    }
    return;
  }
  lanes.clear();
  if (!part.buffer) return;
  const std::span<const Lane> items = Items(*part.buffer, row);
  for (auto value = items.begin(); value != items.end();) {
    const auto item = lanes.insert(lanes.end(), part.initial.begin(), part.initial.end());
    for (const GhostLayout::Column& column : layout->buffers()[*part.buffer].item)
      item[column.lane] = column.quantizer.Restore(*value++);
  }
}

size_t GhostSnapshot::ghost_count() const {
  size_t count = 0;
  for (const auto& section : sections) count += section->size();
  return count;
}

std::optional<GhostRef> GhostSnapshot::Find(Entity ghost) const {
  for (const auto& section : sections) {
    if (const std::optional<uint32_t> row = section->FindRow(ghost)) return GhostRef{section.get(), *row};
  }
  return std::nullopt;
}

const GhostSection* GhostSnapshot::SearchSections(const GhostLayoutKey& key, size_t likely) const {
  // A section that came or went has moved the later ones a little.
  constexpr size_t kReach = 2;
  for (size_t i = likely - std::min(likely, kReach); i < std::min(likely + kReach + 1, sections.size());
       ++i) {
    if (&sections[i]->layout->key() == &key) return sections[i].get();
  }
  const auto key_of = [](const std::shared_ptr<const GhostSection>& section) -> const GhostLayoutKey& {
    return section->layout->key();
  };
  const auto found = std::ranges::lower_bound(sections, key, std::less(), key_of);
  return found != sections.end() && key_of(*found) == key ? found->get() : nullptr;
}

bool ArrivesAsSpawn(const GhostSnapshot* baseline, int64_t now, Entity ghost, int64_t spawn_tick) {
  if (baseline == nullptr) return spawn_tick >= now;
  return spawn_tick >= baseline->tick || std::ranges::binary_search(baseline->delayed_spawns, ghost);
}

bool operator==(const GhostSnapshot& a, const GhostSnapshot& b) {
  return a.frame == b.frame && a.tick == b.tick && a.paused == b.paused &&
         std::ranges::equal(a.sections, b.sections, SectionsAreEqual);
}

std::optional<int64_t> GhostUpdate::SpawnTick(Entity ghost) const {
  const auto found = std::ranges::lower_bound(spawned, ghost, std::less(), &GhostSpawn::ghost);
  return found != spawned.end() && found->ghost == ghost ? std::optional(found->tick) : std::nullopt;
}

bool GhostUpdate::LeftView(Entity ghost) const { return std::ranges::binary_search(left_view, ghost); }

}  // namespace tactus
