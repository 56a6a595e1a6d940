#pragma once

#include <array>
#include <cerrno>
#include <cstdio>
#include <string>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/functional/function_ref.h"
#include "services/base/status.h"

namespace tactus {

// Reads a whole file or pipe. `check` gets all the bytes so far after each block, and its error ends the
// reading, so that a file with no end costs little. The system's errors start with `failure`.
inline absl::StatusOr<std::string> ReadChecked(const std::string& path, std::string_view failure,
                                               absl::FunctionRef<absl::Status(std::string_view)> check) {
  std::FILE* const file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) return absl::ErrnoToStatus(errno, failure);
  const absl::Cleanup close = [file] { std::fclose(file); };
  std::string bytes;
  for (std::array<char, 1 << 16> block; std::feof(file) == 0;) {
    const size_t size = std::fread(block.data(), 1, block.size(), file);
    if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, failure);
    RETURN_IF_ERROR(check(bytes.append(block.data(), size)));
  }
  return bytes;
}

}  // namespace tactus
