// Visits cells in order, with the candidates that their agents look at.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sim/systems/steering/neighbor_pass.h"

namespace tactus::internal {

template <int kDimensions>
class CellWalk {
 public:
  using Range = SpatialGrid::Range;

  CellWalk(const NeighborLanes& lanes, Range ranks)
      : lanes_(lanes),
        ranks_(ranks),
        end_(lanes.cells.data() + lanes.cells.size()),
        next_(std::partition_point(lanes.cells.data(), end_, [&](const OccupiedCell& cell) {
          return cell.agents.end <= ranks.begin;
        })) {}

  // Goes to the next cell, or the first. False if there is none.
  bool Next() {
    if (next_ == end_ || next_->agents.begin >= ranks_.end) return false;
    agents_ = {std::max(next_->agents.begin, ranks_.begin), std::min(next_->agents.end, ranks_.end)};
    row_count_ = total_ = 0;
    if (lanes_.grid.dense()) {
      lanes_.grid.ForEachRowAround(next_->cell, [&](Range row) { AddRow(row); });
    } else {
      FindSparseRows(next_->cell);
    }
    ++next_;
    return true;
  }

  Range agents() const { return agents_; }
  // Rows of three cells that together hold every agent near them, and how many that is.
  std::span<const Range> rows() const { return {rows_.data(), row_count_}; }
  uint32_t total() const { return total_; }

  // Calls fn(rank) for each candidate. Of more than kMaxCandidates it takes every nth, which leans no way in
  // particular, and starts one later each tick.
  template <class Fn>
  void ForEachCandidate(Fn fn) const {
    const uint32_t stride = (total_ + kMaxCandidates - 1) / kMaxCandidates;
    uint32_t skip = lanes_.phase % stride;
    for (const Range row : rows()) {
      uint32_t rank = row.begin + skip;
      for (; rank < row.end; rank += stride) fn(rank);
      skip = rank - row.end;
    }
  }

 private:
  static constexpr size_t kRows = kDimensions == 2 ? 3 : 9;

  void AddRow(Range row) {
    rows_[row_count_++] = row;
    total_ += row.end - row.begin;
  }

  // Each row's first cell only ever moves on, so one search at the start replaces one for every cell.
  void FindSparseRows(const SpatialGrid::Cell& cell) {
    for (uint32_t row = 0; row < kRows; ++row) {
      const uint64_t y = cell.y + row % 3;
      const uint64_t z = cell.z + (kDimensions == 2 ? 1 : row / 3);
      if (y == 0 || z == 0) continue;
      const SpatialGrid::Cell first{z - 1, y - 1, cell.x == 0 ? 0 : cell.x - 1};
      const SpatialGrid::Cell last{z - 1, y - 1, cell.x + 1};
      const OccupiedCell*& begin = cursors_[row];
      if (begin == nullptr)
        begin = std::ranges::lower_bound(lanes_.cells.data(), end_, first, std::less(), &OccupiedCell::cell);
      while (begin != end_ && begin->cell < first) ++begin;
      const OccupiedCell* end = begin;
      while (end != end_ && end->cell <= last) ++end;
      if (end != begin) AddRow({begin->agents.begin, end[-1].agents.end});
    }
  }

  const NeighborLanes& lanes_;
  Range ranks_;
  const OccupiedCell* end_;
  const OccupiedCell* next_;
  std::array<const OccupiedCell*, kRows> cursors_{};

  Range agents_;
  std::array<Range, kRows> rows_;
  uint32_t row_count_ = 0;
  uint32_t total_ = 0;
};

}  // namespace tactus::internal
