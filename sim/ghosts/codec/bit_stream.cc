#include "sim/ghosts/codec/bit_stream.h"

#include <array>

#include "sim/base/inlining.h"
#include "sim/ghosts/codec/fast_cpu.h"

namespace tactus::internal {
namespace {

static_assert(std::endian::native == std::endian::little, "words are stored as they lie in memory");

// The prefix for one q: some zeros, a one, and then `extra` in `extra_bits`.
struct Prefix {
  int zeros;
  int extra_bits;
  uint64_t extra;

  constexpr int length() const { return zeros + 1 + extra_bits; }
  // The whole code, which must fit 64 bits.
  constexpr uint64_t Before(uint64_t low_bits) const {
    return ((low_bits << extra_bits | extra) << 1 | 1) << zeros;
  }
};

constexpr Prefix PrefixOf(uint64_t q, Tail tail) {
  const auto threshold = static_cast<int>(tail);
  if (q < static_cast<uint64_t>(threshold)) return {static_cast<int>(q), 0, 0};
  const uint64_t beyond = q - threshold + 1;
  const int extra_bits = static_cast<int>(std::bit_width(beyond)) - 1;
  return {threshold + extra_bits, extra_bits, LowBits(beyond, extra_bits)};
}

// Tables for the numbers that nearly all are.
struct SmallCodes {
  static constexpr uint64_t kNumbers = 256;
  static constexpr uint64_t kKs = 8;
  static constexpr int kPrefixBits = 11;

  constexpr explicit SmallCodes(Tail tail) {
    prefix_lengths.fill(kMaxBitsAtOnce + 1);
    for (uint8_t q = 0; PrefixOf(q, tail).length() <= kPrefixBits; ++q) {
      const Prefix prefix = PrefixOf(q, tail);
      for (uint64_t after = 0; prefix.Before(after) < quotients.size(); ++after) {
        quotients[prefix.Before(after)] = q;
        prefix_lengths[prefix.Before(after)] = static_cast<uint8_t>(prefix.length());
      }
    }
    for (int k = 0; k < static_cast<int>(kKs); ++k) {
      for (uint64_t number = 0; number < kNumbers; ++number) {
        const Prefix prefix = PrefixOf(number >> k, tail);
        codes[k][number] =
            static_cast<uint32_t>(prefix.Before(LowBits(number, k)) << 8) | (prefix.length() + k);
      }
    }
  }

  // By k and number: the code shifted up by 8, and its length.
  std::array<std::array<uint32_t, kNumbers>, kKs> codes{};
  // By the next kPrefixBits. A longer prefix has a length that cannot fit.
  std::array<uint8_t, 1 << kPrefixBits> prefix_lengths{};
  std::array<uint8_t, 1 << kPrefixBits> quotients{};
};

constexpr SmallCodes kHeavyCodes(Tail::kHeavy);
constexpr SmallCodes kLightCodes(Tail::kLight);

// Small numbers are written and read this many at a time.
constexpr size_t kGroup = 4;

const SmallCodes& SmallCodesOf(Tail tail) { return tail == Tail::kHeavy ? kHeavyCodes : kLightCodes; }
bool IsSmall(uint64_t number, uint64_t k) { return number < SmallCodes::kNumbers && k < SmallCodes::kKs; }

// The k for the gaps between `count` of `total` rows.
int GapBits(uint64_t count, uint64_t total) {
  return static_cast<int>(std::bit_width((total - count) / count / 2));
}

}  // namespace

TACTUS_NEVER_INLINE void BitWriter::Grow(size_t more_bytes) { bytes_.resize(2 * (size_ + more_bytes + 8)); }

void BitWriter::Put(uint64_t value, int count) {
  Reserve(8);
  const uint64_t bits = pending_ | value << pending_count_;
  const uint32_t total = pending_count_ + count;
  uint8_t* const out = &bytes_[size_];
  size_ += total / 8;
  pending_ = bits >> (total & ~7u);
  pending_count_ = total % 8;
  // Last, since the compiler must assume that it changes the members.
  std::memcpy(out, &bits, sizeof(bits));
}

void BitWriter::Zeros(size_t count) {
  for (; count > kMaxBitsAtOnce; count -= kMaxBitsAtOnce) Put(0, kMaxBitsAtOnce);
  Put(0, static_cast<int>(count));
}

void BitWriter::PutWide(uint64_t value, int count) {
  const int first = std::min(count, kMaxBitsAtOnce);
  Put(LowBits(value, first), first);
  if (count > first) Put(value >> first, count - first);
}

void BitWriter::Number(uint64_t number, int k, Tail tail) {
  if (!IsSmall(number, static_cast<uint64_t>(k))) return LargeNumber(number, k, tail);
  const uint32_t code = SmallCodesOf(tail).codes[k][number];
  Put(code >> 8, static_cast<int>(code & 0xff));
}

TACTUS_NEVER_INLINE void BitWriter::LargeNumber(uint64_t number, int k, Tail tail) {
  const Prefix prefix = PrefixOf(number >> k, tail);
  if (const int length = prefix.length() + k; length <= kMaxBitsAtOnce)
    return Put(prefix.Before(LowBits(number, k)), length);
  PutWide(0, prefix.zeros);
  PutWide(prefix.extra << 1 | 1, prefix.extra_bits + 1);
  PutWide(LowBits(number, k), k);
}

// Put, with its state in registers.
TACTUS_INLINE_INTO_FAST size_t BitWriter::PutSmall(std::span<const uint64_t> numbers, const uint8_t* ks,
                                                   Tail tail) {
  const SmallCodes& small_codes = SmallCodesOf(tail);
  Reserve(numbers.size() / kGroup * kMaxBitsAtOnce / 8);
  uint8_t* out = &bytes_[size_];
  uint64_t pending = pending_;
  uint32_t count = pending_count_;
  size_t done = 0;
  for (; done + kGroup <= numbers.size(); done += kGroup) {
    uint64_t number_bits = 0, k_bits = 0;
    for (size_t i = done; i < done + kGroup; ++i) number_bits |= numbers[i], k_bits |= ks[i];
    if (!IsSmall(number_bits, k_bits)) [[unlikely]]
      break;
    uint64_t bits = 0;
    uint32_t length = 0;
    for (size_t i = done; i < done + kGroup; ++i) {
      const uint32_t code = small_codes.codes[ks[i]][numbers[i]];
      bits |= uint64_t{code >> 8} << length % 64;
      length += code & 0xff;
    }
    if (length > kMaxBitsAtOnce) [[unlikely]]
      break;
    pending |= bits << count;
    count += length;
    std::memcpy(out, &pending, sizeof(pending));
    out += count / 8;
    pending >>= count & ~7u;
    count %= 8;
  }
  size_ = static_cast<size_t>(out - bytes_.data());
  pending_ = pending;
  pending_count_ = count;
  return done;
}

void BitWriter::Numbers(std::span<const uint64_t> numbers, const uint8_t* ks, Tail tail) {
  for (size_t done = 0; done < numbers.size();) {
    RunFast([&] { done += PutSmall(numbers.subspan(done), ks + done, tail); });
    for (const size_t end = std::min(done + kGroup, numbers.size()); done < end; ++done)
      Number(numbers[done], ks[done], tail);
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

void BitWriter::Append(const BitWriter& other, size_t first_byte, size_t bit_count) {
  if (bit_count == 0) return;
  const size_t words = bit_count / 64;
  Reserve(8 * words + 8);
  uint8_t* const out = &bytes_[size_];
  const uint8_t* const in = &other.bytes_[first_byte];
  uint64_t carry = pending_;
  for (size_t i = 0, shift = pending_count_; i < words; ++i) {
    uint64_t word;
    std::memcpy(&word, in + 8 * i, sizeof(word));
    const uint64_t shifted = word << shift | carry;
    std::memcpy(out + 8 * i, &shifted, sizeof(shifted));
    carry = word >> 1 >> (63 - shift);
  }
  size_ += 8 * words;
  pending_ = carry;
  // A writer always has eight bytes of room after its last whole one.
  uint64_t rest;
  std::memcpy(&rest, in + 8 * words, sizeof(rest));
  const auto rest_count = static_cast<int>(bit_count % 64);
  PutWide(LowBits(rest, rest_count), rest_count);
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

template <size_t kAtOnce>
TACTUS_INLINE_INTO_FAST size_t BitReader::TakeShort(std::span<uint64_t> numbers, const uint8_t* ks,
                                                    Tail tail) {
  const SmallCodes& small_codes = SmallCodesOf(tail);
  const char* const bytes = bytes_.data();
  const size_t end = end_;
  size_t position = position_;
  size_t done = 0;
  for (; done + kAtOnce <= numbers.size() && position <= end; done += kAtOnce) {
    uint64_t bits;
    std::memcpy(&bits, bytes + position / 8, sizeof(bits));
    bits >>= position % 8;
    // It finds out afterwards whether they all fitted.
    uint32_t used = 0;
    for (size_t i = done; i < done + kAtOnce; ++i) {
      const uint32_t k = ks[i];
      const auto index = static_cast<size_t>(LowBits(bits, SmallCodes::kPrefixBits));
      const uint32_t length = small_codes.prefix_lengths[index];
      numbers[i] = uint64_t{small_codes.quotients[index]} << k | LowBits(bits >> length, k);
      bits = bits >> k >> length;
      used += length + k;
    }
    if (used > kMaxBitsAtOnce) [[unlikely]]
      break;
    position += used;
  }
  position_ = position;
  return done;
}

void BitReader::Numbers(std::span<uint64_t> numbers, const uint8_t* ks, Tail tail) {
  for (size_t done = 0; done < numbers.size();) {
    const std::span<uint64_t> rest = numbers.subspan(done);
    RunFast([&] {
      done += ks[done] <= 8 ? TakeShort<kGroup>(rest, ks + done, tail) : TakeShort<1>(rest, ks + done, tail);
    });
    if (done == numbers.size()) return;
    numbers[done] = Number(ks[done], tail);
    ++done;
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
