// The commands that step a world with no server.
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/progress_bar.h"
#include "services/cli/resources.h"
#include "services/cli/save_files.h"
#include "services/cli/table.h"
#include "services/cli/trace.h"
#include "services/content/scene_loader.h"
#include "services/rpc/resources.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"
#include "sim/files/replay_player.h"

namespace tactus::cli {
namespace {

// The flags that `run` and `replay` share.
struct SteppingFlags {
  int32_t threads = 1;
  std::string simd = "on";
  std::string save;

  void Declare(FlagSet& flags) {
    flags.Add("--threads N", &threads, "Threads that share each tick; results are the same")
        .InRange(1, kMaxThreads);
    flags.Add("--simd on|off", &simd, kSimdHelp);
    flags.Add("--save FILE", &save, "Write the world after the last tick, for `diff` and `save import`");
  }
};

struct RunFlags {
  int64_t ticks = 0;
  std::string trace;
  SteppingFlags stepping;

  void Declare(FlagSet& flags) {
    flags.Add("--ticks N", &ticks, "How many ticks to run").InRange(0).Required();
    flags.Add("--trace FILE", &trace, "Write tick,id,x,y for every tick, in thousandths of a unit");
    stepping.Declare(flags);
  }
};

absl::Status CheckOutputs(const SceneSource& source, const std::string& trace, const std::string& save) {
  if (IsSameFile(save, trace)) return UsageError("--save would overwrite the trace");
  for (const auto& [flag, path] : {std::pair("--trace", trace), std::pair("--save", save)}) {
    const auto is_output = [&](const SourceFile& file) { return IsSameFile(path, file.path); };
    if (is_output(source.scene) || std::ranges::any_of(source.included, is_output))
      return UsageError(absl::StrCat(flag, " would overwrite the scene"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<TraceWriter>> OpenTrace(const std::string& path) {
  if (path.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(Output file, Output::CreateFile(path));
  return TraceWriter(std::move(file));
}

absl::Status StepTo(int64_t last_tick, World& world, std::optional<TraceWriter>& trace) {
  while (world.state().tick() < last_tick) {
    RETURN_IF_ERROR(ToAbsl(world.Step()));
    if (trace) RETURN_IF_ERROR(trace->Add(world.state()));
  }
  return absl::OkStatus();
}

// What `run` and `replay` say of the state that they end in.
Json Summary(const WorldState& state) {
  return {{"tick", state.tick()}, {"hash", rpc::HashText(state.Hash())}, {"entities", state.entity_count()}};
}

// The same as a table of one row, with a column for each member: "first_tick" is headed FIRST TICK.
std::string SummaryText(const Json& summary) {
  Cells cells;
  for (const auto& [key, value] : summary.items()) {
    cells.emplace_back(absl::AsciiStrToUpper(absl::StrReplaceAll(key, {{"_", " "}})),
                       value.is_string() ? value.get<std::string>() : value.dump());
  }
  return OneRowTable(cells);
}

absl::Status Run(const Invocation& call, const RunFlags& flags) {
  const auto& [threads, simd, save] = flags.stepping;
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(call.arguments[0]));
  RETURN_IF_ERROR(CheckOutputs(source, flags.trace, save));
  ASSIGN_OR_RETURN(const Scene scene, LoadScene(call.game, source));

  ThreadPoolExecutor pool(threads);
  const WorldOptions options = {.executor = threads > 1 ? &pool : nullptr, .simd = simd == "on"};
  ASSIGN_OR_RETURN(World world, ToAbsl(World::Create(scene, options)));
  ASSIGN_OR_RETURN(std::optional<TraceWriter> trace, OpenTrace(flags.trace));
  absl::Status status = StepTo(flags.ticks, world, trace);
  // The ticks before a failure are the ones worth looking at.
  if (trace) status.Update(trace->Finish());
  RETURN_IF_ERROR(status);
  if (!save.empty()) RETURN_IF_ERROR(WriteSaveTo(world.state(), save));
  const Json summary = Summary(world.state());
  return call.Print(summary, SummaryText(summary));
}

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
    return Status();
  };
  const auto read = [&](char* out, size_t size) -> Result<size_t> {
    file.read(out, static_cast<std::streamsize>(size));
    if (file.bad()) return FailedPrecondition("cannot read it");
    return static_cast<size_t>(file.gcount());
  };
  return ToAbsl(PlayReplay(call.game, read, options));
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

absl::Status PrintPlayback(const Invocation& call, const Playback& played, bool with_entities) {
  const WorldState& state = played.world.state();
  Json json = Summary(state);
  json["first_tick"] = played.first_tick;
  json["frames"] = played.frames;
  json["hashes_checked"] = played.hashes_checked;
  std::string text = SummaryText(json);
  if (with_entities) AppendEntities(call, state, json, text);
  return call.Print(std::move(json), text);
}

absl::Status Replay(const Invocation& call, const ReplayFlags& flags) {
  const auto& [threads, simd, save] = flags.stepping;
  if (IsSameFile(save, call.arguments[0])) return UsageError("--save would overwrite the replay");

  ThreadPoolExecutor pool(threads);
  const WorldOptions options = {.executor = threads > 1 ? &pool : nullptr, .simd = simd == "on"};
  ASSIGN_OR_RETURN(const Playback played, About(call.arguments[0], Play(call, {flags.tick, options})));
  if (!save.empty()) RETURN_IF_ERROR(WriteSaveTo(played.world.state(), save));
  return PrintPlayback(call, played, flags.entities);
}

}  // namespace

std::vector<Subcommand> SteppingCommands() {
  return {{"run", "SCENE", "Run a scene with no server, and print its hash", Run},
          {"replay", "FILE", "Verify a replay with no server, or show one of its ticks", Replay,
           "FILE is from `world replay`. A wrong hash is an error that names its tick.\n"}};
}

}  // namespace tactus::cli
