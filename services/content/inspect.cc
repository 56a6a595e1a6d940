#include "services/content/inspect.h"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "services/base/status.h"
#include "services/content/load.h"
#include "services/content/prototype_json.h"
#include "services/content/source_files.h"

namespace tactus {
namespace {

using content::FileIdentity;

struct FoundFiles {
  std::vector<SourceFile> scenes;
  std::vector<SourceFile> prototype_files;
};

absl::StatusOr<FoundFiles> FindFiles(const std::vector<std::string>& paths) {
  content::FileCollector collector;
  for (const std::string& path : paths) RETURN_IF_ERROR(collector.Add(path));
  if (collector.files().empty()) {
    return absl::NotFoundError("there is no scene or prototype file (.yml, .yaml or .json) in " +
                               content::Printable(absl::StrJoin(paths, ", ")));
  }
  FoundFiles found;
  for (SourceFile& file : collector.files()) {
    (content::IsScene(file) ? found.scenes : found.prototype_files).push_back(std::move(file));
  }
  return found;
}

// Adds up several loads, which may share files.
class Checker {
 public:
  explicit Checker(std::shared_ptr<const Game> game) : game_(std::move(game)) {}

  void CheckScene(SourceFile scene) {
    ++summary_.scenes;
    const absl::StatusOr<SceneSource> source = content::WithIncludes(std::move(scene));
    if (source.ok()) {
      Check(&source->scene, source->included);
    } else {
      AddErrors(source.status());
    }
  }

  void Check(const SourceFile* scene, std::span<const SourceFile> prototype_files) {
    content::Load load(game_, scene, prototype_files);
    AddErrors(load.Convert().status());
    // By Place::file.
    std::vector<bool> is_new;
    if (scene != nullptr) is_new.push_back(NoteFile(*scene));
    for (const SourceFile& file : prototype_files) is_new.push_back(NoteFile(file));
    for (const content::Prototype& prototype : load.prototypes())
      summary_.prototypes += is_new[prototype.place.file] ? 1 : 0;
  }

  bool HasChecked(const SourceFile& file) const { return files_.contains(FileIdentity(file.path)); }

  absl::StatusOr<CheckSummary> Finish() {
    if (!errors_.empty()) return absl::InvalidArgumentError(absl::StrJoin(errors_, "\n"));
    summary_.files = files_.size();
    return summary_;
  }

 private:
  bool NoteFile(const SourceFile& file) { return files_.insert(FileIdentity(file.path)).second; }

  void AddErrors(const absl::Status& status) {
    for (const std::string_view line : absl::StrSplit(status.message(), '\n', absl::SkipEmpty())) {
      if (distinct_errors_.emplace(line).second) errors_.emplace_back(line);
    }
  }

  std::shared_ptr<const Game> game_;
  CheckSummary summary_;
  absl::flat_hash_set<std::string> files_;
  absl::flat_hash_set<std::string> distinct_errors_;
  std::vector<std::string> errors_;
};

// Adds what the only scene includes to the prototype files.
absl::Status AddIncludes(FoundFiles& found) {
  ASSIGN_OR_RETURN(SceneSource source, content::WithIncludes(found.scenes[0]));
  absl::flat_hash_set<std::string> present;
  for (const SourceFile& file : found.prototype_files) present.insert(FileIdentity(file.path));
  for (SourceFile& file : source.included) {
    if (!present.contains(FileIdentity(file.path))) found.prototype_files.push_back(std::move(file));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CheckSummary> CheckPaths(const std::shared_ptr<const Game>& game,
                                        const std::vector<std::string>& paths) {
  ASSIGN_OR_RETURN(FoundFiles found, FindFiles(paths));
  Checker checker(game);
  for (SourceFile& scene : found.scenes) checker.CheckScene(std::move(scene));
  // An included file may refer to its scene's prototypes, so it is checked without the scene only if it must
  // be.
  if (!std::ranges::all_of(found.prototype_files,
                           [&](const SourceFile& file) { return checker.HasChecked(file); })) {
    checker.Check(nullptr, found.prototype_files);
  }
  return checker.Finish();
}

absl::StatusOr<PrototypeListing> PrototypesAsJson(const std::shared_ptr<const Game>& game,
                                                  const std::string& path, bool check) {
  ASSIGN_OR_RETURN(FoundFiles found, FindFiles({path}));
  PrototypeListing listing;
  // Scenes do not share their prototypes, and may use the same ids.
  if (found.scenes.size() > 1) {
    for (const SourceFile& scene : std::exchange(found.scenes, {})) {
      listing.warnings.push_back(
          content::Printable(scene.path) +
          ": warning: skipped, as one of several scenes; name it to see its prototypes");
    }
  }
  const SourceFile* scene = found.scenes.empty() ? nullptr : &found.scenes[0];
  if (scene != nullptr) RETURN_IF_ERROR(AddIncludes(found));
  content::Load load(game, scene, found.prototype_files,
                     check ? content::Checking::kFull : content::Checking::kStructureOnly);
  if (check) {
    ASSIGN_OR_RETURN(const Scene converted, load.Convert());
    listing.json = content::CheckedJson(load.prototypes(), load.converted(), *converted.content);
  } else {
    RETURN_IF_ERROR(load.diagnostics().ToStatus());
    listing.json = content::UncheckedJson(load.prototypes());
  }
  for (std::string& warning : load.diagnostics().Warnings()) listing.warnings.push_back(std::move(warning));
  return listing;
}

}  // namespace tactus
