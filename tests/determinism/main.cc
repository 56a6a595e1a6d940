// The main() of every game's determinism test. It prints what the golden file should hold, or with --images
// the scenes as portable_main.cc reads them. The counts of commands go to stderr.

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/content/scene_loader.h"
#include "sim/base/bytes.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/netplay/diagnosis/synctest.h"
#include "sim/netplay/random_play/command_tally.h"
#include "sim/systems/builtins.h"
#include "tests/determinism/golden.h"
#include "tests/determinism/variants.h"

namespace tactus::determinism {
namespace {

// The sync test compares after every system, which is slow. It runs a part of the scene, unless the
// variants found a fault for it to locate.
constexpr int64_t kSyncTestShare = 4;
constexpr int32_t kSyncTestDepth = 2;

std::string FileName(const std::string& path) { return std::filesystem::path(path).filename().string(); }

absl::StatusOr<std::string> NamedImage(const Scene& scene, const std::string& path) {
  ASSIGN_OR_RETURN(const World world, ToAbsl(World::Create(scene)));
  std::string bytes;
  ByteWriter out(bytes);
  out.Text(FileName(path));
  out.Text(WriteImage(world.state()));
  out.Text("");  // A scene has no recorded frames.
  return bytes;
}

// Gives the scene's golden lines, and adds its players' commands to the tally.
absl::StatusOr<std::string> CheckScene(const Scene& scene, const std::string& path, int64_t ticks,
                                       CommandTally& commands) {
  const Result<Recording> idle = RecordScene(scene, ticks, Players::kNone);
  RETURN_IF_ERROR(ToAbsl(idle.status().Within(path + ": without players")));
  const Result<Recording> played = RecordScene(scene, ticks, Players::kRandom);
  RETURN_IF_ERROR(ToAbsl(played.status().Within(path + ": with random players")));
  commands.Add(played->commands);
  std::string faults;
  for (const std::string& line : FindDivergences(scene, *played))
    absl::StrAppend(&faults, path, ": ", line, "\n");
  const int64_t sync_ticks = faults.empty() ? std::max<int64_t>(ticks / kSyncTestShare, 1) : ticks;
  const Result<SyncTestReport> sync = RunSyncTest(scene, {.ticks = sync_ticks, .depth = kSyncTestDepth});
  if (!sync.ok()) absl::StrAppend(&faults, path, ": sync test: ", sync.status().message(), "\n");
  if (sync.ok() && sync->fault) absl::StrAppend(&faults, path, ": ", ToString(*sync->fault));
  if (!faults.empty()) return absl::FailedPreconditionError(faults);
  return GoldenLines(FileName(path), *idle, *played);
}

absl::Status CheckGolden(const std::string& path, std::string_view actual) {
  std::ifstream file(path);
  if (!file) return absl::NotFoundError("cannot read " + path);
  const Status status = CompareWithGolden(std::string(std::istreambuf_iterator<char>(file), {}), actual);
  if (status.ok()) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat(
      path, ": ", status.message(),
      "\nIf that is meant, raise the version of a released game, and run tests/determinism/update_hashes.sh."
      "\nIt builds the target ",
      path, ".new and copies it over the file."));
}

absl::Status Run(std::span<const std::string> arguments) {
  absl::Status usage =
      absl::InvalidArgumentError("Arguments: [--golden FILE | --images] SCENE TICKS [SCENE TICKS]...");
  const bool wants_images = !arguments.empty() && arguments[0] == "--images";
  if (wants_images) arguments = arguments.subspan(1);
  if (arguments.size() < 2 || arguments.size() % 2 != 0) return usage;
  const bool has_golden = arguments[0] == "--golden";
  ASSIGN_OR_RETURN(const auto game, ToAbsl(BuildGame(DefineGame)));
  std::string output = wants_images ? "" : GoldenHeader(*game);
  CommandTally commands;
  for (size_t i = has_golden ? 2 : 0; i < arguments.size(); i += 2) {
    int64_t ticks = 0;
    if (!absl::SimpleAtoi(arguments[i + 1], &ticks) || ticks < 1) return usage;
    ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(arguments[i]));
    ASSIGN_OR_RETURN(const Scene scene, LoadScene(game, source));
    ASSIGN_OR_RETURN(const std::string part, wants_images ? NamedImage(scene, arguments[i])
                                                          : CheckScene(scene, arguments[i], ticks, commands));
    output += part;
  }
  std::cerr << ToString(commands);
  // It is enough that one of the scenes accepts a command.
  RETURN_IF_ERROR(ToAbsl(commands.CheckEachWasAccepted()));
  if (wants_images) ByteWriter(output).Text("");
  std::cout << output << std::flush;
  return has_golden ? CheckGolden(arguments[1], output) : absl::OkStatus();
}

}  // namespace
}  // namespace tactus::determinism

int main(int argc, char** argv) {
  const absl::Status status = tactus::determinism::Run(std::vector<std::string>(argv + 1, argv + argc));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
