#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/save_files.h"
#include "services/cli/shared_flags.h"
#include "services/cli/table.h"
#include "services/cli/trace.h"
#include "services/content/scene_loader.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"

ABSL_FLAG(int64_t, threads, 1, "Threads that share each tick; results are the same");
ABSL_FLAG(std::string, trace, "", "Write tick,id,x,y for every tick, in thousandths of a unit");
ABSL_FLAG(std::string, save, "", "Write the world after the last tick, for `diff` and `save import`");

namespace tactus::cli {
namespace {

absl::Status CheckOutputs(const SceneSource& source) {
  const std::string trace = absl::GetFlag(FLAGS_trace);
  const std::string save = absl::GetFlag(FLAGS_save);
  if (IsSameFile(save, trace)) return UsageError("--save would overwrite the trace");
  for (const auto& [flag, path] : {std::pair("--trace", trace), std::pair("--save", save)}) {
    const auto is_output = [&](const SourceFile& file) { return IsSameFile(path, file.path); };
    if (is_output(source.scene) || std::ranges::any_of(source.included, is_output))
      return UsageError(absl::StrCat(flag, " would overwrite the scene"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<TraceWriter>> OpenTrace() {
  const std::string path = absl::GetFlag(FLAGS_trace);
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

absl::Status PrintResult(const Invocation& call, const WorldState& state) {
  const std::string hash = absl::StrFormat("%016x", state.Hash());
  Table table;
  table.AddRow({"TICK", "HASH", "ENTITIES"});
  table.AddRow({absl::StrCat(state.tick()), hash, absl::StrCat(state.entity_count())});
  return call.Print(
      Json::Object({{"tick", state.tick()}, {"hash", hash}, {"entities", state.entity_count()}}),
      table.ToString());
}

absl::Status Run(const Invocation& call) {
  const int64_t ticks = absl::GetFlag(FLAGS_ticks);
  const int64_t threads = absl::GetFlag(FLAGS_threads);
  RETURN_IF_ERROR(CheckRange("--ticks", ticks, 0));
  RETURN_IF_ERROR(CheckRange("--threads", threads, 1, kMaxThreads));
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(call.arguments[0]));
  RETURN_IF_ERROR(CheckOutputs(source));
  ASSIGN_OR_RETURN(const Scene scene, LoadScene(call.game, source));

  ThreadPoolExecutor pool(threads);
  const WorldOptions options = {.executor = threads > 1 ? &pool : nullptr, .simd = WantsSimd()};
  ASSIGN_OR_RETURN(World world, ToAbsl(World::Create(scene, options)));
  ASSIGN_OR_RETURN(std::optional<TraceWriter> trace, OpenTrace());
  absl::Status status = StepTo(ticks, world, trace);
  // The ticks before a failure are the ones worth looking at.
  if (trace) status.Update(trace->Finish());
  RETURN_IF_ERROR(status);
  if (const std::string path = absl::GetFlag(FLAGS_save); !path.empty())
    RETURN_IF_ERROR(WriteSaveFile(world.state(), path));
  return PrintResult(call, world.state());
}

}  // namespace

std::vector<Subcommand> RunCommands() {
  return {{"run",
           "SCENE",
           "Run a scene with no server, and print its hash",
           {kTicksOption, {"threads", "N"}, kSimdOption, {"trace", "FILE"}, {"save", "FILE"}},
           Run}};
}

}  // namespace tactus::cli
