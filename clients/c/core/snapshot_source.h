#pragma once

#include <memory>
#include <string_view>

#include "clients/c/core/games.h"
#include "clients/c/core/source.h"

namespace tactus::capi {

// A world that stands still, from a ghost schema and a PACKED snapshot that needs no other. It has the entity
// prototypes of the schema, and none of the game's own kinds.
Result<std::unique_ptr<Source>> OpenSnapshot(const Games& games, std::string_view schema,
                                             std::string_view packed);

}  // namespace tactus::capi
