#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tactus {

// A streaming 64-bit XXH3. The result depends on what was added, not on how it was split.
class Hasher {
 public:
  Hasher();
  Hasher(const Hasher&) = delete;
  Hasher& operator=(const Hasher&) = delete;

  void AddBytes(std::string_view bytes);
  // Each word as eight little-endian bytes.
  void AddWords(std::span<const int64_t> words);
  void Add(uint64_t word);

  uint64_t Finish() const;

 private:
  alignas(64) std::byte state_[576];  // An XXH3_state_t, whose header is slow to compile.
};

uint64_t HashBytes(std::string_view bytes);

}  // namespace tactus
