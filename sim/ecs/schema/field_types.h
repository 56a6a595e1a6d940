// The field types that the ECS adds to those of sim/math.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sim/base/text.h"

namespace tactus {

struct EntityPrototype;

// A reference to a prototype of kind T, held as the hash of its id. Content that refers to a missing
// prototype does not load.
template <class T = EntityPrototype>
class ProtoId {
 public:
  constexpr ProtoId() = default;
  constexpr explicit ProtoId(std::string_view id) : hash_(NameHash(id)) {}

  static constexpr ProtoId FromHash(uint64_t hash) {
    ProtoId id;
    id.hash_ = hash;
    return id;
  }

  // 0 for the default id, which names nothing.
  constexpr uint64_t hash() const { return hash_; }

  friend constexpr auto operator<=>(ProtoId, ProtoId) = default;

 private:
  uint64_t hash_ = 0;
};

using EntityProtoId = ProtoId<EntityPrototype>;

// Up to N bytes of UTF-8, stored in place. Longer or broken text is cut after its last whole character.
template <size_t N>
class Text {
  static_assert(N >= 1 && N <= 1024, "Text holds 1 to 1024 bytes");

 public:
  constexpr Text() = default;
  Text(std::string_view text) {
    std::copy_n(text.begin(), ValidTextLength(text.substr(0, N)), bytes_.begin());
  }
  Text(const char* text) : Text(std::string_view(text)) {}

  std::string_view view() const {
    const std::string_view all(bytes_.data(), N);
    return all.substr(0, all.find('\0'));
  }

  friend bool operator==(const Text&, const Text&) = default;

 private:
  std::array<char, N> bytes_{};
};

// Up to N items, stored in place. For a component's long or unbounded lists use a buffer instead.
template <class T, size_t N>
class List {
  static_assert(N >= 1 && N <= 1024, "List holds 1 to 1024 items");

 public:
  constexpr size_t size() const { return static_cast<size_t>(size_); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T& operator[](size_t index) { return items_[index]; }
  constexpr const T& operator[](size_t index) const { return items_[index]; }
  constexpr T* begin() { return items_.data(); }
  constexpr T* end() { return begin() + size(); }
  constexpr const T* begin() const { return items_.data(); }
  constexpr const T* end() const { return begin() + size(); }

  // False, and no change, if the list is full.
  [[nodiscard]] constexpr bool Append(const T& item) {
    if (size() == N) return false;
    items_[static_cast<size_t>(size_++)] = item;
    return true;
  }
  constexpr void Clear() { size_ = 0; }

 private:
  int64_t size_ = 0;
  std::array<T, N> items_{};
};

// N bytes that hold nothing. Like the compiler's own padding, they have no lanes.
template <size_t N>
struct Filler {
  std::array<std::byte, N> unused{};
};

}  // namespace tactus
