#include <cstdlib>

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

using PlayTest = HiveTest;
using ::testing::AllOf;
using ::testing::HasSubstr;

TEST_F(PlayTest, GrpcurlAloneTakesASeatAndReadsTheWorld) {
  const std::string grpcurl = std::filesystem::absolute(std::getenv("GRPCURL"));
  EXPECT_THAT(Shell(grpcurl + R"( -plaintext -d '{"hello": {"world": "worlds/hive", "player": 4}}' )" +
                    address_ + " tactus.v1.PlayService/Play"),
              Prints(AllOf(HasSubstr(R"("welcome")"), HasSubstr(R"("full": true)"),
                           HasSubstr(R"("Position")"), HasSubstr(R"("kind": "KIND_SEAT")"))));
}

}  // namespace
}  // namespace tactus::e2e
