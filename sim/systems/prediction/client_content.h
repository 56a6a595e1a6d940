// The part of a world's content that ghost clients may have.
#pragma once

#include <memory>
#include <optional>

#include "sim/base/status.h"
#include "sim/ecs/content.h"

namespace tactus {

// The settings and prototypes, with nothing server-only and no seed of any kind.
Result<std::shared_ptr<const Content>> PublicContent(const Content& content);

// What one client's GhostWorld is made from: the public content, and the seeds of the random numbers that
// this client predicts. `player` is empty for a spectator.
Result<std::shared_ptr<const Content>> ClientContent(const Content& content, std::optional<PlayerId> player);

}  // namespace tactus
