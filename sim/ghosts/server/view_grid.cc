#include "sim/ghosts/server/view_grid.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "sim/ecs/components.h"
#include "sim/ghosts/codec/fast_cpu.h"
#include "sim/math/spatial_grid.h"

namespace tactus::internal {
namespace {

constexpr int kRefreshesPerShape = 64;
constexpr uint32_t kShapeSamples = 64;
// Enough for a client that gets a snapshot every few ticks, and short enough that a moving view's trail is
// small.
constexpr uint8_t kWantedRefreshes = 8;

Vec3 PositionAt(ViewGrid::Positions positions, uint32_t row) {
  return reinterpret_cast<const Position*>(positions.table.Cell(row, positions.column))->value;
}

std::array<int64_t, 3> RawAxes(Vec3 v) { return {v.x.raw(), v.y.raw(), v.z.raw()}; }

uint32_t Wrapped(int64_t cell, int bits) { return static_cast<uint32_t>(cell) & ((1u << bits) - 1); }

}  // namespace

uint32_t ViewGrid::Shape::CellOf(Vec3 position) const {
  const auto [x, y, z] = RawAxes(position);
  const uint32_t line =
      Wrapped(z >> size_bits, axis_bits[2]) << axis_bits[1] | Wrapped(y >> size_bits, axis_bits[1]);
  return line << axis_bits[0] | Wrapped(x >> size_bits, axis_bits[0]);
}

template <class Fn>
void ViewGrid::Shape::ForEachRun(const Box& box, Fn fn) const {
  std::array<uint32_t, 3> first{}, count{};
  for (size_t axis = 0; axis < 3; ++axis) {
    const int64_t low = RawAxes(box.min)[axis] >> size_bits, high = RawAxes(box.max)[axis] >> size_bits;
    first[axis] = Wrapped(low, axis_bits[axis]);
    count[axis] = static_cast<uint32_t>(std::min(high - low + 1, int64_t{1} << axis_bits[axis]));
  }
  const uint32_t width = 1u << axis_bits[0];
  const uint32_t end = first[0] + count[0];
  for (uint32_t z = first[2]; z < first[2] + count[2]; ++z) {
    for (uint32_t y = first[1]; y < first[1] + count[1]; ++y) {
      const uint32_t line = (Wrapped(z, axis_bits[2]) << axis_bits[1] | Wrapped(y, axis_bits[1])) * width;
      fn(line + first[0], line + std::min(end, width));
      if (end > width) fn(line, line + end - width);
    }
  }
}

// A cell is a quarter to a half of the radius. There are enough to span most rows, but at most two a row.
ViewGrid::Shape ViewGrid::ShapeFor(Positions positions, Fixed radius) {
  const auto width = [](int64_t value) {
    return static_cast<int>(std::bit_width(static_cast<uint64_t>(value)));
  };
  const uint32_t size = positions.table.size();
  BoundingBox bounds;
  for (uint32_t row = 0; row < size; row += size / kShapeSamples + 1)
    bounds.Include(PositionAt(positions, row));
  Shape shape{width(std::max(radius, Fixed(1)).raw()) - 2};
  auto& bits = shape.axis_bits;
  for (size_t axis = 0; axis < 3; ++axis) {
    bits[axis] = width((RawAxes(bounds.box.max)[axis] >> shape.size_bits) -
                       (RawAxes(bounds.box.min)[axis] >> shape.size_bits));
  }
  while (bits[0] + bits[1] + bits[2] > width(size)) --*std::ranges::max_element(bits);
  return shape;
}

void ViewGrid::Refresh(Positions positions, Fixed radius) {
  if (--refreshes_left_ < 0 || positions.table.size() / 2 > shaped_rows_) {
    refreshes_left_ = kRefreshesPerShape;
    shaped_rows_ = positions.table.size();
    if (const Shape shape = ShapeFor(positions, radius); shape != shape_) {
      shape_ = shape;
      wanted_.assign(size_t{1} << std::reduce(shape.axis_bits.begin(), shape.axis_bits.end()), 0);
      return SortAll(positions);
    }
  }
  std::ranges::transform(wanted_, sorted_.begin(), [](uint8_t left) { return std::min<uint8_t>(left, 1); });
  std::ranges::transform(wanted_, sorted_, wanted_.begin(), std::minus<uint8_t>());
  Sort(positions);
}

void ViewGrid::SortAll(Positions positions) {
  sorted_.assign(wanted_.size(), 1);
  Sort(positions);
}

void ViewGrid::Sort(Positions positions) {
  const Table& table = positions.table;
  size_t count = 0;
  uint32_t first_row = 0;
  table.ForEachChunk(table.size(), [&](uint32_t chunk, uint32_t rows) {
    if (unsorted_.size() < count + rows) unsorted_.resize(2 * count + rows);
    RunFast([&] {
      // Copies, which the stores cannot alias. There is no branch, since views are hard to predict.
      const Shape shape = shape_;
      const uint8_t* const sorted = sorted_.data();
      Point* next = &unsorted_[count];
      uint32_t row = first_row;
      for (const Position& position :
           std::span(reinterpret_cast<const Position*>(table.ColumnData(chunk, positions.column)), rows)) {
        const uint32_t cell = shape.CellOf(position.value);
        *next = {position.value, cell, row++};
        next += sorted[cell];
      }
      count = static_cast<size_t>(next - unsorted_.data());
    });
    first_row += rows;
  });

  // Counts are two places on, so that handing out places leaves each cell's start in its own.
  const std::span<const Point> points(unsorted_.data(), count);
  starts_.assign(sorted_.size() + 2, 0);
  for (const Point& point : points) ++starts_[point.cell + 2];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  points_.resize(count);
  for (const Point& point : points) points_[starts_[point.cell + 1]++] = point;
}

void ViewGrid::FindNear(Positions positions, Vec3 center, Fixed radius, std::vector<uint32_t>& rows) {
  const Box box = Grown({center, center}, radius);
  // With a margin for where the view will be next time.
  shape_.ForEachRun(Grown(box, radius / 8), [&](uint32_t first, uint32_t end) {
    std::fill(wanted_.begin() + first, wanted_.begin() + end, kWantedRefreshes);
  });
  shape_.ForEachRun(box, [&](uint32_t first, uint32_t end) {
    if (std::count(sorted_.begin() + first, sorted_.begin() + end, 0) != 0) SortAll(positions);
    const std::span<const Point> points =
        std::span(points_).subspan(starts_[first], starts_[end] - starts_[first]);
    size_t count = rows.size();
    rows.resize(count + points.size());
    for (const Point& point : points) {
      rows[count] = point.row;
      count += WithinDistance(center, point.position, radius) ? 1 : 0;
    }
    rows.resize(count);
  });
}

}  // namespace tactus::internal
