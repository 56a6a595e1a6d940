#include "services/access/secret_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "absl/strings/str_cat.h"
#include "services/base/read_file.h"

namespace tactus {
namespace {

constexpr size_t kMaxBytes = size_t{1} << 20;

// People give a key or a token where its file's name belongs, and the error must not repeat it.
std::string_view Shown(std::string_view path) {
  const bool is_content =
      path.starts_with("eyJ") || path.starts_with('{') || path.find("-----BEGIN") != path.npos;
  return is_content ? "(a secret, where the name of its file belongs)" : path;
}

absl::Status CannotWrite(std::string_view path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", Shown(path)));
}

}  // namespace

absl::StatusOr<std::string> ReadSecretFile(const std::string& path) {
  const auto check = [&](std::string_view start) {
    return start.size() > kMaxBytes ? absl::InvalidArgumentError(path + " is over 1 MiB") : absl::OkStatus();
  };
  ASSIGN_OR_RETURN(std::string text, ReadChecked(path, absl::StrCat("cannot read ", Shown(path)), check));
  if (text.empty()) return absl::InvalidArgumentError(absl::StrCat(path, " is empty"));
  return text;
}

absl::Status WriteSecretFile(const std::string& path, std::string_view text) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return CannotWrite(path);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fdopen(descriptor, "wb"), std::fclose);
  const bool written =
      file != nullptr && std::fwrite(text.data(), 1, text.size(), file.get()) == text.size() &&
      std::fflush(file.get()) == 0 && fsync(descriptor) == 0 && std::rename(draft.c_str(), path.c_str()) == 0;
  if (written) return absl::OkStatus();
  absl::Status error = CannotWrite(path);
  unlink(draft.c_str());
  return error;
}

}  // namespace tactus
