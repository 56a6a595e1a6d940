#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace tactus::e2e {

struct Outcome {
  // 128 plus the signal, if one ended the process.
  int exit_code = 0;
  std::string out;
  std::string err;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);
};

// A child process, which is killed if it outlives this object or the test.
class Process {
 public:
  // argv[0] is looked for on PATH.
  Process(const std::vector<std::string>& argv, const std::filesystem::path& folder);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t pid() const { return pid_; }

  // The next line of its standard output, or nothing once that is closed.
  std::optional<std::string> ReadLine();
  void Signal(int signal) const;
  // Waits for it to end. `out` is what ReadLine has not taken.
  Outcome Finish();

 private:
  // False once both pipes are closed. A process that is silent for too long fails the test.
  bool ReadMore();

  pid_t pid_ = 0;
  int out_pipe_ = -1;
  int err_pipe_ = -1;
  Outcome outcome_;
};

}  // namespace tactus::e2e
