// Small text helpers for names and messages.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tactus {

// FNV-1a of a name. Part of the state hash and of stored worlds, so it never changes.
constexpr uint64_t NameHash(std::string_view name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : name) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  return hash;
}

void AppendText(std::string& out, std::string_view text);
void AppendText(std::string& out, int64_t number);
void AppendText(std::string& out, uint64_t number);
template <std::integral T>
void AppendText(std::string& out, T number) {
  AppendText(out, static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(number));
}

// Joins text and integers.
template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string out;
  (AppendText(out, parts), ...);
  return out;
}

// The length in bytes of the longest prefix that is valid UTF-8 and has no NUL.
size_t ValidTextLength(std::string_view text);

// Text from a user, made safe for a message: in quotes, shortened, and with control characters and
// broken UTF-8 escaped.
std::string Quote(std::string_view text);

// "; did you mean 'X'?" for the candidate nearest to `name`, or "" if none is near.
std::string DidYouMean(std::string_view name, std::span<const std::string_view> candidates);

}  // namespace tactus
