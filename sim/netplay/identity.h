// What a client and a server compare before they play.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/base/status.h"
#include "sim/ecs/content.h"
#include "sim/netplay/messages.h"

namespace tactus::netplay {

inline GameIdentity IdentityOf(const Game& game) { return {game.name(), game.version(), kRulesVersion}; }

// What a ghost client is welcomed with: the image of an empty world that has its ClientContent.
Result<std::string> ClientContentImage(const Content& content, std::optional<PlayerId> player);
// For Hello::content_hash. It covers the PublicContent, so it depends on no seed and nothing server-only.
Result<uint64_t> ContentHash(const Content& content);

}  // namespace tactus::netplay
