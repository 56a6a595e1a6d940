// Looks at scenes and prototype files on disk, for `tactus check` and `tactus prototypes`.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "sim/ecs/game.h"

namespace tactus {

// What was checked. A file that several scenes include, and each prototype in it, counts once.
struct CheckSummary {
  size_t files = 0;
  size_t scenes = 0;
  // Of every kind, abstract ones included.
  size_t prototypes = 0;
};

// Each path is a scene, a prototype file, or a folder that is searched recursively for YAML and JSON files.
// A scene is checked with its includes and its spawn list. The other prototype files resolve against each
// other. Faults in the files are kInvalidArgument, with a line "path:line:column: cause" for each; a missing
// path is kNotFound.
absl::StatusOr<CheckSummary> CheckPaths(const std::shared_ptr<const Game>& game,
                                        const std::vector<std::string>& paths);

struct PrototypeListing {
  // {id: {component: {field: value}}} after inheritance, sorted by key, ending with a newline.
  std::string json;
  // For stderr, a line each, without the newline.
  std::vector<std::string> warnings;
};

// The entity prototypes of a scene, a prototype file or a folder. Without `check`, components that the game
// lacks are accepted, scalars stay the text written, other kinds are skipped, and a missing parent is only a
// warning.
absl::StatusOr<PrototypeListing> PrototypesAsJson(const std::shared_ptr<const Game>& game,
                                                  const std::string& path, bool check);

}  // namespace tactus
