#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "tests/e2e/process.h"

namespace tactus::bench {

// A server with all its threads on one core, and a temporary folder to work in. Any failure ends the program.
class PinnedProcess {
 public:
  PinnedProcess();
  ~PinnedProcess();

  const std::filesystem::path& folder() const { return folder_; }

  // Starts the program and returns the first line that it prints. The program takes the last of this thread's
  // cores, and leaves the others to this thread and to those that it starts.
  std::string Start(const std::vector<std::string>& argv);

  // Of all its threads, in the kernel too.
  double CpuSeconds() const;
  double ResidentBytes() const;
  // How long its core has been idle since the machine started.
  static double IdleSeconds();

 private:
  const std::filesystem::path folder_;
  std::unique_ptr<e2e::Process> process_;
};

}  // namespace tactus::bench
