// One command can have several games. Each world is of one, which its scene names, and knows nothing of the
// others.
#pragma once

#include <memory>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"

namespace tactus {

// In DefineGame: game.Extension<GuestGames>().Add(BuildGame(DefineOtherGame)).
class GuestGames final : public GameExtension {
 public:
  // An error, or a name that is taken, fails the build of the game.
  void Add(Result<std::shared_ptr<const Game>> guest);

  const std::vector<std::shared_ptr<const Game>>& games() const { return games_; }

  Status Finish(const Game& game) override;

 private:
  std::vector<std::shared_ptr<const Game>> games_;
  Status status_;
};

}  // namespace tactus
