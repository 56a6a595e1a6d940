#include "sim/base/hasher.h"

#include <bit>
#include <new>

#define XXH_INLINE_ALL
// For WebAssembly's SIMD, xxhash would include an emulation of NEON that only Emscripten has.
#pragma push_macro("__wasm_simd128__")
#undef __wasm_simd128__
#include "xxhash.h"
#pragma pop_macro("__wasm_simd128__")

namespace tactus {
namespace {

static_assert(std::endian::native == std::endian::little, "words are hashed as they lie in memory");

XXH3_state_t* StateIn(const std::byte* storage) {
  return std::launder(reinterpret_cast<XXH3_state_t*>(const_cast<std::byte*>(storage)));
}

}  // namespace

Hasher::Hasher() {
  static_assert(sizeof(XXH3_state_t) <= sizeof(state_));
  XXH3_64bits_reset(new (state_) XXH3_state_t{});
}

void Hasher::AddBytes(std::string_view bytes) {
  XXH3_64bits_update(StateIn(state_), bytes.data(), bytes.size());
}

void Hasher::AddWords(std::span<const int64_t> words) {
  XXH3_64bits_update(StateIn(state_), words.data(), words.size_bytes());
}

void Hasher::Add(uint64_t word) { XXH3_64bits_update(StateIn(state_), &word, sizeof(word)); }

uint64_t Hasher::Finish() const { return XXH3_64bits_digest(StateIn(state_)); }

uint64_t HashBytes(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace tactus
