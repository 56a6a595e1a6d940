// What was played under rules 1 must replay in every release, with the same hashes.

#include <filesystem>

#include "absl/strings/str_cat.h"
#include "tests/e2e/harness.h"
#include "tests/fixtures/recorded_hashes.h"

namespace tactus::e2e {
namespace {

class Rules1Test : public ServerTest {
 protected:
  Rules1Test() {
    std::filesystem::create_directory_symlink(std::filesystem::absolute(fixtures::kRules1),
                                              folder_ / "rules1");
    EXPECT_EQ(hashes_.size(), 4);
  }

  const fixtures::RecordedHashes hashes_ = fixtures::ReadRecordedHashes(fixtures::kRules1, "sqlite");
};

TEST_F(Rules1Test, EveryReplayVerifiesWithAnyThreadsAndInstructions) {
  for (const auto& [world, hashes] : hashes_) {
    for (const char* options : {"", "--threads 3", "--simd off"}) {
      const JsonValue played = TactusJson(absl::StrCat("replay rules1/", world, ".replay ", options));
      EXPECT_EQ(played["hash"].text(), hashes.rbegin()->second) << world << " " << options;
      EXPECT_GE(played["hashes_checked"].integer(), 9) << world;
    }
  }
}

TEST_F(Rules1Test, EveryReplayHasItsHashesOnTheWay) {
  for (const auto& [world, hashes] : hashes_) {
    for (const auto& [tick, hash] : hashes) {
      EXPECT_EQ(TactusJson(absl::StrCat("replay rules1/", world, ".replay --tick ", tick))["hash"].text(),
                hash)
          << world << " at tick " << tick;
    }
  }
}

}  // namespace
}  // namespace tactus::e2e
