// What the runs play.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "services/content/scene_loader.h"
#include "sim/ecs/schema/field_types.h"
#include "sim/ecs/schema/spec.h"

namespace tactus::chaos {

enum class GameKind : uint8_t { kBuiltIns, kArena, kRelay };

inline constexpr PlayerId kMostPlayers = 8;
// A prototype of every scene, which only the admin spawns and despawns.
inline constexpr std::string_view kToken = "Token";
// How the world refuses a Serial that it has had.
inline constexpr std::string_view kRepeated = "it was applied twice, or out of order";

// A command whose number rises with each that a player sends.
struct Serial {
  int64_t number = 0;

  static constexpr auto Spec() { return CommandSpec("Serial", Field("number", &Serial::number)); }
};

// By player.
struct Ledger {
  List<int64_t, kMostPlayers> last;
  List<int64_t, kMostPlayers> applied;

  static constexpr auto Spec() {
    return SingletonSpec("Ledger", Field("last", &Ledger::last), Field("applied", &Ledger::applied));
  }
};

// Builds the games and reads their files. Runs that are forked afterwards share the work.
void PrepareGames();
const std::shared_ptr<const Game>& GameOf(GameKind kind);
// `settings` has top-level keys of a scene. The dice choose the rest.
SceneSource DrawScene(GameKind kind, std::string_view settings);
// A random input of the game's type.
RecordValue DrawInput(GameKind kind);

}  // namespace tactus::chaos
