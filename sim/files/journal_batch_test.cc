#include "sim/files/journal_batch.h"

#include <random>

#include "sim/ecs/testing/expectations.h"
#include "sim/files/envelope.h"

namespace tactus::test {
namespace {

constexpr std::string_view kIdle("\0", 1);

TEST(JournalBatchTest, ARunOfEmptyFramesIsOneRecordHoweverItWasSplit) {
  JournalBatch whole;
  for (int64_t frame = 1; frame <= 1000; ++frame) {
    JournalBatch one;
    one.AddFrame(kIdle, frame, frame);
    whole.Append(*JournalBatch::Unseal(one.Seal()));
  }
  EXPECT_EQ(whole.records(), "\xa0\x1f");
}

TEST(JournalBatchTest, TheBytesOfFormat1NeverChange) {
  JournalBatch batch;
  batch.AddFrame(kIdle, 5, 3);
  batch.AddFrame("\x01", 6, 3);
  batch.AddHash(0x0807060504030201);
  const std::string sealed = batch.Seal();
  EXPECT_EQ(sealed.substr(0, sealed.size() - 8),
            std::string("\x01\x00\x06\x02\x06\x0c\x04\x05\x01\x02\x01\x02\x03\x04\x05\x06\x07\x08", 18));
}

TEST(JournalBatchTest, JoiningPartsGivesTheBatchThatWasMadeWhole) {
  std::mt19937 random(1);
  JournalBatch whole, joined, part;
  for (int64_t frame = 1; frame <= 3000; ++frame) {
    const std::string_view bytes = random() % 4 == 0 ? "a frame" : kIdle;
    const bool hashed = random() % 9 == 0;
    for (JournalBatch* batch : {&whole, &part}) {
      batch->AddFrame(bytes, frame, frame / 2);
      if (hashed) batch->AddHash(frame);
    }
    if (random() % 3 != 0) continue;
    joined.Append(part);
    part.Clear();
  }
  joined.Append(part);
  EXPECT_EQ(joined, whole);
  EXPECT_EQ(*JournalBatch::Unseal(whole.Seal()), whole);
  EXPECT_LT(whole.Seal().size(), whole.records().size());
}

TEST(JournalBatchTest, AnyDamageIsFound) {
  JournalBatch batch;
  batch.AddFrame("a frame", 1, 1);
  const std::string sealed = batch.Seal();
  for (size_t i = 0; i < sealed.size(); ++i) {
    std::string changed = sealed;
    changed[i] ^= 1;
    EXPECT_TRUE(IsError(JournalBatch::Unseal(changed).status(), ErrorCode::kDataLoss, "damaged"));
    EXPECT_TRUE(IsError(JournalBatch::Unseal(sealed.substr(0, i)).status(), ErrorCode::kDataLoss, "damaged"));
  }
  // Under a good checksum: two frames are declared, and the run has three.
  EXPECT_TRUE(IsError(JournalBatch::Unseal(WrapInEnvelope("\x05\x02\x02\x01\x0c", false)).status(),
                      ErrorCode::kDataLoss, "damaged"));
}

}  // namespace
}  // namespace tactus::test
