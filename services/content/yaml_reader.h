// Parses the files of one load, within its limits.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "services/content/diagnostics.h"
#include "services/content/node.h"
#include "services/content/scene_loader.h"

namespace tactus::content {

struct YamlFile {
  // A scene is a map, and a prototype file is a list.
  bool is_scene() const { return !documents.empty() && documents[0]->is_map(); }

  Place start;
  // Without the empty ones. A file with broken syntax has none.
  std::vector<const Node*> documents;
};

// The limit that a file passes, alone or with the others of its load, as the cause of an error; or "".
std::string ExcessOf(size_t file_bytes, size_t files, size_t total_bytes);

// The nodes live as long as the reader.
class YamlReader {
 public:
  explicit YamlReader(Diagnostics& diagnostics) : diagnostics_(diagnostics), store_(diagnostics) {}

  YamlFile Read(const SourceFile& source);
  NodeStore& store() { return store_; }

 private:
  bool CheckSize(const SourceFile& source);
  bool CheckCharacters(Place start);
  bool Parse(YamlFile& file);

  Diagnostics& diagnostics_;
  NodeStore store_;
  size_t files_ = 0;
  size_t bytes_ = 0;
};

}  // namespace tactus::content
