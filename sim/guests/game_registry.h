#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_state.h"

namespace tactus {

// The games of one command, by name. Whoever loads a scene, a save or a journal asks it for that one's game.
// It is immutable, and safe to share between threads.
class GameRegistry {
 public:
  // Holds the command's own game and its GuestGames. It is implicit, since a game brings its whole registry.
  GameRegistry(std::shared_ptr<const Game> own);

  // The game of whatever names none.
  const std::shared_ptr<const Game>& own() const { return games_.front(); }
  // The own one, and then the guests.
  const std::vector<std::shared_ptr<const Game>>& all() const { return games_; }
  // The game with this name. For an unknown name it is the own one, which then refuses what is not its own.
  const std::shared_ptr<const Game>& Choose(std::string_view name) const;
  // For messages, as in "'tactus' and 'arena'".
  std::string QuotedNames() const;

  // As tactus::ReadImage, with the game that wrote the image. It fails if this build cannot run that game
  // whole.
  Result<WorldState> ReadImage(std::string_view image, RulesChoice rules,
                               Supervisor* supervisor = nullptr) const;

 private:
  std::vector<std::shared_ptr<const Game>> games_;
};

}  // namespace tactus
