// Bits in bytes, lowest first, and the one variable-length code of the PACKED format.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tactus::internal {

// A number is coded as a prefix for q = number >> k, and then its k low bits. Each q below the
// tail's value is that many zeros and a one, as in a Rice code. From there on, each further zero
// doubles the range, and bits after the one pick q within it.
enum class Tail : uint8_t {
  kHeavy = 1,  // For numbers that are mostly small, and sometimes very large.
  kLight = 5,
};

// How many bits a number takes.
constexpr int CodeLength(uint64_t number, int k, Tail tail) {
  const uint64_t q = number >> k;
  const uint64_t zeros = std::min(q, static_cast<uint64_t>(tail));
  return static_cast<int>(zeros) + 2 * static_cast<int>(std::bit_width(q - zeros + 1)) - 1 + k;
}

constexpr uint64_t LowBits(uint64_t value, int count) { return value & ((uint64_t{1} << count) - 1); }

// The most bits in one Put or Take.
inline constexpr int kMaxBitsAtOnce = 56;

class BitWriter {
 public:
  size_t bit_count() const { return size_ * 8 + pending_count_; }
  void Clear() { size_ = pending_ = pending_count_ = 0; }
  // Padded with zeros.
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(bytes_.data()), (bit_count() + 7) / 8};
  }

  // `value` must fit in `count` bits.
  void Put(uint64_t value, int count);
  // Returns the bit, so that a condition can be written and tested at once.
  bool Flag(bool bit) { return Put(bit ? 1 : 0, 1), bit; }
  void Number(uint64_t number, int k = 0, Tail tail = Tail::kHeavy);
  // Each with its own k.
  void Numbers(std::span<const uint64_t> numbers, const uint8_t* ks, Tail tail);
  // Some of `total` rows, rising.
  void Rows(std::span<const uint32_t> rows, uint32_t total);
  void Zeros(size_t count);
  void Append(const BitWriter& other) { Append(other, 0, other.bit_count()); }
  // Some of another writer's bits, from the start of one of its bytes.
  void Append(const BitWriter& other, size_t first_byte, size_t bit_count);

 private:
  void Reserve(size_t more_bytes) {
    if (size_ + more_bytes + 8 > bytes_.size()) [[unlikely]]
      Grow(more_bytes);
  }
  void Grow(size_t more_bytes);
  void PutWide(uint64_t value, int count);
  // Number, for one that the table of small codes lacks.
  void LargeNumber(uint64_t number, int k, Tail tail);
  // Stops at the first group that is not small enough for one Put, and returns how many numbers it wrote.
  size_t PutSmall(std::span<const uint64_t> numbers, const uint8_t* ks, Tail tail);

  std::vector<uint8_t> bytes_;
  size_t size_ = 0;
  // The bits of the unfinished byte, which bytes_ has too.
  uint64_t pending_ = 0;
  uint32_t pending_count_ = 0;
};

// Reads bits that nobody vouches for. After the first bad read ok() is false, and what reads give
// means nothing but stays within the limits that they were given.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes);

  bool ok() const { return position_ <= end_; }
  size_t position() const { return position_; }
  size_t bits_left() const { return ok() ? end_ - position_ : 0; }
  // Marks the input as bad, and returns 0.
  uint64_t Fail() { return position_ = end_ + 1, 0; }

  uint64_t Take(int count) {
    const uint64_t value = LowBits(Peek(position_), count);
    position_ += count;
    return value;
  }
  bool Flag() { return Take(1) != 0; }
  uint64_t Number(int k = 0, Tail tail = Tail::kHeavy);
  uint64_t AtMost(uint64_t limit, int k = 0, Tail tail = Tail::kHeavy) {
    const uint64_t number = Number(k, tail);
    return number <= limit ? number : Fail();
  }
  // A count of things that each take at least one more bit, so it is safe to allocate for.
  size_t Count() { return static_cast<size_t>(AtMost(bits_left())); }
  void Numbers(std::span<uint64_t> numbers, const uint8_t* ks, Tail tail);
  void Rows(std::vector<uint32_t>& rows, uint32_t total);

 private:
  // At least kMaxBitsAtOnce bits, with zeros past the end.
  uint64_t Peek(size_t position) const {
    uint64_t word;
    std::memcpy(&word, bytes_.data() + std::min(position, end_) / 8, sizeof(word));
    return word >> position % 8;
  }
  uint64_t TakeWide(int count);
  // Stops at the first group that needs more than one Peek, and returns how many numbers it read.
  template <size_t kAtOnce>
  size_t TakeShort(std::span<uint64_t> numbers, const uint8_t* ks, Tail tail);

  // A copy with eight zeros after it.
  std::string bytes_;
  size_t end_;
  size_t position_ = 0;
};

}  // namespace tactus::internal
