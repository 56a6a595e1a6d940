// What Linux says of this process.
#pragma once

#include <cstdint>
#include <filesystem>

namespace tactus {

// Each is 0 if it cannot be read, as with no /proc.
struct ProcessFigures {
  double cpu_seconds = 0;
  int64_t resident_bytes = 0;
  int64_t virtual_bytes = 0;
  int64_t threads = 0;
  int64_t open_files = 0;
  int64_t max_files = 0;
};

ProcessFigures ReadProcessFigures();

// The cores that the process may run on, or its container's CPU quota rounded up, if that is less.
int UsableCores(const std::filesystem::path& cgroup = "/sys/fs/cgroup");

}  // namespace tactus
