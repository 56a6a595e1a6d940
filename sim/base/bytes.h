// Portable byte strings: LEB128 varints, zigzag for signed numbers, and length-prefixed text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace tactus {

// 0, -1, 1, -2, ... as 0, 1, 2, 3, ...
constexpr uint64_t ZigZag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t UnZigZag(uint64_t value) { return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1))); }

// Appends to a string, which must outlive the writer.
class ByteWriter {
 public:
  explicit ByteWriter(std::string& out) : out_(out) {}

  void Unsigned(uint64_t value) {
    for (; value >= 0x80; value >>= 7) out_.push_back(static_cast<char>(value | 0x80));
    out_.push_back(static_cast<char>(value));
  }
  void Signed(int64_t value) { Unsigned(ZigZag(value)); }
  // Eight little-endian bytes, for hashes.
  void Word(uint64_t value) {
    for (int shift = 0; shift < 64; shift += 8) out_.push_back(static_cast<char>(value >> shift));
  }
  void Raw(std::string_view bytes) { out_.append(bytes); }
  void Text(std::string_view text) {
    Unsigned(text.size());
    Raw(text);
  }

 private:
  std::string& out_;
};

// Reads bytes that nobody vouches for. After the first bad read every read gives zero and ok() is
// false, so callers can check once.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  uint64_t Unsigned() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return shift < 63 || byte < 2 ? value : Fail();
    }
    return Fail();
  }
  int64_t Signed() { return UnZigZag(Unsigned()); }
  uint64_t AtMost(uint64_t limit) {
    const uint64_t value = Unsigned();
    return value <= limit ? value : Fail();
  }
  // A count of items that each take at least one more byte, so it is safe to allocate for.
  size_t Count() {
    const uint64_t count = Unsigned();
    return static_cast<size_t>(count <= rest_.size() ? count : Fail());
  }
  uint64_t Word() {
    uint64_t value = 0;
    const std::string_view bytes = Raw(8);
    for (size_t i = 0; i < bytes.size(); ++i) value |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    return value;
  }
  std::string_view Raw(size_t size) {
    if (size > rest_.size()) size = static_cast<size_t>(Fail());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }
  std::string_view Text() { return Raw(Count()); }

  // Marks the input as bad, and returns 0.
  uint64_t Fail() {
    ok_ = false;
    rest_ = {};
    return 0;
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tactus
