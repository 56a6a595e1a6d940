#include "services/store/sqlite_store.h"

#include <array>
#include <fstream>

#include "services/store/database.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

class SqliteStoreTest : public ::testing::Test {
 protected:
  void Reopen() {
    store_ = nullptr;
    store_ = OpenSqliteStore(folder_).value();
  }
  void AddWorld(const std::string& id, int64_t epoch = 1) {
    ASSERT_THAT(store_->WriteCheckpoints(std::array{Checkpoint{{id, epoch}, "state of " + id}}), IsOk());
  }
  absl::Status AddSave(const std::string& world, const std::string& id) {
    return store_->CreateSave({.world = world, .id = id, .create_time = absl::UnixEpoch()}, "bytes", 3);
  }

  std::string folder_ = FreshFolder();
  std::unique_ptr<Store> store_ = OpenSqliteStore(folder_).value();
};

TEST_F(SqliteStoreTest, WorldsAndSavesSurviveReopening) {
  const std::string bytes("a\0\xff", 3);
  const SaveRecord save{"w", "s", absl::FromUnixMicros(5), 2, 3, 4, ~uint64_t{0}, 6, true};
  AddWorld("w");
  ASSERT_THAT(store_->UpdateWorlds(std::array{WorldRecord{"w", 7, true}}), IsOk());
  ASSERT_THAT(store_->CreateSave(save, bytes, 1), IsOk());
  Reopen();
  EXPECT_THAT(store_->ListWorlds().value(), ElementsAre(FieldsAre("w", 7, true)));
  EXPECT_EQ(store_->ReadCheckpoint("w").value(), "state of w");
  EXPECT_EQ(store_->ReadSave("w", "s").value(), bytes);
  EXPECT_THAT(store_->ListSaves("w", "", 9).value(),
              ElementsAre(FieldsAre("w", "s", save.create_time, 2, 3, 4, save.hash, 6, true, 3)));
}

TEST_F(SqliteStoreTest, SavesArePagedUniqueAndLimited) {
  for (const char* id : {"c", "a", "b"}) ASSERT_THAT(AddSave("w", id), IsOk());
  EXPECT_THAT(AddSave("w", "a"), FailsWith(Code::kAlreadyExists, "'a'"));
  EXPECT_THAT(AddSave("w", "d"), FailsWith(Code::kResourceExhausted, "limit of 3"));
  EXPECT_THAT(AddSave("other", "a"), IsOk());
  EXPECT_THAT(store_->ListSaves("w", "a", 1).value(), ElementsAre(Field(&SaveRecord::id, "b")));
  EXPECT_THAT(store_->DeleteSave("w", "d"), FailsWith(Code::kNotFound, "no save 'd'"));
  EXPECT_THAT(store_->ReadSave("w", "d"), FailsWith(Code::kNotFound, "no save 'd'"));
}

TEST_F(SqliteStoreTest, ADeletedWorldsEpochIsKeptWhileItHasSaves) {
  AddWorld("w", 4);
  ASSERT_THAT(AddSave("w", "s"), IsOk());
  ASSERT_THAT(store_->DeleteWorld("w"), IsOk());
  EXPECT_THAT(store_->ListWorlds().value(), IsEmpty());
  EXPECT_EQ(store_->LastEpoch("w").value(), 4);
  ASSERT_THAT(store_->DeleteSave("w", "s"), IsOk());
  EXPECT_EQ(store_->LastEpoch("w").value(), 0);
}

TEST_F(SqliteStoreTest, TheLogKeepsEachWorldsNewestEntriesAsText) {
  AddWorld("a");
  AddWorld("b");
  const std::string sql = "'); DROP TABLE log; --";
  std::vector<LogRecord> records = {{.world = "b"}, {.world = "gone"}};
  for (int i = 1; i <= 5; ++i)
    records.push_back({.world = "a", .tick = i, .category = i % 2 == 0 ? sql : "odd"});
  ASSERT_THAT(store_->AppendLog(records, 3), IsOk());
  const auto id = [](int64_t value) { return Field(&LogRecord::id, value); };
  EXPECT_THAT(store_->ReadLog("a", "", 0, 9).value(), ElementsAre(id(3), id(4), id(5)));
  EXPECT_THAT(store_->ReadLog("a", sql, 0, 9).value(), ElementsAre(id(4)));
  EXPECT_THAT(store_->ReadLog("a", "odd", 3, 9).value(), ElementsAre(id(5)));
  EXPECT_THAT(store_->ReadLog("b", "", 0, 9).value(), ElementsAre(id(1)));
  EXPECT_THAT(store_->ReadLog("gone", "", 0, 9).value(), IsEmpty());
}

TEST_F(SqliteStoreTest, AWriteThatFailsPartWayLeavesNothing) {
  ASSERT_THAT(Database::Open(folder_ + "/tactus.db")
                  ->RunScript("CREATE TRIGGER no BEFORE INSERT ON checkpoints WHEN new.world = 'b' "
                              "BEGIN SELECT RAISE(FAIL, 'refused'); END"),
              IsOk());
  EXPECT_THAT(store_->WriteCheckpoints(std::array{Checkpoint{{"a", 1}}, Checkpoint{{"b", 1}}}),
              FailsWith(Code::kInternal, "refused"));
  EXPECT_THAT(store_->ListWorlds().value(), IsEmpty());
  AddWorld("a");
}

TEST_F(SqliteStoreTest, ASecondServerIsRefused) {
  EXPECT_THAT(OpenSqliteStore(folder_), FailsWith(Code::kFailedPrecondition, "in use by another server"));
}

TEST_F(SqliteStoreTest, ANewerSchemaIsRefused) {
  store_ = nullptr;
  ASSERT_THAT(Database::Open(folder_ + "/tactus.db")->RunScript("PRAGMA user_version = 2"), IsOk());
  EXPECT_THAT(OpenSqliteStore(folder_), FailsWith(Code::kFailedPrecondition, "schema version 2"));
}

TEST_F(SqliteStoreTest, AFileThatIsNoDatabaseIsRefused) {
  store_ = nullptr;
  std::ofstream(folder_ + "/tactus.db") << std::string(4096, 'x');
  EXPECT_THAT(OpenSqliteStore(folder_), FailsWith(Code::kDataLoss, folder_));
}

}  // namespace
}  // namespace tactus::testing
