#include <cerrno>
#include <fstream>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/progress_bar.h"
#include "services/cli/resources.h"
#include "services/cli/save_files.h"
#include "services/cli/stepping_flags.h"
#include "services/files/replay_player.h"
#include "services/rpc/resources.h"
#include "services/threads/thread_pool_executor.h"

namespace tactus::cli {
namespace {

struct ReplayFlags {
  std::optional<int64_t> tick;
  bool entities = false;
  SteppingFlags stepping;

  void Declare(FlagSet& flags) {
    flags.Add("--tick T", &tick, "Stop at this tick; by default, at the last").InRange(0);
    flags.Add("--entities", &entities, "List the entities too; with --json, with all their fields");
    stepping.Declare(flags);
  }
};

absl::StatusOr<Playback> Play(const Invocation& call, PlaybackOptions options) {
  std::ifstream file(call.arguments[0], std::ios::binary);
  if (!file.is_open()) return absl::ErrnoToStatus(errno, "cannot open it");
  ProgressBar bar("ticks");
  options.progress = [&](int64_t done, int64_t total) {
    bar.Show(done, total);
    return absl::OkStatus();
  };
  return PlayReplay(call.game, file, options);
}

// As `entity list` would give them.
void AppendEntities(const Invocation& call, const WorldState& state, Json& json, std::string& text) {
  Json& list = json["entity_list"] = Json::array();
  Table table;
  table.AddRow(Headings(ToCells(v1::Entity())));
  for (const Domain domain : {Domain::kGame, Domain::kMarker}) {
    state.ForEachEntity(domain, 0, [&](Entity entity) {
      const v1::Entity described = rpc::DescribeEntity("replay", state, entity);
      call.json ? list.push_back(ToJson(described)) : table.AddRow(Values(ToCells(described)));
      return true;
    });
  }
  absl::StrAppend(&text, "\n", table.ToString());
}

absl::Status Print(const Invocation& call, const Playback& played, bool with_entities) {
  const WorldState& state = played.world.state();
  const std::string hash = absl::StrFormat("%016x", state.Hash());
  Table table;
  table.AddRow({"TICK", "HASH", "ENTITIES", "FIRST TICK", "FRAMES", "HASHES CHECKED"});
  table.AddRow({absl::StrCat(state.tick()), hash, absl::StrCat(state.entity_count()),
                absl::StrCat(played.first_tick), absl::StrCat(played.frames),
                absl::StrCat(played.hashes_checked)});
  std::string text = table.ToString();
  Json json = {{"tick", state.tick()},
               {"hash", hash},
               {"entities", state.entity_count()},
               {"first_tick", played.first_tick},
               {"frames", played.frames},
               {"hashes_checked", played.hashes_checked}};
  if (with_entities) AppendEntities(call, state, json, text);
  return call.Print(std::move(json), text);
}

absl::Status Replay(const Invocation& call, const ReplayFlags& flags) {
  const auto& [threads, simd, save] = flags.stepping;
  if (IsSameFile(save, call.arguments[0])) return UsageError("--save would overwrite the replay");

  ThreadPoolExecutor pool(threads);
  const absl::StatusOr<Playback> played = Play(
      call, {.tick = flags.tick, .world = {.executor = threads > 1 ? &pool : nullptr, .simd = simd == "on"}});
  if (!played.ok()) return About(call.arguments[0], played.status());
  if (!save.empty()) RETURN_IF_ERROR(WriteSaveFile(played->world.state(), save));
  return Print(call, *played, flags.entities);
}

}  // namespace

std::vector<Subcommand> ReplayCommands() {
  return {{"replay", "FILE", "Verify a replay with no server, or show one of its ticks", Replay,
           "FILE is from `world replay`. A wrong hash is an error that names its tick.\n"}};
}

}  // namespace tactus::cli
