// The seeds that follow from a world's own. Each comes from it by a one-way function, so a client that is
// given one can work out neither the world's seed nor another of these.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "sim/ecs/content.h"

namespace tactus::internal {

// What a ghost client has in place of the world's seed. It is a prototype in that client's content alone.
struct ClientSeeds {
  uint64_t shared = 0;
  // Empty for a spectator.
  std::optional<PlayerId> player;
  uint64_t of_player = 0;

  static constexpr auto Spec() {
    using S = ClientSeeds;
    return PrototypeSpec("tactus.TactusClientSeeds", Field("shared", &S::shared), Field("player", &S::player),
                         Field("of_player", &S::of_player))
        .Managed();
  }
};
inline constexpr std::string_view kClientSeedsId = "TactusClientSeeds";

// For numbers that any client may predict.
uint64_t SharedSeed(const Content& content);
// For numbers that only this player's clients predict. Any other client gets a wrong one.
uint64_t PlayerSeed(const Content& content, PlayerId player);
// For numbers that no client predicts. A ghost client gets a wrong one.
uint64_t ServerSeed(const Content& content);

}  // namespace tactus::internal
