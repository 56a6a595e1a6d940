#include "sim/files/envelope.h"

#include <zstd.h>

#include <cstdint>
#include <memory>

#include "sim/base/bytes.h"
#include "sim/base/hasher.h"
#include "sim/base/text.h"

namespace tactus {
namespace {

constexpr uint8_t kEnvelopeFormat = 1;
enum Packing : char { kPlain, kZstd };
constexpr size_t kEnvelopeHeaderBytes = 2;
constexpr size_t kEnvelopeChecksumBytes = 8;
// Less than this gains too little.
constexpr size_t kLeastToCompress = 256;
constexpr int kEnvelopeCompressionLevel = 1;

// False, with nothing appended, unless that makes it smaller.
bool AppendCompressed(std::string_view content, std::string& out) {
  thread_local const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                                ZSTD_freeCCtx);
  if (context == nullptr) return false;
  const size_t start = out.size();
  out.resize(start + content.size());
  const size_t size = ZSTD_compressCCtx(context.get(), out.data() + start, content.size(), content.data(),
                                        content.size(), kEnvelopeCompressionLevel);
  const bool fits = ZSTD_isError(size) == 0;
  out.resize(start + (fits ? size : 0));
  return fits;
}

Status DamagedJournal(std::string_view how) { return DataLoss(Concat("the journal is damaged: ", how)); }

}  // namespace

std::string WrapInEnvelope(std::string_view content, bool compress) {
  std::string envelope = {kEnvelopeFormat, kZstd};
  envelope.reserve(kEnvelopeHeaderBytes + content.size() + kEnvelopeChecksumBytes);
  if (!compress || content.size() < kLeastToCompress || !AppendCompressed(content, envelope)) {
    envelope[1] = kPlain;
    envelope.append(content);
  }
  const uint64_t checksum = HashBytes(envelope);
  ByteWriter(envelope).Word(checksum);
  return envelope;
}

Result<std::string> OpenEnvelope(std::string_view envelope, size_t max_bytes) {
  if (envelope.size() < kEnvelopeHeaderBytes + kEnvelopeChecksumBytes)
    return DamagedJournal("it is cut short");
  const std::string_view checked = envelope.substr(0, envelope.size() - kEnvelopeChecksumBytes);
  if (ByteReader(envelope.substr(checked.size())).Word() != HashBytes(checked))
    return DamagedJournal("a checksum is wrong");
  if (const auto format = static_cast<uint8_t>(checked[0]); format != kEnvelopeFormat) {
    return FailedPrecondition(
        Concat("the journal has format ", format, ", and this build reads format ", kEnvelopeFormat));
  }
  const std::string_view body = checked.substr(kEnvelopeHeaderBytes);
  if (checked[1] == kPlain && body.size() <= max_bytes) return std::string(body);
  // zstd reports an unknown size, and an error, as huge sizes.
  const uint64_t size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (checked[1] != kZstd || size > max_bytes) return DamagedJournal("a size is not valid");
  std::string content(static_cast<size_t>(size), '\0');
  if (ZSTD_decompress(content.data(), content.size(), body.data(), body.size()) != size)
    return DamagedJournal("it does not decompress");
  return content;
}

}  // namespace tactus
