#include "sim/math/spatial_grid.h"

#include <numeric>

namespace tactus::internal {
namespace {

// With more cells than this, sorting the points is cheaper than visiting the cells.
uint64_t MostDenseCells(size_t points) { return 16 * uint64_t{points} + 256; }

// Whether the product is at most `limit`, which is below 2^32.
bool ProductIsAtMost(uint64_t a, uint64_t b, uint64_t c, uint64_t limit) {
  return a <= limit && b <= limit && c <= limit && a * b <= limit && a * b * c <= limit;
}

}  // namespace

void SpatialGrid::Reset(const Box& box, Fixed cell_size, size_t count) {
  box_ = count == 0 ? Box() : box;
  cells_per_raw_ = UINT64_MAX / static_cast<uint64_t>(std::max<int64_t>(cell_size.raw(), 2));
  last_ = {CellOf(box_.max.z, box_.min.z), CellOf(box_.max.y, box_.min.y), CellOf(box_.max.x, box_.min.x)};
  dense_ = ProductIsAtMost(last_.x + 1, last_.y + 1, last_.z + 1, MostDenseCells(count));
  inserted_ = 0;
  ranks_.resize(count);
  if (dense_) {
    starts_.reserve(MostDenseCells(count) + 2);  // So that a spreading crowd does not allocate.
    starts_.assign(size_t{Key(last_)} + 3, 0);
  } else {
    sparse_.resize(count);
  }
}

void SpatialGrid::Sort() {
  if (dense_) {
    // Counts are two places on, so that handing out ranks leaves each cell's start in its own place.
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (uint32_t& rank : ranks_) rank = starts_[rank + 1]++;
  } else {
    std::ranges::sort(sparse_);  // No two are equal.
    for (uint32_t rank = 0; rank < inserted_; ++rank) ranks_[sparse_[rank].index] = rank;
  }
}

SpatialGrid::Range SpatialGrid::SparseRow(const Cell& first, uint64_t last_x) const {
  const auto begin = std::ranges::lower_bound(sparse_, first, std::less(), &SparseEntry::cell);
  const auto end = std::ranges::upper_bound(begin, sparse_.end(), Cell{first.z, first.y, last_x}, std::less(),
                                            &SparseEntry::cell);
  return {static_cast<uint32_t>(begin - sparse_.begin()), static_cast<uint32_t>(end - sparse_.begin())};
}

void SpatialGrid::ForEachRangeNear(const Box& box, FunctionRef<void(Range)> fn) const {
  const Cell first = CellOf(box_.Clamp(box.min));
  const Cell last = CellOf(box_.Clamp(box.max));
  if (ProductIsAtMost(last.y - first.y + 1, last.z - first.z + 1, 1, inserted_)) {
    ForEachRow(first, last, fn);
  } else {
    fn({0, inserted_});
  }
}

}  // namespace tactus::internal
