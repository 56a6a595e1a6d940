#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace tactus::netplay {

// AES-128-GCM under one key, with no associated data. The platform's library provides it. One thread at a
// time may use it.
class Cipher {
 public:
  static constexpr size_t kKeyBytes = 16;
  static constexpr size_t kTagBytes = 16;
  using Nonce = std::array<uint8_t, 12>;

  virtual ~Cipher() = default;

  // Writes the ciphertext and then the tag to `out`, which has room for both. False if the library fails.
  virtual bool Seal(const Nonce& nonce, std::string_view plain, char* out) = 0;
  // The reverse. `sealed` has at least the tag. False if it is not authentic, and `out` then holds nothing of
  // use.
  virtual bool Open(const Nonce& nonce, std::string_view sealed, char* out) = 0;
};

// Takes a key of Cipher::kKeyBytes. Gives null if the platform has no such cipher.
using CipherMaker = std::unique_ptr<Cipher> (*)(std::string_view key);

}  // namespace tactus::netplay
