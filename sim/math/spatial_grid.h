#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/base/inlining.h"
#include "sim/math/vector.h"
#include "sim/math/wide.h"

namespace tactus::internal {

// The smallest box that holds the points it is given.
struct BoundingBox {
  void Include(Vec3 p) {
    box.min = {std::min(box.min.x, p.x), std::min(box.min.y, p.y), std::min(box.min.z, p.z)};
    box.max = {std::max(box.max.x, p.x), std::max(box.max.y, p.y), std::max(box.max.z, p.z)};
  }

  Box box = {{Fixed::Max(), Fixed::Max(), Fixed::Max()}, {Fixed::Min(), Fixed::Min(), Fixed::Min()}};
};

// The smallest box that holds these points.
template <class... Points>
Box BoxAround(Points... points) {
  BoundingBox bounds;
  (bounds.Include(points), ...);
  return bounds.box;
}

// Sums that stop at the ends of the range, where + would wrap.
inline Fixed SaturatingSum(Fixed a, Fixed b) { return Fixed::FromRaw(SaturatingAdd(a.raw(), b.raw())); }
inline Vec3 SaturatingSum(Vec3 a, Vec3 b) {
  return {SaturatingSum(a.x, b.x), SaturatingSum(a.y, b.y), SaturatingSum(a.z, b.z)};
}

// The box with a margin on every side. It saturates.
inline Box Grown(const Box& box, Fixed margin) {
  const Vec3 shift{margin, margin, margin};
  return {SaturatingSum(box.min, -shift), SaturatingSum(box.max, shift)};
}

// Sorts points into cubic cells: by z, then y, then x, then order of insertion. A point's place in
// that order is its rank. Memory follows the number of points, however far apart they are: a full
// grid is counted into an array and a sparse one is sorted, with the same result.
class SpatialGrid {
 public:
  struct Cell {
    uint64_t z = 0, y = 0, x = 0;

    friend auto operator<=>(const Cell&, const Cell&) = default;
  };
  // Of ranks.
  struct Range {
    uint32_t begin = 0, end = 0;
  };

  // Call Reset, then Insert `count` times with points inside `box`, then Sort. Points that are
  // within `cell_size` of each other end up in one cell or in adjacent ones.
  void Reset(const Box& box, Fixed cell_size, size_t count);
  void Insert(Vec3 point) {
    const Cell cell = CellOf(point);
    if (dense_) {
      const uint32_t key = Key(cell);
      ranks_[inserted_++] = key;
      ++starts_[key + 2];
    } else {
      sparse_[inserted_] = {cell, inserted_};
      ++inserted_;
    }
  }
  void Sort();

  // Whether Row takes constant time. Otherwise it searches.
  bool dense() const { return dense_; }

  // By order of insertion.
  std::span<const uint32_t> ranks() const { return ranks_; }

  // The points of the cells from `first` to the one at `last_x`, in the same row.
  Range Row(const Cell& first, uint64_t last_x) const {
    if (!dense_) return SparseRow(first, last_x);
    return {starts_[Key(first)], starts_[Key({first.z, first.y, last_x}) + 1]};
  }

  // Calls fn(cell, range) for each cell that has points, in order.
  template <class Fn>
  void ForEachCell(Fn fn) const;

  // Calls fn(range) for the 3 by 3 by 3 cells around one, a row at a time, leaving out empty rows.
  template <class Fn>
  TACTUS_ALWAYS_INLINE void ForEachRowAround(const Cell& cell, Fn fn) const {
    const auto before = [](uint64_t at) { return at == 0 ? 0 : at - 1; };
    ForEachRow({before(cell.z), before(cell.y), before(cell.x)},
               {std::min(cell.z + 1, last_.z), std::min(cell.y + 1, last_.y), std::min(cell.x + 1, last_.x)},
               fn);
  }

  // Calls fn with ranges that hold every point inside `box`, once, and others too.
  void ForEachRangeNear(const Box& box, FunctionRef<void(Range)> fn) const;

 private:
  struct SparseEntry {
    Cell cell;
    uint32_t index;

    friend auto operator<=>(const SparseEntry&, const SparseEntry&) = default;
  };

  TACTUS_ALWAYS_INLINE uint64_t CellOf(Fixed at, Fixed min) const {
    return High(Product(static_cast<uint64_t>(at.raw()) - static_cast<uint64_t>(min.raw()), cells_per_raw_));
  }
  TACTUS_ALWAYS_INLINE Cell CellOf(Vec3 p) const {
    return {last_.z == 0 ? 0 : CellOf(p.z, box_.min.z), CellOf(p.y, box_.min.y), CellOf(p.x, box_.min.x)};
  }
  uint32_t Key(const Cell& cell) const {
    return static_cast<uint32_t>((cell.z * (last_.y + 1) + cell.y) * (last_.x + 1) + cell.x);
  }
  Range SparseRow(const Cell& first, uint64_t last_x) const;

  template <class Fn>
  TACTUS_ALWAYS_INLINE void ForEachRow(const Cell& first, const Cell& last, Fn fn) const {
    for (uint64_t z = first.z; z <= last.z; ++z) {
      for (uint64_t y = first.y; y <= last.y; ++y) {
        if (const Range row = Row({z, y, first.x}, last.x); row.begin != row.end) fn(row);
      }
    }
  }

  Box box_;
  // 2^64 over the cell's raw size, rounded down.
  uint64_t cells_per_raw_ = 0;
  Cell last_;
  bool dense_ = true;
  uint32_t inserted_ = 0;
  // Until Sort, a dense grid keeps each point's key here.
  std::vector<uint32_t> ranks_;
  std::vector<uint32_t> starts_;
  std::vector<SparseEntry> sparse_;
};

template <class Fn>
void SpatialGrid::ForEachCell(Fn fn) const {
  if (!dense_) {
    for (uint32_t begin = 0, end = 0; begin < inserted_; begin = end) {
      while (end < inserted_ && sparse_[end].cell == sparse_[begin].cell) ++end;
      fn(sparse_[begin].cell, Range{begin, end});
    }
    return;
  }
  const uint32_t* start = starts_.data();
  for (uint64_t z = 0; z <= last_.z; ++z) {
    for (uint64_t y = 0; y <= last_.y; ++y) {
      for (uint64_t x = 0; x <= last_.x; ++x, ++start) {
        if (start[0] != start[1]) fn(Cell{z, y, x}, Range{start[0], start[1]});
      }
    }
  }
}

}  // namespace tactus::internal
