#include "services/cli/save_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "services/base/read_file.h"
#include "services/base/status.h"
#include "services/journal/history.h"
#include "sim/files/archive.h"
#include "sim/files/replay_file.h"

namespace tactus::cli {
namespace {

namespace fs = std::filesystem;

absl::StatusOr<std::string> ReadArchive(const std::string& path) {
  const auto check = [](std::string_view start) {
    if (start.starts_with(kReplayMagic))
      return absl::InvalidArgumentError(
          "it is a replay; `tactus replay FILE --save SAVE` makes a save of it");
    if (!start.starts_with(kArchiveMagic)) return absl::InvalidArgumentError("it is not a saved world");
    if (start.size() > kMaxImageBytes) return absl::ResourceExhaustedError("it is over the limit of 2 GiB");
    return absl::OkStatus();
  };
  ASSIGN_OR_RETURN(std::string bytes, ReadChecked(path, "cannot read it", check));
  RETURN_IF_ERROR(ToAbsl(CheckArchive(bytes)));
  return bytes;
}

absl::Status WriteDirectly(const std::string& path, absl::FunctionRef<absl::Status(Output&)> write) {
  ASSIGN_OR_RETURN(Output file, Output::CreateFile(path));
  RETURN_IF_ERROR(write(file));
  return file.Close();
}

bool Sync(const std::string& path) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const absl::Cleanup closer = [descriptor] { close(descriptor); };
  return fsync(descriptor) == 0;
}

}  // namespace

bool IsSameFile(const std::string& a, const std::string& b) {
  std::error_code unused;
  return !a.empty() && (a == b || fs::equivalent(a, b, unused));
}

absl::Status ReplaceFile(const std::string& path, absl::FunctionRef<absl::Status(Output&)> write) {
  std::error_code unused;
  const fs::file_status old = fs::status(path, unused);
  if (path.empty() || (fs::exists(old) && !fs::is_regular_file(old))) return WriteDirectly(path, write);
  const auto last_error = [&] {
    const int error = errno;
    return absl::ErrnoToStatus(error, absl::StrCat("cannot write to ", path));
  };
  if (fs::exists(old) && access(path.c_str(), W_OK) != 0) return last_error();
  // A link stays a link.
  const std::string target = fs::exists(old) ? fs::canonical(path, unused).string() : path;
  const std::string draft = absl::StrCat(target, ".", getpid(), ".part");
  const absl::Cleanup remover = [&] { fs::remove(draft, unused); };
  RETURN_IF_ERROR(WriteDirectly(draft, write));
  if (!Sync(draft)) return last_error();
  if (fs::exists(old)) fs::permissions(draft, old.permissions(), unused);
  return std::rename(draft.c_str(), target.c_str()) == 0 ? absl::OkStatus() : last_error();
}

absl::StatusOr<std::string> ReadSaveBytes(const std::string& path) { return About(path, ReadArchive(path)); }

absl::StatusOr<WorldState> ReadSaveFrom(const std::shared_ptr<const Game>& game, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadSaveBytes(path));
  return About(path, UnarchiveWorld(game, bytes));
}

absl::Status WriteSaveTo(const WorldState& state, const std::string& path) {
  ASSIGN_OR_RETURN(const std::string bytes, ArchiveWorld(state));
  return ReplaceFile(path, [&](Output& file) { return file.Write(bytes); });
}

}  // namespace tactus::cli
