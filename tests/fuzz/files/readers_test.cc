#include "tests/fuzz/files/readers.h"

#include <string>

#include "gtest/gtest.h"
#include "sim/base/bytes.h"
#include "sim/math/random.h"

namespace tactus::test {
namespace {

TEST(FileReaders, EachLayerIsAcceptedWholeAndSurvivesRandomEdits) {
  Random random(1);
  for (char layer = 0; layer < 9; ++layer) {
    ASSERT_TRUE(FeedReaders({&layer, 1})) << int{layer};
    int refused = 0;
    for (int round = 0; round < 300; ++round) {
      std::string input(1, layer);
      ByteWriter edit(input);
      edit.Unsigned(random.Below(1 << 20));
      edit.Unsigned(1);
      edit.Text(std::string(1, static_cast<char>(random.Below(256))));
      refused += FeedReaders(input) ? 0 : 1;
    }
    EXPECT_GT(refused, 0) << int{layer};
  }
}

}  // namespace
}  // namespace tactus::test
