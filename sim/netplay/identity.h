// What a client and a server compare before they play.
#pragma once

#include <cstdint>
#include <string>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

inline GameIdentity IdentityOf(const Game& game) { return {game.name(), game.version(), kRulesVersion}; }

// The image of an empty world with these settings and prototypes, less what is server-only and less the
// seed, from which a client could foretell every random draw.
Result<std::string> PublicContentImage(const Content& content);
// The hash of that image, for Hello::content_hash.
Result<uint64_t> ContentHash(const Content& content);

}  // namespace tactus::netplay
