// Files of keys, certificates and tokens. No error holds any of their text.
#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace tactus {

// It must have from 1 byte to 1 MiB.
absl::StatusOr<std::string> ReadSecretFile(const std::string& path);

// Replaces the file at once, with one that only its owner can read.
absl::Status WriteSecretFile(const std::string& path, std::string_view text);

}  // namespace tactus
