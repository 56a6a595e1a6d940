// Grids of tiles, drawn as rows of characters from the top. Rows may differ in length.
#pragma once

#include <span>
#include <string_view>

#include "sim/base/status.h"
#include "sim/collision/shape_builder.h"

namespace tactus::collision {

// An error names the first character that is no tile.
Status CheckTiles(std::span<const std::string_view> rows);

// These put the grid's bottom left corner at the origin, and merge neighbouring tiles into boxes. In 3
// dimensions the tiles stand on z = 0.

// Adds the blocks '#', and the slopes '/' and '\', which are solid below the line.
void AddSolidTiles(std::span<const std::string_view> rows, Vec3 tile_size, ShapeBuilder& builder);
// Adds the platforms '=', which fill the top quarter of their tiles.
void AddPlatformTiles(std::span<const std::string_view> rows, Vec3 tile_size, ShapeBuilder& builder);

}  // namespace tactus::collision
