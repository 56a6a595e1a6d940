#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/save_files.h"
#include "services/cli/stepping_flags.h"
#include "services/cli/table.h"
#include "services/cli/trace.h"
#include "services/content/scene_loader.h"
#include "services/threads/thread_pool_executor.h"
#include "sim/ecs/world.h"

namespace tactus::cli {
namespace {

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

absl::Status PrintResult(const Invocation& call, const WorldState& state) {
  const std::string hash = absl::StrFormat("%016x", state.Hash());
  Table table;
  table.AddRow({"TICK", "HASH", "ENTITIES"});
  table.AddRow({absl::StrCat(state.tick()), hash, absl::StrCat(state.entity_count())});
  return call.Print({{"tick", state.tick()}, {"hash", hash}, {"entities", state.entity_count()}},
                    table.ToString());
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
  if (!save.empty()) RETURN_IF_ERROR(WriteSaveFile(world.state(), save));
  return PrintResult(call, world.state());
}

}  // namespace

std::vector<Subcommand> RunCommands() {
  return {{"run", "SCENE", "Run a scene with no server, and print its hash", Run}};
}

}  // namespace tactus::cli
