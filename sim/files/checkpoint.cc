#include "sim/files/checkpoint.h"

#include <utility>

#include "sim/base/text.h"
#include "sim/files/save_file.h"

namespace tactus {

Rules RulesOf(const Game& game) { return {game.name(), game.version(), kRulesVersion}; }

std::string DescribeRules(const Rules& rules) {
  return Concat(rules.game, " version ", rules.game_version, " on built-in rules ", rules.built_in_version);
}

HistoryPoint PointOf(const WorldState& state) { return {static_cast<int64_t>(state.frame()), state.tick()}; }

Result<Checkpoint> CheckpointOf(const WorldState& state) {
  TACTUS_ASSIGN_OR_RETURN(std::string archive, WriteSaveFile(state));
  return Checkpoint{{static_cast<int64_t>(state.frame()), state.tick(), state.Hash(), std::ssize(archive)},
                    std::move(archive)};
}

}  // namespace tactus
