#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "sim/ghosts/server/ghost_chunk.h"
#include "sim/ghosts/server/ghost_index.h"

namespace tactus::internal {

// The first step of encoding: copies ghosts out of the world's chunks into a quantised section.
// Reuse one, since it keeps its memory.
class SectionCapture {
 public:
  struct Request {
    const LayoutEntry& entry;
    const std::shared_ptr<const std::vector<Entity>>& ids;
    // If the ids are all the rows of one table.
    GhostTable* whole_table = nullptr;
    // An earlier section with the same ids, whose unchanged columns are shared; or null.
    const LayoutEntry::Captured* previous = nullptr;
    bool use_serializer = true;

    bool HasPreSerialize() const {
      return use_serializer && entry.serializer != nullptr && entry.serializer->pre_serialize != nullptr;
    }
  };

  explicit SectionCapture(const GhostIndex& index) : index_(index) {}

  // Gives the previous section itself if nothing changed.
  std::shared_ptr<const GhostSection> Capture(const Request& request);

 private:
  // Shares or leaves null what it can, and lists the rest in wanted_. False if it shared everything.
  bool Plan(const Request& request, GhostSection& section);
  void CopyWholeTable(const Request& request, GhostSection& section);
  void CopyScattered(const Request& request, const GhostSection& section);
  // `components_of(part)` gives the run's components, side by side.
  template <class ComponentsOf>
  void CopyRun(const Request& request, size_t first_row, size_t size, ComponentsOf components_of);
  void CopyFlags(const GhostLayout::Part& part, GhostSection& section) const;

  const GhostIndex& index_;
  // By part.
  std::vector<uint8_t> wanted_;
  std::vector<std::vector<std::byte>> gathered_;
  // By column.
  std::vector<Lane*> columns_;
  std::vector<Lane*> run_columns_;
  std::vector<GhostChunk::Source> sources_;
  std::vector<TableView::Row> locations_;
  std::vector<Lane> lanes_;
};

// Sets one of a section's buffers from the state.
void CopyBuffer(TableView view, const GhostLayout::Part& part, GhostSection& section,
                std::vector<Lane>& scratch);

}  // namespace tactus::internal
