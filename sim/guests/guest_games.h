// One command can have several games. Each world is of one, which its scene names, and knows nothing of the
// others.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"

namespace tactus {

// In DefineGame: game.Extension<GuestGames>().Add(BuildGame(DefineOtherGame)).
class GuestGames final : public GameExtension {
 public:
  // An error, or a name that is taken, fails the build of the game.
  void Add(Result<std::shared_ptr<const Game>> guest);

  Status Finish(const Game& game) override;

 private:
  friend std::vector<std::shared_ptr<const Game>> WithGuests(const std::shared_ptr<const Game>& game);

  std::vector<std::shared_ptr<const Game>> games_;
  Status status_;
};

// `game`, and then its guests.
std::vector<std::shared_ptr<const Game>> WithGuests(const std::shared_ptr<const Game>& game);

// The guest of `game` that has this name, or that wrote this world image. Otherwise `game` itself, for the
// caller to use or to refuse.
std::shared_ptr<const Game> ChooseGame(const std::shared_ptr<const Game>& game, std::string_view name);
std::shared_ptr<const Game> ChooseGameForImage(const std::shared_ptr<const Game>& game,
                                               std::string_view image);

}  // namespace tactus
