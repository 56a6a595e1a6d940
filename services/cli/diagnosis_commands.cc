#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "services/cli/commands.h"
#include "services/cli/escape.h"
#include "services/cli/save_files.h"
#include "services/cli/shared_flags.h"
#include "services/content/scene_loader.h"
#include "sim/netplay/diagnosis/content_diff.h"
#include "sim/netplay/diagnosis/synctest.h"

ABSL_FLAG(int64_t, depth, tactus::SyncTestOptions().depth, "How many frames each rewind goes back");
ABSL_FLAG(int64_t, players, tactus::SyncTestOptions().players, "How many simulated players");
ABSL_FLAG(uint64_t, seed, tactus::SyncTestOptions().seed, "The seed of what the players do");
ABSL_FLAG(std::vector<std::string>, allow_refused, {}, "Commands that this scene need never accept");
ABSL_FLAG(int64_t, max_differences, 20, "List at most this many; all are counted");

namespace tactus::cli {
namespace {

constexpr Option kMaxDifferencesOption = {"max-differences", "N"};
constexpr int64_t kMostListed = 1'000'000;

absl::StatusOr<size_t> MaxDifferences() {
  const int64_t most = absl::GetFlag(FLAGS_max_differences);
  RETURN_IF_ERROR(CheckRange("--max-differences", most, 0, kMostListed));
  return static_cast<size_t>(most);
}

Json DifferencesJson(const std::vector<StateDifference>& differences) {
  Json list = Json::Array();
  for (const StateDifference& difference : differences) {
    list.Add(Json::Object({{"entity", difference.entity ? Json(difference.entity->id()) : Json()},
                           {"name", difference.entity_name},
                           {"component", difference.component},
                           {"field", difference.field},
                           {"left", difference.left},
                           {"right", difference.right}}));
  }
  return list;
}

Json CommandsJson(const CommandTally& tally) {
  Json list = Json::Array();
  for (const CommandTally::Count& count : tally.counts()) {
    list.Add(Json::Object({{"name", count.type->name},
                           {"accepted", count.accepted},
                           {"refused", count.refused},
                           {"last_refusal", count.refusal}}));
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
  Json json = Json::Object({{"tick", report.tick},
                            {"compared_frames", report.compared_frames},
                            {"commands", CommandsJson(report.commands)}});
  if (!report.fault) {
    const Status tested = report.commands.CheckEachWasAccepted(excused);
    json.Set("untested", tested.ok() ? Json() : Json(tested.message()));
    json.Set("desync", Json());
    RETURN_IF_ERROR(call.Print(
        json, PrintableLines(absl::StrCat("No desync in ", report.tick, " ticks (", report.compared_frames,
                                          " frames run again and compared)\n", ToString(report.commands),
                                          tested.message()))));
    return tested.ok() ? absl::OkStatus() : AlreadyReported();
  }
  json.Set("untested", Json());
  const SyncFault& fault = *report.fault;
  json.Set("desync", Json::Object({{"tick", fault.tick},
                                   {"system", fault.system.empty() ? Json() : Json(fault.system)},
                                   {"check", NameOf(fault.check)},
                                   {"likely_cause", LikelyCause(fault.check)},
                                   {"total", fault.diff.total},
                                   {"differences", DifferencesJson(fault.diff.differences)}}));
  RETURN_IF_ERROR(call.Print(json, PrintableLines(ToString(fault))));
  return AlreadyReported();
}

absl::Status SyncTest(const Invocation& call) {
  const int64_t ticks = absl::GetFlag(FLAGS_ticks);
  const int64_t depth = absl::GetFlag(FLAGS_depth);
  const int64_t players = absl::GetFlag(FLAGS_players);
  RETURN_IF_ERROR(CheckRange("--ticks", ticks, 1));
  RETURN_IF_ERROR(CheckRange("--depth", depth, 1, kMaxSyncTestDepth));
  RETURN_IF_ERROR(CheckRange("--players", players, 0, kMaxPlayers));
  ASSIGN_OR_RETURN(const size_t most, MaxDifferences());
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(call.arguments[0]));
  ASSIGN_OR_RETURN(const Scene scene, LoadScene(call.game, source));
  const std::vector<std::string> excused = absl::GetFlag(FLAGS_allow_refused);
  for (const std::string& name : excused) {
    if (const auto command = scene.content->game().GetType(name, RecordRole::kCommand); !command.ok())
      return UsageError(absl::StrCat("--allow-refused: ", command.status().message()));
  }
  const SyncTestOptions options = {.ticks = ticks,
                                   .depth = static_cast<int32_t>(depth),
                                   .players = static_cast<int32_t>(players),
                                   .seed = absl::GetFlag(FLAGS_seed),
                                   .most_differences = most};
  ASSIGN_OR_RETURN(const SyncTestReport report, ToAbsl(RunSyncTest(scene, options)));
  return PrintSyncReport(call, report, excused);
}

absl::Status Diff(const Invocation& call) {
  const std::string& left_name = call.arguments[0];
  const std::string& right_name = call.arguments[1];
  ASSIGN_OR_RETURN(const size_t most, MaxDifferences());
  ASSIGN_OR_RETURN(const WorldState left, ReadSaveFile(call.game, left_name));
  ASSIGN_OR_RETURN(const WorldState right, ReadSaveFile(call.game, right_name));
  ASSIGN_OR_RETURN(const StateDiff diff, ToAbsl(DiffWorlds(left, right, most)));

  std::string text;
  for (const StateDifference& difference : diff.differences)
    absl::StrAppend(&text, Printable(ToString(difference, left_name, right_name)), "\n");
  if (const size_t more = diff.total - diff.differences.size())
    absl::StrAppend(&text, more, more == 1 ? " difference is" : " differences are", " not listed\n");
  RETURN_IF_ERROR(call.Print(
      Json::Object({{"total", diff.total}, {"differences", DifferencesJson(diff.differences)}}), text));
  return diff.total == 0 ? absl::OkStatus() : AlreadyReported();
}

}  // namespace

std::vector<Subcommand> DiagnosisCommands() {
  return {{.name = "synctest",
           .arguments = "SCENE",
           .summary = "Rewind and reload on every tick, and locate any desync",
           .options = {kTicksOption,
                       {"depth", "N"},
                       {"players", "N"},
                       {"seed", "N"},
                       {"allow-refused", "A,B"},
                       kMaxDifferencesOption},
           .run = SyncTest},
          {.name = "diff",
           .arguments = "A B",
           .summary = "Compare two saves, field by field",
           .options = {kMaxDifferencesOption},
           .run = Diff,
           .details = "A and B are files from `save export`, `run --save` or `replay --save`.\n"
                      "It exits with 0 if they are equal, 1 if they differ, and 2 on an error.\n",
           .failure_exit_code = 2}};
}

}  // namespace tactus::cli
