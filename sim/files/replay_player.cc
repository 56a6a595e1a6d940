#include "sim/files/replay_player.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "sim/base/text.h"
#include "sim/files/replayer.h"
#include "sim/files/save_file.h"

namespace tactus {

Result<World> LoadReplayStart(const GameRegistry& games, const ReplayStart& start,
                              const PlaybackOptions& options) {
  if (const Rules own = RulesOf(*games.Choose(start.rules.game)); !own.CanReplay(start.rules)) {
    Rules quoted = start.rules;
    quoted.game = Quote(quoted.game);
    return FailedPrecondition(Concat("the replay was made by ", DescribeRules(quoted),
                                     ", and only such a build can play it; this is ", DescribeRules(own)));
  }
  const CheckpointRecord& from = start.checkpoint.record;
  if (options.tick && *options.tick < from.tick) {
    return OutOfRange(Concat("the replay has no tick ", *options.tick, "; its first is ", from.tick));
  }
  TACTUS_ASSIGN_OR_RETURN(
      const WorldState state,
      ReadSaveFile(games, start.checkpoint.archive, options.max_image_bytes, RulesChoice::kRecorded));
  if (PointOf(state) != HistoryPoint{from.frame, from.tick})
    return DataLoss("the replay is damaged: its header is not that of its checkpoint");
  if (state.Hash() != from.hash) {
    return FailedPrecondition(
        Concat("at tick ", from.tick,
               " the replay's checkpoint has another hash in this build: the game's records changed, and "
               "it kept its version"));
  }
  return World(state, options.world);
}

Status CheckReplayEnd(const WorldState& state, const ReplayEnd& end) {
  if (PointOf(state) != end.point)
    return DataLoss("the replay is damaged: its frames do not lead to its end");
  return end.hash ? CheckRecordedHash(state, *end.hash, "the world ended with") : Status();
}

Result<Playback> PlayReplay(const GameRegistry& games, ByteSource file, const PlaybackOptions& options) {
  ReplayReader reader(std::move(file));
  TACTUS_ASSIGN_OR_RETURN(ReplayStart start, reader.ReadStart());
  TACTUS_ASSIGN_OR_RETURN(World world, LoadReplayStart(games, start, options));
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
    TACTUS_ASSIGN_OR_RETURN(const std::optional<JournalBatch> batch, reader.ReadBatch());
    if (batch) {
      TACTUS_RETURN_IF_ERROR(replayer.Play(*batch));
      continue;
    }
    TACTUS_RETURN_IF_ERROR(CheckReplayEnd(world.state(), reader.end()));
    own_hashes += reader.end().hash ? 1 : 0;
    break;
  }
  const HistoryPoint last = PointOf(world.state());
  if (options.tick && *options.tick > last.tick) {
    return OutOfRange(Concat("the replay has no tick ", *options.tick, "; its last is ", last.tick));
  }
  return Playback{std::move(world), first.tick, last.frame - first.frame,
                  own_hashes + replayer.hashes_checked()};
}

}  // namespace tactus
