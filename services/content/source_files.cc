#include "services/content/source_files.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "services/base/read_file.h"
#include "services/base/status.h"
#include "services/content/diagnostics.h"
#include "services/content/document_reader.h"
#include "services/content/encoding.h"
#include "services/content/limits.h"
#include "sim/base/text.h"

namespace tactus::content {
namespace {

namespace fs = std::filesystem;

absl::Status OverLimit(const std::string& path, std::string_view cause) {
  return absl::InvalidArgumentError(Concat(Printable(path), ": ", cause));
}

bool IsFolder(const std::string& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

// A broken link is wanted, so that it is reported. A pipe is not, as reading it could block.
bool IsWanted(const fs::directory_entry& entry) {
  const std::string name = entry.path().filename().string();
  if (name.starts_with('.')) return false;
  std::error_code error;
  if (entry.is_directory(error)) return true;
  return !entry.is_other(error) && (absl::EndsWithIgnoreCase(name, ".yml") ||
                                    absl::EndsWithIgnoreCase(name, ".yaml") || HasJsonName(name));
}

// JSON such as package.json, or a sprite's metadata: an object that is neither a scene nor a stray prototype.
bool IsForeignJson(const SourceFile& file) {
  if (!HasJsonName(file.path)) return false;
  Diagnostics ignored(Checking::kStructureOnly);
  DocumentReader reader(ignored);
  const ParsedFile parsed = reader.Read(file);
  const auto has = [&](std::string_view key) { return Find(parsed.documents[0]->entries, key) != nullptr; };
  return parsed.is_scene() && !has("prototypes") && !has("spawn") && !has("components");
}

// Recognises nearly every prototype file without the cost of parsing it.
bool StartsWithListItem(std::string_view text) {
  for (std::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripLeadingAsciiWhitespace(line);
    if (!line.empty() && !line.starts_with('#')) return line.starts_with("- ");
  }
  return false;
}

absl::Status Include(const std::string& scene_path, std::string_view path, FileCollector& collector) {
  if (path.empty()) return absl::InvalidArgumentError("the path is empty");
  return collector.Add(
      (fs::path(scene_path).parent_path() / absl::StrReplaceAll(path, {{"\\", "/"}})).string());
}

}  // namespace

absl::StatusOr<SourceFile> ReadSourceFile(const std::string& path) {
  const auto check = [&](std::string_view start) {
    const std::string cause = ExcessOf(path, start.size(), 1, 0);
    return cause.empty() ? absl::OkStatus() : OverLimit(path, cause);
  };
  ASSIGN_OR_RETURN(const std::string bytes, ReadChecked(path, "cannot read " + Printable(path), check));
  Diagnostics diagnostics;
  std::optional<std::string> text = DecodeText(bytes, diagnostics.AddFile(path), diagnostics);
  if (!text) return diagnostics.ToStatus();
  return SourceFile{path, *std::move(text)};
}

std::string FileIdentity(const std::string& path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical.string();
}

absl::Status FileCollector::Add(const std::string& path) {
  std::vector<std::string> pending = {path};
  while (!pending.empty()) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (!seen_.insert(FileIdentity(next)).second) continue;
    RETURN_IF_ERROR(IsFolder(next) ? ListFolder(next, pending) : AddFile(next, next == path));
  }
  return absl::OkStatus();
}

absl::Status FileCollector::AddFile(const std::string& path, bool was_named) {
  ASSIGN_OR_RETURN(SourceFile file, ReadSourceFile(path));
  bytes_ += file.text.size();
  if (const std::string cause = ExcessOf(path, file.text.size(), files_.size() + 1, bytes_); !cause.empty())
    return OverLimit(path, cause);
  if (was_named || !IsForeignJson(file)) files_.push_back(std::move(file));
  return absl::OkStatus();
}

absl::Status FileCollector::ListFolder(const std::string& folder, std::vector<std::string>& pending) {
  const auto first = static_cast<std::ptrdiff_t>(pending.size());
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    if (++entries_ > kMaxFolderEntries) {
      return OverLimit(folder,
                       Concat("too many files and folders to search; the limit is ", kMaxFolderEntries));
    }
    if (IsWanted(*entry)) pending.push_back(entry->path().string());
  }
  if (error) return absl::ErrnoToStatus(error.value(), "cannot read " + Printable(folder));
  std::sort(pending.begin() + first, pending.end(), std::greater());
  return absl::OkStatus();
}

bool IsScene(const SourceFile& file) {
  if (StartsWithListItem(file.text)) return false;
  Diagnostics ignored(Checking::kStructureOnly);
  DocumentReader reader(ignored);
  return reader.Read(file).is_scene();
}

absl::StatusOr<SceneSource> WithIncludes(SourceFile scene) {
  if (!absl::StrContains(scene.text, "include")) return SceneSource{std::move(scene)};
  Diagnostics diagnostics(Checking::kStructureOnly);
  DocumentReader reader(diagnostics);
  const ParsedFile file = reader.Read(scene);
  const Node* list = file.is_scene() ? Find(file.documents[0]->entries, "include") : nullptr;
  const std::vector<const Node*> includes = NamesIn(list, "include", diagnostics);
  FileCollector collector;
  collector.Skip(scene.path);
  absl::Status first_failure;
  for (const Node* include : includes) {
    const absl::Status status = Include(scene.path, include->text, collector);
    if (status.ok()) continue;
    first_failure.Update(status);
    diagnostics.Error(include->place, Concat("include: ", status.message()));
    if (!absl::IsNotFound(status) || diagnostics.stopped()) break;
  }
  if (!first_failure.ok()) return absl::Status(first_failure.code(), diagnostics.ToStatus().message());
  // Tells LoadScene that the folders were empty, and not left out.
  if (!includes.empty() && collector.files().empty()) collector.files().push_back({.path = scene.path});
  return SceneSource{std::move(scene), std::move(collector.files())};
}

}  // namespace tactus::content
