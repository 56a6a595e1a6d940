#include "sim/files/archive.h"

#include <zstd.h>

#include <cstdint>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

constexpr uint8_t kArchiveFormat = 1;
constexpr size_t kArchiveHeaderBytes = kArchiveMagic.size() + 1;
constexpr size_t kArchiveChecksumBytes = 8;
constexpr int kArchiveCompressionLevel = 3;
// A zstd block takes 4 bytes at least.
constexpr uint64_t kBestCompression = ZSTD_BLOCKSIZE_MAX / 4;

}  // namespace

Result<std::string> Archive(std::string_view image) {
  if (image.size() > kMaxImageBytes) {
    return ResourceExhausted(
        Concat("the world takes ", image.size(), " bytes; the limit is ", kMaxImageBytes));
  }
  std::string archive(kArchiveMagic);
  archive.push_back(kArchiveFormat);
  archive.resize(kArchiveHeaderBytes + ZSTD_compressBound(image.size()));
  const size_t size =
      ZSTD_compress(archive.data() + kArchiveHeaderBytes, archive.size() - kArchiveHeaderBytes, image.data(),
                    image.size(), kArchiveCompressionLevel);
  if (ZSTD_isError(size) != 0) {
    return Status(ErrorCode::kInternal, Concat("cannot compress the world: ", ZSTD_getErrorName(size)));
  }
  archive.resize(kArchiveHeaderBytes + size);
  const uint64_t checksum = HashBytes(archive);
  ByteWriter(archive).Word(checksum);
  archive.shrink_to_fit();
  return archive;
}

Status CheckArchive(std::string_view archive) {
  if (archive.size() < kArchiveHeaderBytes + kArchiveChecksumBytes || !archive.starts_with(kArchiveMagic)) {
    return DataLoss("the data is damaged: it is not a stored world");
  }
  const std::string_view body = archive.substr(0, archive.size() - kArchiveChecksumBytes);
  if (ByteReader(archive.substr(body.size())).Word() != HashBytes(body)) {
    return DataLoss("the data is damaged: its checksum is wrong");
  }
  if (const auto format = static_cast<uint8_t>(body[kArchiveMagic.size()]); format != kArchiveFormat) {
    return FailedPrecondition(Concat("the data has format ", format, ", and this build reads format ",
                                     kArchiveFormat, ": use a newer build"));
  }
  return {};
}

Result<std::string> Unarchive(std::string_view archive, size_t max_image_bytes) {
  TACTUS_RETURN_IF_ERROR(CheckArchive(archive));
  const std::string_view frame =
      archive.substr(kArchiveHeaderBytes, archive.size() - kArchiveHeaderBytes - kArchiveChecksumBytes);
  // zstd reports an unknown size, and an error, as huge sizes.
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxImageBytes || size > frame.size() * kBestCompression)
    return DataLoss("the data is damaged: its size is not valid");
  if (size > max_image_bytes) {
    return ResourceExhausted(
        Concat("the world takes ", size, " bytes uncompressed; the limit is ", max_image_bytes));
  }
  std::string image(static_cast<size_t>(size), '\0');
  if (ZSTD_decompress(image.data(), image.size(), frame.data(), frame.size()) != size) {
    return DataLoss("the data is damaged: it does not decompress");
  }
  return image;
}

}  // namespace tactus
