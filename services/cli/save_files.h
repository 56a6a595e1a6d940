// Worlds in files. Every error names the file.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "services/cli/output.h"
#include "sim/ecs/game.h"
#include "sim/ecs/world_state.h"

namespace tactus::cli {

// Whether writing to `a`, which can be empty, would change `b`.
bool IsSameFile(const std::string& a, const std::string& b);

// Leaves any file that is there as it was, until `write` has succeeded and the new one is on disk. A pipe or
// a device is written directly.
absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<absl::Status(Output&)> write);

// Checks the checksum, which needs no game.
absl::StatusOr<std::string> ReadSaveBytes(const std::string& path);
absl::StatusOr<WorldState> ReadSaveFrom(const std::shared_ptr<const Game>& game, const std::string& path);
absl::Status WriteSaveTo(const WorldState& state, const std::string& path);

}  // namespace tactus::cli
