#include "tests/determinism/golden.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"

namespace tactus::determinism {
namespace {

uint64_t HashAt(const Recording& recording, int64_t tick) {
  return std::ranges::find(recording.hashes, tick, &TickHash::tick)->hash;
}

std::vector<std::string_view> LinesOf(std::string_view text) {
  std::vector<std::string_view> lines = absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipEmpty());
  lines.emplace_back("(the end of the file)");
  return lines;
}

}  // namespace

std::string GoldenHeader(const Game& game) {
  return absl::StrFormat(
      "# Scene, tick, the hash that `run` prints, and the hash with random players.\n"
      "rules %d, game %s %d\n",
      kRulesVersion, game.name(), game.version());
}

std::string GoldenLines(std::string_view scene_name, const Recording& without_players,
                        const Recording& with_players) {
  const int64_t last = with_players.hashes.back().tick;
  std::string lines;
  for (int64_t tick = 0;; tick = std::clamp<int64_t>(tick * 10, 1, last)) {
    absl::StrAppendFormat(&lines, "%s %d %016x %016x\n", scene_name, tick, HashAt(without_players, tick),
                          HashAt(with_players, tick));
    if (tick == last) return lines;
  }
}

Status CompareWithGolden(std::string_view golden, std::string_view actual) {
  const std::vector<std::string_view> pinned_lines = LinesOf(golden);
  const std::vector<std::string_view> actual_lines = LinesOf(actual);
  const auto [pinned, found] = std::ranges::mismatch(pinned_lines, actual_lines);
  if (pinned == pinned_lines.end() || found == actual_lines.end()) return {};
  return FailedPrecondition(
      absl::StrFormat("the results changed\n  pinned: %s\n  now:    %s", *pinned, *found));
}

}  // namespace tactus::determinism
