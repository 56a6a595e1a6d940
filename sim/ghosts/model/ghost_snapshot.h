// What one client knows of a world at one frame. The server and the client hold equal ones.
// All of it is immutable, and parts that did not change are shared between snapshots and clients.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/ecs/schema/entity.h"
#include "sim/ecs/schema/reflect.h"
#include "sim/ghosts/model/ghost_layout.h"

namespace tactus {

// One quantised lane of every row. Null stands for the layout's initial value in each.
using GhostColumn = std::shared_ptr<const Lane[]>;

namespace internal {

// Whether two columns of one or more rows are equal. The first row usually settles it, without a call.
inline bool SameLanes(const Lane* a, const Lane* b, size_t rows) {
  return a[0] == b[0] && (rows == 1 || std::equal(a + 1, a + rows, b + 1));
}

}  // namespace internal

// One buffer of every row.
struct GhostItems {
  // Where each row's lanes end.
  std::vector<uint32_t> ends;
  std::vector<Lane> lanes;
};

// The ghosts that have one layout, a row each.
struct GhostSection {
  std::shared_ptr<const GhostLayout> layout;
  // In order of slot, and never empty.
  std::shared_ptr<const std::vector<Entity>> ids;
  // One for each of the layout's.
  std::vector<GhostColumn> columns;
  // Null stands for the layout's initial items in every row.
  std::vector<std::shared_ptr<const GhostItems>> buffers;
  // Empty, or a flag for each row. A held row did not fit the byte budget: it repeats the baseline,
  // and says nothing about this frame.
  std::vector<uint8_t> held;

  uint32_t size() const { return static_cast<uint32_t>(ids->size()); }
  bool IsHeld(uint32_t row) const { return !held.empty() && held[row] != 0; }
  std::optional<uint32_t> FindRow(Entity ghost) const;

  // Quantised.
  Lane Value(uint32_t column, uint32_t row) const {
    return columns[column] ? columns[column][row] : layout->columns()[column].initial;
  }
  std::span<const Lane> Items(uint32_t buffer, uint32_t row) const;
  // `other` has the same layout key.
  bool RowEquals(uint32_t row, const GhostSection& other, uint32_t other_row) const;

  // A component as a client sees it, in the lanes of its type: those of all items, for a buffer.
  void Read(const GhostLayout::Part& part, uint32_t row, std::vector<Lane>& lanes) const;
  bool IsEnabled(const GhostLayout::Part& part, uint32_t row) const {
    return !part.enabled_column || Value(*part.enabled_column, row) != 0;
  }
};

// One ghost of a snapshot, which must outlive it.
struct GhostRef {
  const GhostSection* section = nullptr;
  uint32_t row = 0;

  Entity id() const { return (*section->ids)[row]; }

  // Empty if the ghost lacks the component, or the schema was not decoded with T's game.
  template <class T>
  std::optional<T> Read() const {
    static_assert(internal::kOptions<T>.role != RecordRole::kBuffer, "read a buffer with GhostSection::Read");
    const GhostLayout::Part* part = section->layout->FindPart(TypeOf<T>());
    if (part == nullptr || part->component->record == nullptr) return std::nullopt;
    std::vector<Lane> lanes;
    section->Read(*part, row, lanes);
    return FromLanes<T>(lanes);
  }
};

struct GhostSnapshot {
  uint64_t frame = 0;
  int64_t tick = 0;
  bool paused = false;
  // In order of layout key. A ghost moves to another when it gains or loses a component, or changes hands.
  std::vector<std::shared_ptr<const GhostSection>> sections;
  // Only the server has these: ghosts that spawned in view, but that the byte budget has so far left out. In
  // order of id.
  std::vector<Entity> delayed_spawns;

  // Singletons and seats, which are in Domain::kHidden, count too.
  size_t ghost_count() const;
  std::optional<GhostRef> Find(Entity ghost) const;
  // Null if there is none. It is quickest if the key is that of the layout of sections[likely].
  const GhostSection* FindSection(const GhostLayoutKey& key, size_t likely = 0) const {
    if (likely < sections.size() && &sections[likely]->layout->key() == &key) return sections[likely].get();
    return SearchSections(key, likely);
  }

 private:
  const GhostSection* SearchSections(const GhostLayoutKey& key, size_t likely) const;
};

// Whether a ghost that arrives at tick `now` counts as spawned, and not as having come into view. `baseline`
// is the newest, or null.
bool ArrivesAsSpawn(const GhostSnapshot* baseline, int64_t now, Entity ghost, int64_t spawn_tick);

// Whether two snapshots have the same frame, ghosts and values, however they are stored.
bool operator==(const GhostSnapshot& a, const GhostSnapshot& b);

struct GhostSpawn {
  Entity ghost;
  int64_t tick = 0;

  friend bool operator==(GhostSpawn, GhostSpawn) = default;
};

// A snapshot, with why its ghosts came and went. Both lists are in order of id. They can name more
// than differs from the snapshot that the client saw last, so use them only to explain a difference.
struct GhostUpdate {
  std::shared_ptr<const GhostSnapshot> snapshot;
  // Ghosts that are new to the world. Any other new one came into view.
  std::vector<GhostSpawn> spawned;
  // Ghosts that are gone from the snapshot but still exist. Any other that is gone was destroyed.
  std::vector<Entity> left_view;

  std::optional<int64_t> SpawnTick(Entity ghost) const;
  bool LeftView(Entity ghost) const;
};

// Pairs the rows of two sections' ids. Calls fn(row in a, row in b), with kNoRow on the side that lacks the
// ghost.
inline constexpr uint32_t kNoRow = ~uint32_t{0};
template <class Fn>
void PairRows(std::span<const Entity> a, std::span<const Entity> b, Fn fn) {
  uint32_t i = 0, j = 0;
  while (i < a.size() && j < b.size()) {
    if (a[i] == b[j]) [[likely]] {
      fn(i++, j++);
    } else if (a[i].slot() <= b[j].slot()) {
      fn(i++, kNoRow);
    } else {
      fn(kNoRow, j++);
    }
  }
  while (i < a.size()) fn(i++, kNoRow);
  while (j < b.size()) fn(kNoRow, j++);
}

}  // namespace tactus
