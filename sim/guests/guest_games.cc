#include "sim/guests/guest_games.h"

#include <set>
#include <utility>

#include "sim/base/bytes.h"
#include "sim/base/text.h"
#include "sim/ecs/image/image_format.h"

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

std::vector<std::shared_ptr<const Game>> WithGuests(const std::shared_ptr<const Game>& game) {
  std::vector<std::shared_ptr<const Game>> games = {game};
  if (const auto* guests = game->FindExtension<GuestGames>())
    games.insert(games.end(), guests->games_.begin(), guests->games_.end());
  return games;
}

std::shared_ptr<const Game> ChooseGame(const std::shared_ptr<const Game>& game, std::string_view name) {
  for (std::shared_ptr<const Game>& candidate : WithGuests(game)) {
    if (candidate->name() == name) return std::move(candidate);
  }
  return game;
}

std::shared_ptr<const Game> ChooseGameForImage(const std::shared_ptr<const Game>& game,
                                               std::string_view image) {
  ByteReader header(image);
  header.Raw(internal::kImageMagic.size());
  header.Unsigned();  // The format.
  header.Unsigned();  // The built-in rules.
  return ChooseGame(game, header.Text());
}

}  // namespace tactus
