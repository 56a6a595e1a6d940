#include "services/store/archive.h"

#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

TEST(ArchiveTest, GivesBackTheSameImageWithinTheLimit) {
  const std::string image(10'000, 'x');
  const std::string archive = Archive(image).value();
  EXPECT_LT(archive.size(), 100);
  EXPECT_EQ(Unarchive(archive, image.size()).value(), image);
  EXPECT_THAT(Unarchive(archive, image.size() - 1), FailsWith(Code::kResourceExhausted, "the limit is 9999"));
}

TEST(ArchiveTest, AnyChangedOrMissingByteIsFound) {
  const std::string archive = Archive("the image of a world").value();
  for (size_t i = 0; i < archive.size(); ++i) {
    std::string damaged = archive;
    damaged[i] ^= 1;
    ASSERT_THAT(Unarchive(damaged), FailsWith(Code::kDataLoss, "damaged"));
    ASSERT_THAT(Unarchive(archive.substr(0, i)), FailsWith(Code::kDataLoss, "damaged"));
  }
}

}  // namespace
}  // namespace tactus::testing
