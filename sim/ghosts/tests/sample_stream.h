// A short stream that takes every branch of the PACKED format. packed.golden pins it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ghosts/codec/packed_decoder.h"

namespace tactus::test {

struct SampleStream {
  std::string schema;
  // The first has sequence number 1.
  std::vector<std::string> snapshots;
};

SampleStream EncodeSampleStream();

// The stream and what it decodes to, in the form that docs/wire-format.md gives.
std::string ToGoldenText(const SampleStream& stream);

// A decoder that has had the stream's first `count` snapshots.
PackedDecoder DecoderAfter(const SampleStream& stream, size_t count);

// Both take any bytes, read all that they decode to, and abort unless that is well formed.
Status TrySnapshot(PackedDecoder& decoder, uint64_t sequence, std::string_view bytes);
// It also tries `snapshot` as the first of a stream with that schema.
Status TrySchema(std::string_view bytes, std::string_view snapshot);

// Keeps a damaged snapshot from taking long.
inline constexpr size_t kMaxSampleValues = 100'000;

}  // namespace tactus::test
