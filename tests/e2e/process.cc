#include "tests/e2e/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "absl/log/check.h"
#include "gtest/gtest.h"

namespace tactus::e2e {
namespace {

// Only a hang comes near it, under a sanitizer too.
constexpr int kSilenceLimitMilliseconds = 150'000;

// Closes the pipe at its end.
void Drain(int& pipe, std::string& text) {
  char buffer[1 << 16];
  const ssize_t count = read(pipe, buffer, sizeof(buffer));
  if (count > 0) {
    text.append(buffer, count);
  } else {
    close(std::exchange(pipe, -1));
  }
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  constexpr size_t kShownBytes = 4000;
  return stream << "exit code " << outcome.exit_code << "\nstdout: " << outcome.out.substr(0, kShownBytes)
                << "\nstderr: " << outcome.err.substr(0, kShownBytes);
}

Process::Process(const std::vector<std::string>& argv, const std::filesystem::path& folder) {
  std::vector<char*> pointers(argv.size() + 1);
  for (size_t i = 0; i < argv.size(); ++i) pointers[i] = const_cast<char*>(argv[i].c_str());
  int out[2];
  int err[2];
  PCHECK(pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0);
  pid_ = fork();
  PCHECK(pid_ >= 0);
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(out[1], STDOUT_FILENO);
    dup2(err[1], STDERR_FILENO);
    if (chdir(folder.c_str()) == 0) execvp(pointers[0], pointers.data());
    _exit(127);
  }
  close(out[1]);
  close(err[1]);
  out_pipe_ = out[0];
  err_pipe_ = err[0];
}

Process::~Process() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  Finish();
}

std::optional<std::string> Process::ReadLine() {
  while (outcome_.out.find('\n') == std::string::npos) {
    if (!ReadMore()) return std::nullopt;
  }
  std::string line = outcome_.out.substr(0, outcome_.out.find('\n'));
  outcome_.out.erase(0, line.size() + 1);
  return line;
}

void Process::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

Outcome Process::Finish() {
  CHECK(pid_ != 0) << "it has already finished";
  while (ReadMore()) {
  }
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  outcome_.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return std::move(outcome_);
}

bool Process::ReadMore() {
  if (out_pipe_ < 0 && err_pipe_ < 0) return false;
  pollfd pipes[] = {{.fd = out_pipe_, .events = POLLIN}, {.fd = err_pipe_, .events = POLLIN}};
  if (poll(pipes, 2, kSilenceLimitMilliseconds) == 0) {
    ADD_FAILURE() << "a process hangs: " << outcome_;
    Signal(SIGKILL);
    return false;
  }
  if (pipes[0].revents != 0) Drain(out_pipe_, outcome_.out);
  if (pipes[1].revents != 0) Drain(err_pipe_, outcome_.err);
  return true;
}

}  // namespace tactus::e2e
