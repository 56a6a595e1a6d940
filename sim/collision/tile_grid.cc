#include "sim/collision/tile_grid.h"

#include <algorithm>
#include <array>
#include <vector>

#include "sim/base/text.h"

namespace tactus::collision {
namespace {

// Calls fn(first, end) for each run of `tile` in a row.
template <class Fn>
void ForEachRun(std::string_view row, char tile, Fn fn) {
  for (size_t first = row.find(tile); first != std::string_view::npos;) {
    const size_t end = std::min(row.find_first_not_of(tile, first), row.size());
    fn(first, end);
    first = row.find(tile, end);
  }
}

bool HasRun(std::string_view row, size_t first, size_t end) {
  const auto is_block = [&](size_t x) { return x < row.size() && row[x] == '#'; };
  return is_block(first) && !is_block(first - 1) &&
         std::min(row.find_first_not_of('#', first), row.size()) == end;
}

// The corners are in tiles.
void AddBlock(Vec2 min, Vec2 max, Vec3 tile, ShapeBuilder& builder) {
  const auto scaled = [&](Vec2 v) { return Vec3{v.x * tile.x, v.y * tile.y, tile.z} / 2; };
  builder.AddBox(scaled(min + max), scaled(max - min));
}

}  // namespace

Status CheckTiles(std::span<const std::string_view> rows) {
  for (size_t y = 0; y < rows.size(); ++y) {
    const size_t x = rows[y].find_first_not_of("#=/\\. ");
    if (x == std::string_view::npos) continue;
    return InvalidArgument(Concat("row ", y + 1, ", column ", x + 1, ": ", Quote(rows[y].substr(x, 1)),
                                  " is no tile: use #, =, /, \\, a full stop or a space"));
  }
  return {};
}

void AddSolidTiles(std::span<const std::string_view> rows, Vec3 tile_size, ShapeBuilder& builder) {
  for (size_t row = 0; row < rows.size(); ++row) {
    const size_t top = rows.size() - row;
    // Equal runs in the rows below join a run, so floors stay whole.
    ForEachRun(rows[row], '#', [&](size_t first, size_t end) {
      if (row > 0 && HasRun(rows[row - 1], first, end)) return;
      size_t height = 1;
      while (height < top && HasRun(rows[row + height], first, end)) ++height;
      AddBlock({first, top - height}, {end, top}, tile_size, builder);
    });
    for (size_t x = 0; x < rows[row].size(); ++x) {
      if (rows[row][x] != '/' && rows[row][x] != '\\') continue;
      const auto at = [&](size_t across, size_t up) {
        return Vec3{tile_size.x * across, tile_size.y * up, tile_size.z / 2};
      };
      builder.AddHull(
          std::array{at(x, top - 1), at(x + 1, top - 1), at(x + (rows[row][x] == '/' ? 1 : 0), top)},
          tile_size.z);
    }
  }
}

void AddPlatformTiles(std::span<const std::string_view> rows, Vec3 tile_size, ShapeBuilder& builder) {
  for (size_t row = 0; row < rows.size(); ++row) {
    const Fixed top = rows.size() - row;
    ForEachRun(rows[row], '=', [&](size_t first, size_t end) {
      AddBlock({first, top - 0.25_fx}, {end, top}, tile_size, builder);
    });
  }
}

}  // namespace tactus::collision
