#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/save_files.h"
#include "services/content/scene_loader.h"
#include "sim/netplay/diagnosis/content_diff.h"
#include "sim/netplay/diagnosis/synctest.h"

namespace tactus::cli {
namespace {

struct DiffFlags {
  int64_t max_differences = 20;

  void Declare(FlagSet& flags) {
    flags.Add("--max-differences N", &max_differences, "List at most this many; all are counted")
        .InRange(0, 1'000'000);
  }
};

struct SyncTestFlags {
  SyncTestOptions options;
  std::vector<std::string> allow_refused;
  DiffFlags diff;

  void Declare(FlagSet& flags) {
    flags.Add("--ticks N", &options.ticks, "How many ticks to run").InRange(1).Required();
    flags.Add("--depth N", &options.depth, "How many frames each rewind goes back")
        .InRange(1, kMaxSyncTestDepth);
    flags.Add("--players N", &options.players, "How many simulated players").InRange(0, kMaxPlayers);
    flags.Add("--seed N", &options.seed, "The seed of what the players do");
    flags.Add("--allow-refused A,B", &allow_refused, "Commands that this scene need never accept");
    diff.Declare(flags);
  }
};

Json DifferencesJson(const std::vector<StateDifference>& differences) {
  Json list = Json::array();
  for (const StateDifference& difference : differences) {
    list.push_back({{"entity", difference.entity ? Json(difference.entity->id()) : Json()},
                    {"name", difference.entity_name},
                    {"component", difference.component},
                    {"field", difference.field},
                    {"left", difference.left},
                    {"right", difference.right}});
  }
  return list;
}

Json CommandsJson(const CommandTally& tally) {
  Json list = Json::array();
  for (const CommandTally::Count& count : tally.counts()) {
    list.push_back({{"name", count.name},
                    {"accepted", count.accepted},
                    {"refused", count.refused},
                    {"last_refusal", count.refusal}});
  }
  return list;
}

// The lines can hold a game's own text.
std::string PrintableLines(std::string_view lines) {
  std::string text;
  for (const std::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty()))
    absl::StrAppend(&text, Printable(line), "\n");
  return text;
}

absl::Status PrintSyncReport(const Invocation& call, const SyncTestReport& report,
                             std::span<const std::string> excused) {
  Json json = {{"tick", report.tick},
               {"compared_frames", report.compared_frames},
               {"commands", CommandsJson(report.commands)},
               {"untested", nullptr},
               {"desync", nullptr}};
  if (!report.fault) {
    const Status tested = report.commands.CheckEachWasAccepted(excused);
    if (!tested.ok()) json["untested"] = tested.message();
    RETURN_IF_ERROR(call.Print(
        json, PrintableLines(absl::StrCat("No desync in ", report.tick, " ticks (", report.compared_frames,
                                          " frames run again and compared)\n", ToString(report.commands),
                                          tested.message()))));
    return tested.ok() ? absl::OkStatus() : AlreadyReported();
  }
  const SyncFault& fault = *report.fault;
  json["desync"] = {
      {"tick", fault.tick},           {"system", fault.system.empty() ? Json() : Json(fault.system)},
      {"check", NameOf(fault.check)}, {"likely_cause", LikelyCause(fault.check)},
      {"total", fault.diff.total},    {"differences", DifferencesJson(fault.diff.differences)}};
  RETURN_IF_ERROR(call.Print(json, PrintableLines(ToString(fault))));
  return AlreadyReported();
}

absl::Status SyncTest(const Invocation& call, const SyncTestFlags& flags) {
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(call.arguments[0]));
  ASSIGN_OR_RETURN(const Scene scene, LoadScene(call.game, source));
  const Game& game = scene.content->game();
  std::vector<std::string> excused;
  for (const std::string& name : flags.allow_refused) {
    const Result<const RecordType*> command = game.GetType(name, RecordRole::kCommand);
    if (!command.ok()) return UsageError(absl::StrCat("--allow-refused: ", command.status().message()));
    excused.push_back(game.NameOf(**command));
  }
  SyncTestOptions options = flags.options;
  options.most_differences = flags.diff.max_differences;
  ASSIGN_OR_RETURN(const SyncTestReport report, ToAbsl(RunSyncTest(scene, options)));
  return PrintSyncReport(call, report, excused);
}

absl::Status Diff(const Invocation& call, const DiffFlags& flags) {
  const std::string& left_name = call.arguments[0];
  const std::string& right_name = call.arguments[1];
  ASSIGN_OR_RETURN(const WorldState left, ReadSaveFrom(call.game, left_name));
  ASSIGN_OR_RETURN(const WorldState right, ReadSaveFrom(call.game, right_name));
  ASSIGN_OR_RETURN(const StateDiff diff, ToAbsl(DiffWorlds(left, right, flags.max_differences)));

  std::string text;
  for (const StateDifference& difference : diff.differences)
    absl::StrAppend(&text, Printable(ToString(difference, left_name, right_name)), "\n");
  if (const size_t more = diff.total - diff.differences.size())
    absl::StrAppend(&text, more, more == 1 ? " difference is" : " differences are", " not listed\n");
  RETURN_IF_ERROR(
      call.Print({{"total", diff.total}, {"differences", DifferencesJson(diff.differences)}}, text));
  return diff.total == 0 ? absl::OkStatus() : AlreadyReported();
}

}  // namespace

std::vector<Subcommand> DiagnosisCommands() {
  return {{"synctest", "SCENE", "Rewind and reload on every tick, and locate any desync", SyncTest},
          {"diff", "A B", "Compare two saves, field by field", Diff,
           "A and B are files from `save export`, `run --save` or `replay --save`.\n"
           "It exits with 0 if they are equal, 1 if they differ, and 2 on an error.\n",
           /*failure_exit_code=*/2}};
}

}  // namespace tactus::cli
