#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sim/ghosts/server/ghost_chunk.h"
#include "sim/ghosts/server/ghost_index.h"
#include "sim/ghosts/server/section_capture.h"

namespace tactus::internal {

// SectionCapture's way with a section of a few rows. A system that could write a component seldom changes all
// of it, so this compares each column with the previous section's before it allocates anything. The columns
// that changed share one block, and the encoder passes over the rest.
//
// Reuse one, since it keeps its memory. It keeps nothing else between calls, so it can serve many worlds.
class SmallCapture {
 public:
  // In a larger section, a column that never changed would keep too large a block alive.
  static constexpr size_t kMaxRows = 32;

  // Gives the previous section itself if nothing changed.
  std::shared_ptr<const GhostSection> Capture(const GhostIndex& index,
                                              const SectionCapture::Request& request);

 private:
  // Rows of the section that lie side by side in one chunk.
  struct Run {
    const Table* table;
    uint32_t first_row;
    uint32_t size;

    const std::byte* Cells(const RecordType& type) const {
      return table->Cell(first_row, table->ColumnOf(type.index));
    }
  };

  void FindRuns(const GhostIndex& index, const SectionCapture::Request& request);
  // Lists in written_ the parts that may differ from the previous section's.
  void FindWrittenParts(const SectionCapture::Request& request);
  // These fill values_. The first is for the parts that the game's serializer lists.
  void RunSerializer(const LayoutEntry& entry);
  void CopyComponent(const GhostLayout::Part& part);
  void CopyFlags(const GhostLayout::Part& part);
  // Lists a column in changed_ or reset_, if its values are not those of `old`, which can be null.
  void Compare(uint32_t column, const GhostSection* old);
  void StoreChanges(GhostSection& section) const;

  Lane* ValuesOf(uint32_t column) { return &values_[column * rows_]; }

  const GhostLayout* layout_ = nullptr;
  size_t rows_ = 0;
  std::vector<Run> runs_;
  // Those of the runs, without the same one twice in a row.
  std::vector<GhostTable*> tables_;
  std::vector<uint32_t> written_;
  // By column, then row.
  std::vector<Lane> values_;
  // The columns that have new values, and those that have gone back to the initial ones.
  std::vector<uint32_t> changed_;
  std::vector<uint32_t> reset_;
  std::vector<Lane> lanes_;
  // For a serializer.
  std::vector<std::vector<std::byte>> gathered_;
  std::vector<GhostChunk::Source> sources_;
  std::vector<Lane*> columns_;
};

}  // namespace tactus::internal
