#include "sim/guests/guest_games.h"

#include <set>
#include <utility>

#include "sim/base/text.h"

namespace tactus {

void GuestGames::Add(Result<std::shared_ptr<const Game>> guest) {
  if (guest.ok()) {
    games_.push_back(*std::move(guest));
  } else if (status_.ok()) {
    status_ = guest.status();
  }
}

Status GuestGames::Finish(const Game& game) {
  std::set<std::string_view> names = {game.name()};
  for (const std::shared_ptr<const Game>& guest : games_) {
    if (!names.insert(guest->name()).second)
      return InvalidArgument(Concat("two games are named ", Quote(guest->name())));
  }
  return status_;
}

}  // namespace tactus
