#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include "sim/base/text.h"
#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/codec/bit_stream.h"
#include "sim/ghosts/tests/sample_stream.h"
#include "sim/math/random.h"

namespace tactus::test {
namespace {

using internal::BitReader;
using internal::BitWriter;
using internal::Tail;

TEST(BitStreamTest, NumbersOfEverySizeComeBackWhetherWrittenSinglyOrTogether) {
  Random random(1);
  for (int round = 0; round < 400; ++round) {
    const Tail tail = round % 2 == 0 ? Tail::kHeavy : Tail::kLight;
    const uint64_t widest = 1 + random.Below(round % 4 < 2 ? 9 : 63);
    std::vector<uint64_t> numbers;
    std::vector<uint8_t> ks;
    BitWriter singly, together, appended;
    size_t length = 0;
    for (uint64_t count = random.Below(40); count > 0; --count) {
      const uint64_t width = random.Below(widest + 1);
      numbers.push_back(random.Below(100) == 0 ? UINT64_MAX : random.NextU64() >> (63 - width));
      ks.push_back(static_cast<uint8_t>(random.Below(widest)));
      singly.Number(numbers.back(), ks.back(), tail);
      length += internal::CodeLength(numbers.back(), ks.back(), tail);
    }
    together.Numbers(numbers, ks.data(), tail);
    ASSERT_EQ(together.bytes(), singly.bytes());
    ASSERT_EQ(together.bit_count(), length);
    appended.Put(0, round % 11);
    appended.Append(together);

    BitReader one_by_one(singly.bytes()), at_once(appended.bytes());
    for (size_t i = 0; i < numbers.size(); ++i) ASSERT_EQ(one_by_one.Number(ks[i], tail), numbers[i]);
    std::vector<uint64_t> read(numbers.size());
    at_once.Take(round % 11);
    at_once.Numbers(read, ks.data(), tail);
    ASSERT_EQ(read, numbers);
    ASSERT_EQ(at_once.position(), appended.bit_count());
  }
}

TEST(BitStreamTest, EverySetOfRowsComesBack) {
  constexpr uint32_t kTotal = 10;
  for (uint32_t set = 0; set < 1u << kTotal; ++set) {
    std::vector<uint32_t> rows, read;
    for (uint32_t row = 0; row < kTotal; ++row) {
      if ((set >> row & 1) != 0) rows.push_back(row);
    }
    BitWriter out;
    out.Rows(rows, kTotal);
    BitReader in(out.bytes());
    in.Rows(read, kTotal);
    ASSERT_TRUE(in.ok());
    ASSERT_EQ(read, rows);
  }
}

std::string FileText(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::string GoldenText() { return FileText("sim/ghosts/tests/packed.golden"); }

SampleStream GoldenStream() {
  SampleStream stream;
  std::istringstream lines(GoldenText());
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("schema ") && !line.starts_with("snapshot ")) continue;
    std::string& bytes = line.starts_with("schema ") ? stream.schema : stream.snapshots.emplace_back();
    for (size_t at = line.rfind(' ') + 1; at < line.size(); at += 2)
      bytes += static_cast<char>(std::stoi(line.substr(at, 2), nullptr, 16));
  }
  return stream;
}

TEST(GoldenTest, TheDecoderReadsTheGoldenBytes) { EXPECT_EQ(ToGoldenText(GoldenStream()), GoldenText()); }

TEST(GoldenTest, TheEncoderWritesTheGoldenBytes) {
  EXPECT_EQ(ToGoldenText(EncodeSampleStream()), GoldenText())
      << "If this is meant, run tests/determinism/update_hashes.sh";
}

TEST(GoldenTest, TheWorkedExampleIsInTheGoldenFile) {
  std::istringstream lines(FileText("docs/wire-format.md"));
  int quoted = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("snapshot 1 ") && !line.starts_with("snapshot 4 ")) continue;
    ++quoted;
    EXPECT_NE(GoldenText().find(line + "\n"), std::string::npos) << line;
  }
  EXPECT_EQ(quoted, 2);
}

std::string Flipped(std::string bytes, size_t bit) {
  bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
  return bytes;
}

TEST(DamageTest, EveryTruncationAndBitFlipOfASnapshotIsHandledAndLeavesTheDecoderUsable) {
  const SampleStream stream = GoldenStream();
  PackedDecoder decoder = DecoderAfter(stream, 0);
  for (uint64_t sequence = 1; sequence <= stream.snapshots.size(); ++sequence) {
    const std::string& bytes = stream.snapshots[sequence - 1];
    const PackedDecoder before = decoder;
    for (size_t size = 0; size < bytes.size(); ++size)
      ASSERT_TRUE(
          IsError(TrySnapshot(decoder, sequence, bytes.substr(0, size)), ErrorCode::kDataLoss, "damaged"));
    ASSERT_TRUE(IsError(TrySnapshot(decoder, sequence, bytes + '\0'), ErrorCode::kDataLoss, "damaged"));
    for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
      // There is no checksum, so some flips give another good snapshot.
      if (TrySnapshot(decoder, sequence, Flipped(bytes, bit)).ok()) decoder = before;
    }
    PackedDecoder unharmed = before;
    ASSERT_TRUE(*decoder.Decode(sequence, bytes)->snapshot == *unharmed.Decode(sequence, bytes)->snapshot);
  }
}

TEST(DamageTest, EveryTruncationAndBitFlipOfASchemaIsHandled) {
  const SampleStream stream = GoldenStream();
  for (size_t size = 0; size < stream.schema.size(); ++size)
    ASSERT_TRUE(IsError(TrySchema(stream.schema.substr(0, size), ""), ErrorCode::kDataLoss, "damaged"));
  for (size_t bit = 0; bit < 8 * stream.schema.size(); ++bit) {
    const Status status = TrySchema(Flipped(stream.schema, bit), stream.snapshots[0]);
    ASSERT_THAT(status.code(),
                ::testing::AnyOf(ErrorCode::kOk, ErrorCode::kDataLoss, ErrorCode::kFailedPrecondition));
  }
}

TEST(DamageTest, ASnapshotThatHoldsTooManyValuesIsRefused) {
  const SampleStream stream = GoldenStream();
  PackedDecoder decoder(*GhostSchema::Decode(stream.schema), 10);
  EXPECT_TRUE(IsError(TrySnapshot(decoder, 1, stream.snapshots[0]), ErrorCode::kResourceExhausted,
                      "more than 10 values"));
}

}  // namespace
}  // namespace tactus::test
