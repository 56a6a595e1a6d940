#include "services/files/replay_player.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/files/replay_file.h"
#include "services/journal/history.h"
#include "services/journal/replayer.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

HistoryPoint PointOf(const WorldState& state) { return {static_cast<int64_t>(state.frame()), state.tick()}; }

absl::StatusOr<World> LoadStart(const GameRegistry& games, const ReplayStart& start,
                                const PlaybackOptions& options) {
  if (const Rules own = RulesOf(*games.Choose(start.rules.game)); !own.CanReplay(start.rules)) {
    Rules quoted = start.rules;
    quoted.game = Quote(quoted.game);
    return absl::FailedPreconditionError(absl::StrCat("the replay was made by ", DescribeRules(quoted),
                                                      ", and only such a build can play it; this is ",
                                                      DescribeRules(own)));
  }
  const CheckpointRecord& from = start.checkpoint.record;
  if (options.tick && *options.tick < from.tick) {
    return absl::OutOfRangeError(
        absl::StrCat("the replay has no tick ", *options.tick, "; its first is ", from.tick));
  }
  ASSIGN_OR_RETURN(const WorldState state, UnarchiveWorld(games, start.checkpoint.archive,
                                                          options.max_image_bytes, RulesChoice::kRecorded));
  if (PointOf(state) != HistoryPoint{from.frame, from.tick})
    return absl::DataLossError("the replay is damaged: its header is not that of its checkpoint");
  if (state.Hash() != from.hash) {
    return absl::FailedPreconditionError(absl::StrCat(
        "at tick ", from.tick,
        " the replay's checkpoint has another hash in this build: the game's records changed, and "
        "it kept its version"));
  }
  return World(state, options.world);
}

absl::Status CheckEnd(const WorldState& state, const ReplayEnd& end) {
  if (PointOf(state) != end.point)
    return absl::DataLossError("the replay is damaged: its frames do not lead to its end");
  if (!end.hash || *end.hash == state.Hash()) return absl::OkStatus();
  return absl::DataLossError(absl::StrCat(
      "at tick ", state.tick(), " the replay has the hash ", absl::Hex(state.Hash(), absl::kZeroPad16),
      ", but the world ended with ", absl::Hex(*end.hash, absl::kZeroPad16),
      ": the game is not deterministic, or it changed and kept its version"));
}

}  // namespace

absl::StatusOr<Playback> PlayReplay(const GameRegistry& games, std::istream& file,
                                    const PlaybackOptions& options) {
  ReplayReader reader(file);
  ASSIGN_OR_RETURN(ReplayStart start, reader.ReadStart());
  ASSIGN_OR_RETURN(World world, LoadStart(games, start, options));
  std::string().swap(start.checkpoint.archive);
  const HistoryPoint first = PointOf(world.state());

  ReplayOptions replay = {.last_tick = options.tick.value_or(std::numeric_limits<int64_t>::max())};
  if (options.progress) {
    const int64_t total = std::max<int64_t>(0, options.tick.value_or(start.planned_last_tick) - first.tick);
    replay.after_frame = [&, total](const World& after) {
      return options.progress(after.state().tick() - first.tick, total);
    };
  }
  Replayer replayer(world, std::move(replay));
  int64_t own_hashes = 1;
  while (!replayer.stopped()) {
    ASSIGN_OR_RETURN(const std::optional<JournalBatch> batch, reader.ReadBatch());
    if (batch) {
      RETURN_IF_ERROR(replayer.Play(*batch));
      continue;
    }
    RETURN_IF_ERROR(CheckEnd(world.state(), reader.end()));
    own_hashes += reader.end().hash ? 1 : 0;
    break;
  }
  const HistoryPoint last = PointOf(world.state());
  if (options.tick && *options.tick > last.tick) {
    return absl::OutOfRangeError(
        absl::StrCat("the replay has no tick ", *options.tick, "; its last is ", last.tick));
  }
  return Playback{std::move(world), first.tick, last.frame - first.frame,
                  own_hashes + replayer.hashes_checked()};
}

}  // namespace tactus
