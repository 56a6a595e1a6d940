#include "tests/fuzz/play/tampered_play.h"

#include <string>

#include "gtest/gtest.h"
#include "sim/base/bytes.h"
#include "sim/math/random.h"

namespace tactus::test {
namespace {

TEST(TamperedPlay, EachModePlaysUntouchedAndSurvivesRandomEdits) {
  Random random(1);
  for (char mode = 0; mode < 4; ++mode) {
    ASSERT_EQ(PlayWithTampering({&mode, 1}), absl::OkStatus()) << int{mode};
    int ended = 0;
    for (int round = 0; round < 250; ++round) {
      std::string input(1, mode);
      ByteWriter edit(input);
      edit.Unsigned(random.Below(32));
      edit.Unsigned(8);
      edit.Word(random.NextU64());
      ended += PlayWithTampering(input).ok() ? 0 : 1;
    }
    EXPECT_GT(ended, 0) << int{mode};
  }
}

}  // namespace
}  // namespace tactus::test
