// The main() of every game's determinism test. It prints what the golden file should hold.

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
#include "sim/systems/builtins.h"
#include "tests/determinism/golden.h"
#include "tests/determinism/variants.h"

namespace tactus::determinism {
namespace {

// Gives the scene's golden lines.
absl::StatusOr<std::string> CheckScene(const std::shared_ptr<const Game>& game, const std::string& path,
                                       int64_t ticks) {
  ASSIGN_OR_RETURN(const SceneSource source, ReadSceneSource(path));
  ASSIGN_OR_RETURN(const Scene scene, LoadScene(game, source));
  const Result<Recording> idle = RecordScene(scene, ticks, Players::kNone);
  RETURN_IF_ERROR(ToAbsl(idle.status().Within(path + ": without players")));
  const Result<Recording> played = RecordScene(scene, ticks, Players::kRandom);
  RETURN_IF_ERROR(ToAbsl(played.status().Within(path + ": with random players")));
  std::string faults;
  for (const std::string& line : FindDivergences(scene, *played))
    absl::StrAppend(&faults, path, ": ", line, "\n");
  if (!faults.empty()) return absl::FailedPreconditionError(faults);
  return GoldenLines(std::filesystem::path(path).filename().string(), *idle, *played);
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
  absl::Status usage = absl::InvalidArgumentError("Arguments: [--golden FILE] SCENE TICKS [SCENE TICKS]...");
  if (arguments.size() < 2 || arguments.size() % 2 != 0) return usage;
  const bool has_golden = arguments[0] == "--golden";
  ASSIGN_OR_RETURN(const auto game, ToAbsl(BuildGame(DefineGame)));
  std::string hashes = GoldenHeader(*game);
  for (size_t i = has_golden ? 2 : 0; i < arguments.size(); i += 2) {
    int64_t ticks = 0;
    if (!absl::SimpleAtoi(arguments[i + 1], &ticks) || ticks < 1) return usage;
    ASSIGN_OR_RETURN(const std::string lines, CheckScene(game, arguments[i], ticks));
    hashes += lines;
  }
  std::cout << hashes << std::flush;
  return has_golden ? CheckGolden(arguments[1], hashes) : absl::OkStatus();
}

}  // namespace
}  // namespace tactus::determinism

int main(int argc, char** argv) {
  const absl::Status status = tactus::determinism::Run(std::vector<std::string>(argv + 1, argv + argc));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
