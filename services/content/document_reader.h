// Parses the files of one load, within its limits.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "services/content/scene_loader.h"

namespace tactus::content {

// The documents of a YAML or JSON file.
struct ParsedFile {
  // A scene is a map, and a prototype file is a list.
  bool is_scene() const { return !documents.empty() && documents[0]->is_map(); }

  // Without the empty ones. A file with broken syntax has none.
  std::vector<const Node*> documents;
};

// Whether the name ends in .json, in any case.
bool HasJsonName(std::string_view path);

// The limit that a file passes, alone or with the others of its load, as the cause of an error; or "".
std::string ExcessOf(std::string_view path, size_t bytes, size_t files, size_t total_bytes);

// A file is JSON if its name says so, or if all its text is JSON, as that of a scene with no name may be. Any
// other is YAML. The nodes live as long as the reader.
class DocumentReader {
 public:
  explicit DocumentReader(Diagnostics& diagnostics) : diagnostics_(diagnostics), store_(diagnostics) {}

  ParsedFile Read(const SourceFile& source);
  NodeStore& store() { return store_; }

 private:
  bool CheckSize(const SourceFile& source, Place start);
  std::optional<std::vector<const Node*>> Parse(const SourceFile& source);

  Diagnostics& diagnostics_;
  NodeStore store_;
  size_t files_ = 0;
  size_t bytes_ = 0;
};

}  // namespace tactus::content
