#pragma once

#include <cstddef>
#include <span>

namespace tactus::internal {

// Starts loading what will soon be read.
inline void Prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

template <class T>
void PrefetchAll(std::span<T> items) {
  constexpr size_t kLineBytes = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t at = 0; at < bytes.size(); at += kLineBytes) Prefetch(&bytes[at]);
  if (!bytes.empty()) Prefetch(&bytes.back());
}

}  // namespace tactus::internal
