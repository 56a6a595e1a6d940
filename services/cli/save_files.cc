#include "services/cli/save_files.h"

#include <array>
#include <cerrno>
#include <cstdio>
#include <string_view>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/output.h"
#include "services/store/archive.h"
#include "sim/ecs/image/image_format.h"
#include "sim/ecs/world_image.h"

namespace tactus::cli {
namespace {

// Every format starts with it.
constexpr std::string_view kCommonMagic = "TACTUS";
constexpr size_t kMaxFileBytes = size_t{2} << 30;

absl::StatusOr<std::string> ReadBytes(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  if (file == nullptr) return absl::ErrnoToStatus(errno, "cannot open it");
  const absl::Cleanup closer = [file] { std::fclose(file); };
  std::string bytes;
  std::array<char, 1 << 16> block;
  do {
    const size_t size = std::fread(block.data(), 1, block.size(), file);
    if (std::ferror(file) != 0) return absl::ErrnoToStatus(errno, "cannot read it");
    bytes.append(block.data(), size);
    if (!bytes.starts_with(kCommonMagic)) return absl::InvalidArgumentError("it is not a saved world");
    if (bytes.size() > kMaxFileBytes) return absl::ResourceExhaustedError("it is over the limit of 2 GiB");
  } while (std::feof(file) == 0);
  return bytes;
}

absl::StatusOr<WorldState> Decode(const std::shared_ptr<const Game>& game, std::string_view bytes) {
  return bytes.starts_with(internal::kImageMagic) ? ToAbsl(ReadImage(game, bytes)) : Unarchive(game, bytes);
}

}  // namespace

absl::StatusOr<WorldState> ReadSaveFile(const std::shared_ptr<const Game>& game, const std::string& path) {
  const absl::StatusOr<std::string> bytes = ReadBytes(path);
  absl::StatusOr<WorldState> state = bytes.ok() ? Decode(game, *bytes) : bytes.status();
  if (state.ok()) return state;
  return absl::Status(state.status().code(), absl::StrCat(path, ": ", state.status().message()));
}

absl::Status WriteSaveFile(const WorldState& state, const std::string& path) {
  const std::string image = WriteImage(state);
  ASSIGN_OR_RETURN(Output file, Output::CreateFile(path));
  RETURN_IF_ERROR(file.Write(image));
  return file.Close();
}

}  // namespace tactus::cli
