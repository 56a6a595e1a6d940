#include "sim/ghosts/codec/bit_stream.h"

#include <array>

namespace tactus::internal {
namespace {

static_assert(std::endian::native == std::endian::little, "words are stored as they lie in memory");

// The prefix for one q: some zeros, a one, and then `extra` in `extra_bits`.
struct Prefix {
  int zeros;
  int extra_bits;
  uint64_t extra;
};

constexpr Prefix PrefixOf(uint64_t q, Tail tail) {
  const auto threshold = static_cast<int>(tail);
  if (q < static_cast<uint64_t>(threshold)) return {static_cast<int>(q), 0, 0};
  const uint64_t beyond = q - threshold + 1;
  const int extra_bits = static_cast<int>(std::bit_width(beyond)) - 1;
  return {threshold + extra_bits, extra_bits, LowBits(beyond, extra_bits)};
}

// Tables for the prefixes that nearly all numbers have.
struct ShortPrefixes {
  static constexpr uint64_t kCount = 64;
  static constexpr int kLookupBits = 10;
  // With this k or less, a short prefix and the low bits fit one Put.
  static constexpr int kMaxK = 32;

  struct Code {
    uint16_t bits;
    uint16_t length;
  };
  struct Match {
    uint8_t q;
    // 0 if the prefix is longer than kLookupBits.
    uint8_t length;
  };

  constexpr explicit ShortPrefixes(Tail tail) {
    for (uint64_t q = 0; q < kCount; ++q) {
      const Prefix prefix = PrefixOf(q, tail);
      const Code code = codes[q] = {static_cast<uint16_t>((prefix.extra << 1 | 1) << prefix.zeros),
                                    static_cast<uint16_t>(prefix.zeros + 1 + prefix.extra_bits)};
      for (size_t bits = code.bits; code.length <= kLookupBits && bits < matches.size();
           bits += size_t{1} << code.length) {
        matches[bits] = {static_cast<uint8_t>(q), static_cast<uint8_t>(code.length)};
      }
    }
  }

  std::array<Code, kCount> codes{};
  std::array<Match, 1 << kLookupBits> matches{};
};

constexpr ShortPrefixes kHeavyPrefixes(Tail::kHeavy);
constexpr ShortPrefixes kLightPrefixes(Tail::kLight);

const ShortPrefixes& PrefixesOf(Tail tail) { return tail == Tail::kHeavy ? kHeavyPrefixes : kLightPrefixes; }

// The k for the gaps between `count` of `total` rows.
int GapBits(uint64_t count, uint64_t total) {
  return static_cast<int>(std::bit_width((total - count) / count / 2));
}

}  // namespace

int CodeLength(uint64_t number, int k, Tail tail) {
  const uint64_t q = number >> k;
  if (q < ShortPrefixes::kCount) [[likely]]
    return PrefixesOf(tail).codes[q].length + k;
  const Prefix prefix = PrefixOf(q, tail);
  return prefix.zeros + 1 + prefix.extra_bits + k;
}

void BitWriter::Put(uint64_t value, int count) {
  Reserve(8);
  pending_ |= value << pending_count_;
  pending_count_ += count;
  std::memcpy(&bytes_[size_], &pending_, sizeof(pending_));
  size_ += pending_count_ / 8;
  pending_ >>= pending_count_ & ~7u;
  pending_count_ %= 8;
}

void BitWriter::PutWide(uint64_t value, int count) {
  const int first = std::min(count, 32);
  Put(LowBits(value, first), first);
  if (count > first) Put(value >> first, count - first);
}

void BitWriter::Number(uint64_t number, int k, Tail tail) {
  const Prefix prefix = PrefixOf(number >> k, tail);
  PutWide(0, prefix.zeros);
  PutWide(prefix.extra << 1 | 1, prefix.extra_bits + 1);
  PutWide(LowBits(number, k), k);
}

void BitWriter::Numbers(std::span<const uint64_t> numbers, const uint8_t* ks, Tail tail) {
  const ShortPrefixes& prefixes = PrefixesOf(tail);
  for (size_t i = 0; i < numbers.size();) {
    // Put, with its state in registers, for as long as the numbers are short.
    Reserve((numbers.size() - i) * kMaxBitsAtOnce / 8);
    uint8_t* out = &bytes_[size_];
    uint64_t pending = pending_;
    uint32_t count = pending_count_;
    for (; i < numbers.size(); ++i) {
      const int k = ks[i];
      const uint64_t q = numbers[i] >> k;
      if (q >= ShortPrefixes::kCount || k > ShortPrefixes::kMaxK) [[unlikely]]
        break;
      const ShortPrefixes::Code code = prefixes.codes[q];
      pending |= ((numbers[i] - (q << k)) << code.length | code.bits) << count;
      count += code.length + k;
      std::memcpy(out, &pending, sizeof(pending));
      out += count / 8;
      pending >>= count & ~7u;
      count %= 8;
    }
    size_ = static_cast<size_t>(out - bytes_.data());
    pending_ = pending;
    pending_count_ = count;
    if (i == numbers.size()) return;
    Number(numbers[i], ks[i], tail);
    ++i;
  }
}

void BitWriter::Rows(std::span<const uint32_t> rows, uint32_t total) {
  Number(rows.size());
  if (rows.empty() || rows.size() == total) return;
  const int k = GapBits(rows.size(), total);
  uint32_t next = 0;
  for (const uint32_t row : rows) {
    Number(row - next, k, Tail::kLight);
    next = row + 1;
  }
}

void BitWriter::Append(const BitWriter& other) {
  size_t left = other.bit_count();
  for (size_t at = 0; left > 0; at += kMaxBitsAtOnce / 8) {
    uint64_t word;
    std::memcpy(&word, &other.bytes_[at], sizeof(word));  // Reserve keeps eight spare bytes.
    const auto count = static_cast<int>(std::min<size_t>(left, kMaxBitsAtOnce));
    Put(LowBits(word, count), count);
    left -= count;
  }
}

BitReader::BitReader(std::string_view bytes) : end_(bytes.size() * 8) {
  bytes_.reserve(bytes.size() + 8);
  bytes_.append(bytes).append(8, '\0');
}

uint64_t BitReader::TakeWide(int count) {
  const int first = std::min(count, 32);
  const uint64_t low = Take(first);
  return low | Take(count - first) << first;
}

uint64_t BitReader::Number(int k, Tail tail) {
  const auto threshold = static_cast<int>(tail);
  int zeros = 0;
  for (int run = 32; run == 32; zeros += run) {
    run = std::countr_zero(static_cast<uint32_t>(Peek(position_)));
    position_ += run;
    if (zeros + run - threshold + k > 63 || !ok()) return Fail();
  }
  ++position_;
  const int extra_bits = std::max(zeros - threshold, 0);
  const uint64_t q = std::min(zeros, threshold) + LowBits(~uint64_t{0}, extra_bits) + TakeWide(extra_bits);
  return q << k | TakeWide(k);
}

void BitReader::Numbers(std::span<uint64_t> numbers, const uint8_t* ks, Tail tail) {
  const ShortPrefixes& prefixes = PrefixesOf(tail);
  for (size_t i = 0; i < numbers.size();) {
    // Takes as many short numbers as one Peek holds.
    uint64_t bits = Peek(position_);
    int used = 0;
    for (; i < numbers.size(); ++i) {
      const int k = ks[i];
      const ShortPrefixes::Match match = prefixes.matches[LowBits(bits, ShortPrefixes::kLookupBits)];
      if (match.length == 0 || used + ShortPrefixes::kLookupBits + k > kMaxBitsAtOnce) break;
      numbers[i] = uint64_t{match.q} << k | LowBits(bits >> match.length, k);
      bits >>= match.length + k;
      used += match.length + k;
    }
    position_ += used;
    if (used == 0) {
      numbers[i] = Number(ks[i], tail);
      ++i;
    }
  }
}

void BitReader::Rows(std::vector<uint32_t>& rows, uint32_t total) {
  rows.clear();
  const auto count = static_cast<uint32_t>(AtMost(total));
  if (count == 0) return;
  const int k = GapBits(count, total);
  for (uint32_t next = 0; rows.size() < count && ok();) {
    const auto spare = static_cast<uint32_t>(total - next - (count - rows.size()));
    if (count < total) next += static_cast<uint32_t>(AtMost(spare, k, Tail::kLight));
    rows.push_back(next++);
  }
}

}  // namespace tactus::internal
