#include "sim/systems/play_rules.h"

#include <algorithm>

namespace tactus {

std::optional<std::string_view> PlayRules::WhyOver(const WorldState& state) {
  const PlayRules* rules = state.content().game().FindExtension<PlayRules>();
  if (rules == nullptr) return std::nullopt;
  for (const EndCondition condition : rules->end_conditions_) {
    if (const std::optional<std::string_view> reason = condition(WorldView(state))) return reason;
  }
  return std::nullopt;
}

Status PlayRules::Screen(const WorldState& state, const CommandSender& sender, RecordValue& command) {
  const PlayRules* rules = state.content().game().FindExtension<PlayRules>();
  if (rules == nullptr) return {};
  for (const auto& [stand_in, check] : rules->screens_) {
    // The world refuses values that are out of range, so no screen has to expect them.
    if (stand_in.type != command.type || !state.content().Check(*command.type, command.lanes).ok()) continue;
    if (Status refusal = check(WorldView(state), sender, command.lanes); !refusal.ok()) {
      command = stand_in;
      return refusal;
    }
  }
  return {};
}

Status PlayRules::Finish(const Game& game) {
  for (const CommandScreen& screen : screens_) {
    if (!game.Has(*screen.stand_in.type))
      return InvalidArgument(screen.stand_in.type->name + " has a screen, but was not added to the game");
  }
  return {};
}

bool HasSecrets(const Game& game) {
  const auto is_server_only = [](const RecordType* type) { return type->options.side == Side::kServerOnly; };
  return game.has_server_only_systems() || std::ranges::any_of(game.types(), is_server_only);
}

}  // namespace tactus
