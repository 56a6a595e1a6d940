#include "services/store/archive.h"

#include <zstd.h>

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "sim/base/bytes.h"
#include "sim/base/hasher.h"

namespace tactus {
namespace {

constexpr uint8_t kFormat = 1;
constexpr size_t kHeaderBytes = kArchiveMagic.size() + 1;
constexpr size_t kChecksumBytes = 8;
constexpr int kCompressionLevel = 3;
// A zstd block takes 4 bytes at least.
constexpr uint64_t kBestCompression = ZSTD_BLOCKSIZE_MAX / 4;

}  // namespace

absl::StatusOr<std::string> Archive(std::string_view image) {
  if (image.size() > kMaxImageBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the world takes ", image.size(), " bytes; the limit is ", kMaxImageBytes));
  }
  std::string archive(kArchiveMagic);
  archive.push_back(kFormat);
  archive.resize(kHeaderBytes + ZSTD_compressBound(image.size()));
  const size_t size = ZSTD_compress(archive.data() + kHeaderBytes, archive.size() - kHeaderBytes,
                                    image.data(), image.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) {
    return absl::InternalError(absl::StrCat("cannot compress the world: ", ZSTD_getErrorName(size)));
  }
  archive.resize(kHeaderBytes + size);
  const uint64_t checksum = HashBytes(archive);
  ByteWriter(archive).Word(checksum);
  archive.shrink_to_fit();
  return archive;
}

absl::Status CheckArchive(std::string_view archive) {
  if (archive.size() < kHeaderBytes + kChecksumBytes || !archive.starts_with(kArchiveMagic)) {
    return absl::DataLossError("the data is damaged: it is not a stored world");
  }
  const std::string_view body = archive.substr(0, archive.size() - kChecksumBytes);
  if (ByteReader(archive.substr(body.size())).Word() != HashBytes(body)) {
    return absl::DataLossError("the data is damaged: its checksum is wrong");
  }
  if (const auto format = static_cast<uint8_t>(body[kArchiveMagic.size()]); format != kFormat) {
    return absl::FailedPreconditionError(absl::StrCat(
        "the data has format ", format, ", and this build reads format ", kFormat, ": use a newer build"));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> Unarchive(std::string_view archive, size_t max_image_bytes) {
  RETURN_IF_ERROR(CheckArchive(archive));
  const std::string_view frame = archive.substr(kHeaderBytes, archive.size() - kHeaderBytes - kChecksumBytes);
  // zstd reports an unknown size, and an error, as huge sizes.
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxImageBytes || size > frame.size() * kBestCompression)
    return absl::DataLossError("the data is damaged: its size is not valid");
  if (size > max_image_bytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the world takes ", size, " bytes uncompressed; the limit is ", max_image_bytes));
  }
  std::string image(size, '\0');
  if (ZSTD_decompress(image.data(), image.size(), frame.data(), frame.size()) != size) {
    return absl::DataLossError("the data is damaged: it does not decompress");
  }
  return image;
}

}  // namespace tactus
