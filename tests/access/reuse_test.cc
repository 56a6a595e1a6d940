// What one caller, or one world, leaves for the next.
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "tactus/v1/save_service.pb.h"
#include "tests/access/fixture.h"

namespace tactus::testing {
namespace {

class NameReuseTest : public AccessTest {
 protected:
  // The world `w` has the save `s`, of tick 5.
  NameReuseTest() {
    Create(3);
    Step(5);
    Do("CreateSave", kSave);
  }

  std::string SavesFor(const std::string& token) {
    v1::ListSavesResponse list;
    CallAs(token, "ListSaves", "{'parent': 'worlds/w'}", &list).IgnoreError();
    std::string text;
    for (const v1::Save& save : list.saves())
      absl::StrAppend(&text, save.name(), "@", save.tick(), save.of_deleted_world() ? " (old) " : " ");
    return text;
  }
  void ExpectOutOfReach(const std::string& save) {
    for (const char* method : {"ExportSave", "RestoreSave", "DeleteSave"}) {
      EXPECT_THAT(CallAs(own_admin_, method, absl::StrCat("{'name': 'worlds/w/saves/", save, "'}")),
                  FailsWith(Code::kNotFound, "has no save"))
          << method;
    }
  }

  static constexpr std::string_view kSave = "{'parent': 'worlds/w', 'save_id': 's'}";
  const std::string own_admin_ = Lasting({.role = Role::kAdmin, .world = "w"});
};

TEST_F(NameReuseTest, HoweverANameIsTakenAgainItsOldSavesAreOnlyForAnAdminOfEveryWorld) {
  Do("ForkWorld", "{'name': 'worlds/w', 'world_id': 'source'}");
  v1::ExportSaveResponse file;
  ASSERT_THAT(CallAs(own_admin_, "ExportSave", "{'name': 'worlds/w/saves/s'}", &file), IsOk());
  const std::vector<std::pair<std::string, std::string>> ways = {
      {"CreateWorld", "{'world_id': 'w', 'scene': '{dimensions: 2}'}"},
      {"ForkWorld", "{'name': 'worlds/source', 'world_id': 'w'}"},
      {"ImportSave", absl::StrCat("{'name': 'worlds/w', 'replace': true, 'data': '",
                                  absl::Base64Escape(file.data()), "'}")},
      {"RestoreSave", "{'name': 'worlds/w/saves/s'}"}};
  for (const auto& [method, request] : ways) {
    SCOPED_TRACE(method);
    Do("DeleteWorld", "{'name': 'worlds/w'}");
    ExpectOutOfReach("s");
    Do(method, request);
    ExpectOutOfReach("s");
    EXPECT_EQ(SavesFor(own_admin_), "");
    EXPECT_EQ(SavesFor(token_), "worlds/w/saves/s@5 (old) ");
  }
}

TEST_F(NameReuseTest, AWorldThatExpiresLeavesItsSavesToNoOther) {
  Do("DeleteWorld", "{'name': 'worlds/w'}");
  CreateFrom("{dimensions: 2, play: {expire_after: 2s}}");
  ASSERT_THAT(CallAs(own_admin_, "CreateSave", "{'parent': 'worlds/w', 'save_id': 'last'}"), IsOk());
  Do("ResumeWorld", "{'name': 'worlds/w'}");
  while (Call("GetWorld", "{'name': 'worlds/w'}").ok()) absl::SleepFor(absl::Milliseconds(20));
  Create(1);
  ExpectOutOfReach("last");
  EXPECT_EQ(SavesFor(token_), "worlds/w/saves/last@0 (old) worlds/w/saves/s@5 (old) ");
}

TEST_F(NameReuseTest, AWorldKeepsItsSavesWhenItIsRestored) {
  for (int i = 0; i < 2; ++i)
    EXPECT_THAT(CallAs(own_admin_, "RestoreSave", "{'name': 'worlds/w/saves/s'}"), IsOk());
  EXPECT_EQ(SavesFor(own_admin_), "worlds/w/saves/s@5 ");
}

TEST_F(NameReuseTest, AnOldSaveGivesItsIdUpAndIsNotLost) {
  Do("DeleteWorld", "{'name': 'worlds/w'}");
  Create(1);
  ASSERT_THAT(CallAs(own_admin_, "CreateSave", kSave), IsOk());
  ExpectOutOfReach("s.1");
  EXPECT_EQ(SavesFor(own_admin_), "worlds/w/saves/s@0 ");
  EXPECT_EQ(SavesFor(token_), "worlds/w/saves/s@0 worlds/w/saves/s.1@5 (old) ");
  EXPECT_EQ(Get("RestoreSave", "{'name': 'worlds/w/saves/s.1'}").tick(), 5);
  Do("DeleteSave", "{'name': 'worlds/w/saves/s.1'}");
  EXPECT_EQ(SavesFor(token_), "worlds/w/saves/s@0 ");
}

TEST_F(NameReuseTest, ARetryGetsNoAnswerFromTheOldWorldAndDoesNotRunInTheNew) {
  constexpr std::string_view kStep = "{'name': 'worlds/w', 'ticks': 2, 'request_id': 'r'}";
  for (int i = 0; i < 2; ++i) {
    v1::World answer;
    ASSERT_THAT(CallAs(own_admin_, "StepWorld", kStep, &answer), IsOk());
    EXPECT_EQ(answer.tick(), 7);
  }
  Do("DeleteWorld", "{'name': 'worlds/w'}");
  Create(1);
  EXPECT_THAT(CallAs(own_admin_, "StepWorld", kStep), FailsWith(Code::kAlreadyExists, "was not run again"));
  EXPECT_EQ(Get("GetWorld", "{'name': 'worlds/w'}").tick(), 0);
}

using RequestIdLimitTest = AccessTest;

TEST_F(RequestIdLimitTest, NewIdsAreRefusedPlayersFirstAndRetriesAreStillAnswered) {
  options_.limits.max_request_ids = 2;
  Restart();
  Create(2);
  const auto mark = [&](const std::string& token, std::string_view id) {
    return CallAs(token, "SetMarker",
                  absl::StrCat("{'parent': 'worlds/w', 'target': 1, 'player': 1, 'request_id': '", id, "'}"));
  };
  EXPECT_THAT(mark(PlayerToken(1), "a"), IsOk());
  EXPECT_THAT(mark(PlayerToken(1), "b"), FailsWith(Code::kResourceExhausted, "limit of 1 request ids"));
  EXPECT_THAT(mark(token_, "c"), IsOk());
  EXPECT_THAT(mark(token_, "d"), FailsWith(Code::kResourceExhausted, "limit of 2 request ids"));
  EXPECT_THAT(mark(PlayerToken(1), "a"), IsOk());
}

}  // namespace
}  // namespace tactus::testing
