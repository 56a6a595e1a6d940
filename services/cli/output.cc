#include "services/cli/output.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tactus::cli {

Output Output::StandardOutput() { return Output(STDOUT_FILENO, "standard output"); }

absl::StatusOr<Output> Output::CreateFile(const std::string& path) {
  Output file(-1, path);
  file.descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file.descriptor_ < 0) return file.LastError();
  return file;
}

Output::Output(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

Output::Output(Output&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

Output::~Output() { Close().IgnoreError(); }

absl::Status Output::Write(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {  // A parent can hand down a pipe that does not block.
      pollfd writable = {.fd = descriptor_, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return LastError();
    }
  }
  return absl::OkStatus();
}

absl::Status Output::WriteLine(std::string_view line) { return Write(absl::StrCat(line, "\n")); }

absl::Status Output::Close() {
  if (descriptor_ >= 0 && close(std::exchange(descriptor_, -1)) != 0) return LastError();
  return absl::OkStatus();
}

absl::Status Output::LastError() const {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write to ", name_));
}

void PrintToStandardError(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace tactus::cli
