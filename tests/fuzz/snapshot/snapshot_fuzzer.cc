// Feeds PackedDecoder and GhostSchema::Decode. It needs no corpus: the first byte picks a place in a real
// stream, and the rest is tried both as it is and as bits to flip in the real bytes.
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sim/base/bytes.h"
#include "sim/ghosts/codec/packed_decoder.h"
#include "sim/ghosts/tests/sample_stream.h"

namespace tactus::test {
namespace {

// Each edit is a position, and the bytes to XOR from there on, which can pass the end.
std::string WithFlips(std::string bytes, std::string_view edits) {
  for (ByteReader in(edits); !in.rest().empty();) {
    auto at = static_cast<size_t>(in.Unsigned() % (bytes.size() + 1));
    for (const char flips : in.Text()) {
      if (at == bytes.size()) bytes.push_back(0);
      bytes[at++] ^= flips;
    }
  }
  return bytes;
}

void Fuzz(uint8_t choice, std::string_view input) {
  static const SampleStream stream = EncodeSampleStream();
  static const std::vector<PackedDecoder> decoders = [] {
    std::vector<PackedDecoder> all;
    all.reserve(stream.snapshots.size());
    for (size_t count = 0; count < stream.snapshots.size(); ++count)
      all.push_back(DecoderAfter(stream, count));
    return all;
  }();
  const size_t place = choice % (decoders.size() + 4);
  if (place >= decoders.size()) {
    (void)TrySchema(input, stream.snapshots[0]);
    (void)TrySchema(WithFlips(stream.schema, input), place % 2 == 0 ? stream.snapshots[0] : input);
    return;
  }
  for (const std::string& bytes : {std::string(input), WithFlips(stream.snapshots[place], input)}) {
    PackedDecoder decoder = decoders[place];
    if (!TrySnapshot(decoder, place + 1, bytes).ok()) {
      TACTUS_CHECK(TrySnapshot(decoder, place + 1, stream.snapshots[place]).ok(),
                   "an error leaves the decoder as it was");
      continue;
    }
    // What it accepted is now a baseline.
    for (size_t next = place + 1; next <= place + 3 && next < decoders.size(); ++next)
      (void)TrySnapshot(decoder, next + 1, stream.snapshots[next]);
  }
}

}  // namespace
}  // namespace tactus::test

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0) tactus::test::Fuzz(data[0], {reinterpret_cast<const char*>(data) + 1, size - 1});
  return 0;
}
