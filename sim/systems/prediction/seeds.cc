#include "sim/systems/prediction/seeds.h"

#include "sim/systems/prediction/sip_hash.h"

namespace tactus::internal {
namespace {

// The numbers decide results.
enum class SeedUse : uint8_t { kShared = 1, kPlayer = 2, kServer = 3 };

uint64_t DeriveSeed(const Content& content, SeedUse use, PlayerId player = 0) {
  return SipHash({content.settings().seed, static_cast<uint64_t>(use)}, {static_cast<uint64_t>(player)});
}

// Null unless the content is a ghost client's.
const ClientSeeds* GivenSeeds(const Content& content) {
  constexpr ProtoId<ClientSeeds> kId(kClientSeedsId);
  return content.Find(kId);
}

}  // namespace

uint64_t SharedSeed(const Content& content) {
  const ClientSeeds* const given = GivenSeeds(content);
  return given != nullptr ? given->shared : DeriveSeed(content, SeedUse::kShared);
}

uint64_t PlayerSeed(const Content& content, PlayerId player) {
  const ClientSeeds* const given = GivenSeeds(content);
  return given != nullptr && given->player == player ? given->of_player
                                                     : DeriveSeed(content, SeedUse::kPlayer, player);
}

uint64_t ServerSeed(const Content& content) { return DeriveSeed(content, SeedUse::kServer); }

}  // namespace tactus::internal
