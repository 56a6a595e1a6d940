// What modules tell the host of a world, and its clients, about how it is played. Register it in DefineGame:
//
//   game.AddEndCondition(AllCoresDestroyed);
//   game.AddCommandScreen(ScreenPing, /*stand_in=*/PingCommand());
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_view.h"

namespace tactus {

// Says why play is over, or nothing while it goes on. It must depend on the world alone, and its text must be
// a literal. Once play is over the host runs no more ticks, rollback clients predict none, and players'
// commands are refused with that text.
using EndCondition = std::optional<std::string_view> (*)(WorldView world);

// What the host knows of the client that sent a command, and the world does not.
struct CommandSender {
  PlayerId player = 0;
  // Its token, or else its transport, allows it the whole world.
  bool may_see_everything = false;
};

// A game's end conditions and command screens. GameBuilder has a method for adding each.
class PlayRules final : public GameExtension {
 public:
  using Condition = EndCondition;

  void AddEndCondition(EndCondition condition) { end_conditions_.push_back(condition); }

  // The host calls `screen` before a player's command of this type enters a frame, and on the host alone, so
  // it need not be deterministic. An error is the command's outcome. The frame then has `stand_in` in its
  // place, so that the player's seat records it, and the command's handler must do nothing with that value.
  template <class T>
  void AddCommandScreen(Status (*screen)(WorldView, const CommandSender&, const T&), const T& stand_in) {
    static_assert(internal::kOptions<T>.role == RecordRole::kCommand, "a command needs a CommandSpec");
    screens_.push_back(
        {ToValue(stand_in), [screen](WorldView world, const CommandSender& sender, Lanes lanes) {
           return screen(world, sender, FromLanes<T>(lanes));
         }});
  }

  // The answer of the first of the game's end conditions that holds.
  static std::optional<std::string_view> WhyOver(const WorldState& state);
  // Passes a command through the game's screens. If one refuses it, it becomes that screen's stand-in.
  static Status Screen(const WorldState& state, const CommandSender& sender, RecordValue& command);

  Status Finish(const Game& game) override;

 private:
  using Lanes = std::span<const Lane>;
  struct CommandScreen {
    RecordValue stand_in;
    std::function<Status(WorldView, const CommandSender&, Lanes)> check;
  };

  std::vector<EndCondition> end_conditions_;
  std::vector<CommandScreen> screens_;
};

// Whether the game has server-only systems or components, so that no client gets a whole world of it.
bool HasSecrets(const Game& game);

}  // namespace tactus
