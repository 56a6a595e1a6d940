#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/netplay/datagrams/fragments.h"
#include "tests/fuzz/lane/hostile_lane.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  tactus::test::PlayOnHostileLane(input);
  // That match's snapshots fit one packet, so the same bytes also stand for the fragments of larger ones.
  tactus::netplay::Reassembler reassembler;
  const std::string filler(tactus::netplay::kMaxPieceBytes, 'x');
  for (size_t at = 0; at + 4 <= size; at += 4) {
    const size_t whole = size_t{data[at + 1]} * 283 + 1;
    const size_t pieces = tactus::netplay::PieceCount(whole);
    const size_t piece_bytes = (whole + pieces - 1) / pieces;
    const std::string_view bytes =
        std::string_view(filler).substr(0, piece_bytes - data[at + 3] % (pieces + 1));
    static_cast<void>(reassembler.Add({0, data[at], whole, data[at + 2], bytes}));
  }
  return 0;
}
