#include "sim/netplay/random_play/command_tally.h"

#include <algorithm>
#include <variant>

#include "sim/base/text.h"

namespace tactus {

void CommandTally::Add(const Game& game, const Frame& frame, const FrameReport& report) {
  for (size_t i = 0; i < frame.commands.size(); ++i) {
    const auto* command = std::get_if<GameCommand>(&frame.commands[i].action);
    if (command == nullptr) continue;
    Count& count = CountOf(*command->value.type, game.NameOf(*command->value.type));
    const Status& outcome = report.commands[i].status;
    ++(outcome.ok() ? count.accepted : count.refused);
    if (!outcome.ok()) count.refusal = outcome.message();
  }
}

void CommandTally::Add(const CommandTally& other) {
  for (const Count& more : other.counts_) {
    Count& count = CountOf(*more.type, more.name);
    count.accepted += more.accepted;
    count.refused += more.refused;
    if (more.refused > 0) count.refusal = more.refusal;
  }
}

Status CommandTally::CheckEachWasAccepted(std::span<const std::string> excused) const {
  std::string lines;
  for (const auto& [type, name, accepted, refused, refusal] : counts_) {
    if (accepted > 0 || type->options.may_always_be_refused || std::ranges::count(excused, name) > 0)
      continue;
    lines += Concat("The command ", name, " was never accepted, so what it does is untested. The last of ",
                    refused, " refusals: ", refusal, "\n");
  }
  if (lines.empty()) return {};
  return FailedPrecondition(
      lines +
      "Run more ticks, or a scene in which players can use it. If random players cannot, "
      "add .MayAlwaysBeRefused() to its CommandSpec.");
}

CommandTally::Count& CommandTally::CountOf(const RecordType& type, std::string_view name) {
  const auto at = std::ranges::lower_bound(counts_, &type, NameIsLess, &Count::type);
  return at != counts_.end() && at->type == &type ? *at : *counts_.insert(at, {&type, std::string(name)});
}

std::string ToString(const CommandTally& tally) {
  std::string lines;
  for (const CommandTally::Count& count : tally.counts())
    lines += Concat(count.name, ": ", count.accepted, " accepted, ", count.refused, " refused\n");
  return lines;
}

}  // namespace tactus
