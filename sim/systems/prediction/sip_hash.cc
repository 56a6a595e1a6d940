#include "sim/systems/prediction/sip_hash.h"

#include <bit>

namespace tactus::internal {

uint64_t SipHash(std::array<uint64_t, 2> key, std::initializer_list<uint64_t> message) {
  uint64_t v0 = key[0] ^ 0x736f'6d65'7073'6575, v1 = key[1] ^ 0x646f'7261'6e64'6f6d;
  uint64_t v2 = key[0] ^ 0x6c79'6765'6e65'7261, v3 = key[1] ^ 0x7465'6462'7974'6573;
  const auto run_rounds = [&](int count) {
    for (int round = 0; round < count; ++round) {
      v0 += v1;
      v2 += v3;
      v1 = std::rotl(v1, 13) ^ v0;
      v3 = std::rotl(v3, 16) ^ v2;
      v0 = std::rotl(v0, 32) + v3;
      v2 += v1;
      v1 = std::rotl(v1, 17) ^ v2;
      v3 = std::rotl(v3, 21) ^ v0;
      v2 = std::rotl(v2, 32);
    }
  };
  const auto absorb = [&](uint64_t word) {
    v3 ^= word;
    run_rounds(2);
    v0 ^= word;
  };
  for (const uint64_t word : message) absorb(word);
  // The last word has the message's length in bytes as its top byte.
  absorb(uint64_t{message.size()} * 8 << 56);
  v2 ^= 0xff;
  run_rounds(4);
  return v0 ^ v1 ^ v2 ^ v3;
}

}  // namespace tactus::internal
