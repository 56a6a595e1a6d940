// What format 1 stored must open in every release.

#include <filesystem>
#include <map>
#include <sstream>

#include "tests/e2e/harness.h"

namespace tactus::e2e {
namespace {

class Format1Test : public ServerTest {
 protected:
  Format1Test() {
    std::filesystem::create_directory_symlink(std::filesystem::absolute("tests/fixtures/format1"),
                                              folder_ / "format1");
    std::istringstream lines(ReadFile("format1/hashes.txt"));
    for (std::string name, hash; lines >> name >> hash;) hashes_[name] = hash;
  }

  std::map<std::string, std::string> hashes_;
};

TEST_F(Format1Test, TheReplayVerifies) {
  const JsonValue played = TactusJson("replay format1/pond.replay");
  EXPECT_EQ(played["hash"].text(), hashes_.at("replay"));
  EXPECT_EQ(played["hashes_checked"].integer(), 12);
}

TEST_F(Format1Test, TheSaveOpensAndRunsOn) {
  StartServer();
  EXPECT_EQ(CallJson("save import pond format1/pond.save")["hash"].text(), hashes_.at("save"));
  // It goes on under the newest rules, whose results the golden hashes pin.
  const int64_t tick = CallJson("world get pond")["tick"].integer();
  EXPECT_EQ(CallJson("world step pond 100")["tick"].integer(), tick + 100);
}

TEST_F(Format1Test, TheDataFolderRecoversFromItsCrash) {
  ASSERT_EQ(Shell("tar -xzf format1/crashed.tar.gz").exit_code, 0);
  StartServer("--data crashed");
  EXPECT_EQ(CallJson("world get pond")["hash"].text(), hashes_.at("crashed"));
  EXPECT_EQ(CallJson("save restore pond kept")["hash"].text(), hashes_.at("save+100"));
}

}  // namespace
}  // namespace tactus::e2e
