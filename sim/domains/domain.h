// How the range of entity ids is shared out. Every stored id holds its domain's number, so this list is part
// of the formats. It lies below the ECS, which knows only the game's domain and the hidden one by name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace tactus {

// Each domain has its own ids and its own rows, so that activity in one never changes the ids or the
// iteration order of another. A query looks at the game's domain unless it says otherwise.
enum class Domain : uint8_t {
  kGame,
  kMarker,  // Markers, and whatever else a module shows to players without affecting the game.
  kHidden,  // Singletons and seats.
};
inline constexpr std::array kDomains = {Domain::kGame, Domain::kMarker, Domain::kHidden};
inline constexpr size_t kDomainCount = kDomains.size();

// The entities of an isolated domain must not affect the game. Only client-only systems, and those whose spec
// Manages the domain, can query or spawn them, or get the events that are aimed at them.
constexpr bool IsIsolated(Domain domain) { return domain == Domain::kMarker; }

}  // namespace tactus
