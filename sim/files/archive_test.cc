#include "sim/files/archive.h"

#include "sim/ecs/testing/expectations.h"

namespace tactus::test {
namespace {

TEST(ArchiveTest, GivesBackTheSameImageWithinTheLimit) {
  const std::string image(10'000, 'x');
  const std::string archive = *Archive(image);
  EXPECT_LT(archive.size(), 100);
  EXPECT_EQ(*Unarchive(archive, image.size()), image);
  EXPECT_TRUE(IsError(Unarchive(archive, image.size() - 1).status(), ErrorCode::kResourceExhausted,
                      "the limit is 9999"));
}

TEST(ArchiveTest, AnyChangedOrMissingByteIsFound) {
  const std::string archive = *Archive("the image of a world");
  for (size_t i = 0; i < archive.size(); ++i) {
    std::string damaged = archive;
    damaged[i] ^= 1;
    ASSERT_TRUE(IsError(Unarchive(damaged).status(), ErrorCode::kDataLoss, "damaged"));
    ASSERT_TRUE(IsError(Unarchive(archive.substr(0, i)).status(), ErrorCode::kDataLoss, "damaged"));
  }
}

}  // namespace
}  // namespace tactus::test
