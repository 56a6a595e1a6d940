#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "sim/ecs/storage/table.h"
#include "sim/math/vector.h"

namespace tactus::internal {

// Finds the rows of a table that are in a view. It sorts into cells only the rows that are near recent views,
// so all that a row far from every view costs is one reading of its position. The grid wraps round on each
// axis, so it needs no bounds. Its shape and its history change only how long a search takes.
class ViewGrid {
 public:
  // The table must have rows.
  struct Positions {
    const Table& table;
    uint32_t column;
  };

  // Call once rows have moved. `radius` is that of a typical view.
  void Refresh(Positions positions, Fixed radius);
  // Appends the rows within `radius` of `center`. The first view since Refresh that reaches a cell which was
  // left out sorts every row.
  void FindNear(Positions positions, Vec3 center, Fixed radius, std::vector<uint32_t>& rows);

  // How many rows are in cells.
  size_t sorted_count() const { return points_.size(); }

 private:
  struct Shape {
    // Of a cell's raw size.
    int size_bits = 0;
    // Of the number of cells along x, y and z.
    std::array<int, 3> axis_bits{};

    uint32_t CellOf(Vec3 position) const;
    // Calls fn(first, end) for runs of cells that cover the box, each cell once.
    template <class Fn>
    void ForEachRun(const Box& box, Fn fn) const;

    friend bool operator==(const Shape&, const Shape&) = default;
  };
  struct Point {
    Vec3 position;
    uint32_t cell;
    uint32_t row;
  };

  static Shape ShapeFor(Positions positions, Fixed radius);
  void Sort(Positions positions);
  void SortAll(Positions positions);

  Shape shape_;
  // When to look at the shape again: after this many more refreshes, or once the table has twice these rows.
  int refreshes_left_ = 0;
  uint32_t shaped_rows_ = 0;
  // By cell: for how many more refreshes a view wants it, and 1 if its rows are sorted.
  std::vector<uint8_t> wanted_;
  std::vector<uint8_t> sorted_;
  // By cell, where it starts in points_.
  std::vector<uint32_t> starts_;
  std::vector<Point> points_;
  std::vector<Point> unsorted_;
};

}  // namespace tactus::internal
