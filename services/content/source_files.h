// The only part of this package that touches the disk.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/content/scene_loader.h"

namespace tactus::content {

// The text is UTF-8, whatever the file's encoding, so that it can be sent to a server.
absl::StatusOr<SourceFile> ReadSourceFile(const std::string& path);

// The same for every path to one file.
std::string FileIdentity(const std::string& path);

// Reads each file once, however many paths or links lead to it.
class FileCollector {
 public:
  // A file of any name, or the .yml, .yaml and .json files under a folder, in order of name. A search passes
  // over hidden files, and the JSON of other programs.
  absl::Status Add(const std::string& path);
  void Skip(const std::string& path) { seen_.insert(FileIdentity(path)); }

  std::vector<SourceFile>& files() { return files_; }

 private:
  absl::Status AddFile(const std::string& path, bool was_named);
  absl::Status ListFolder(const std::string& folder, std::vector<std::string>& pending);

  absl::flat_hash_set<std::string> seen_;
  std::vector<SourceFile> files_;
  size_t bytes_ = 0;
  size_t entries_ = 0;
};

// Whether the file is a map, and not a list of prototypes. A file with broken syntax is not.
bool IsScene(const SourceFile& file);

// Reads what a scene includes. Faults in the scene's own text are left for LoadScene to report.
absl::StatusOr<SceneSource> WithIncludes(SourceFile scene);

}  // namespace tactus::content
