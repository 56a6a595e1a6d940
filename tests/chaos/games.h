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
// How it refuses one whose sender was told of more applied commands than the world has.
inline constexpr std::string_view kLost = "a command that was reported as applied is lost";
// How it refuses one with the number 0, which players send to be refused.
inline constexpr std::string_view kBad = "it has no number";

// A command whose number rises with each that a player sends.
struct Serial {
  int64_t number = 0;
  // Admin::history when it was sent, and how many commands of that history its sender knew to be applied.
  int64_t history = 0;
  int64_t known = 0;

  static constexpr auto Spec() {
    return CommandSpec("Serial", Field("number", &Serial::number), Field("history", &Serial::history),
                       Field("known", &Serial::known));
  }
};

// By player.
struct Ledger {
  List<int64_t, kMostPlayers> last;
  // The newest Serial::history, and how many commands had it.
  List<int64_t, kMostPlayers> history;
  List<int64_t, kMostPlayers> applied;

  int64_t AppliedIn(int64_t wanted, PlayerId player) const {
    return !history.empty() && history[player] == wanted ? applied[player] : 0;
  }

  static constexpr auto Spec() {
    return SingletonSpec("Ledger", Field("last", &Ledger::last), Field("history", &Ledger::history),
                         Field("applied", &Ledger::applied));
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
