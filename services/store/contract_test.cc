// What every Store must do.
#include <array>
#include <future>
#include <thread>

#include "services/store/postgres_store.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_postgres.h"
#include "services/store/test_support.h"

namespace tactus::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::IsEmpty;
using ::testing::Property;
using ::testing::SizeIs;

using enum SaveScope;

const std::string kBinary("a\0\xff", 3);

// Frames `first` to `last`, each a tick, and each with its number for its bytes.
JournalBatch Frames(int64_t first, int64_t last) {
  JournalBatch batch;
  for (int64_t frame = first; frame <= last; ++frame) batch.AddFrame(std::to_string(frame), frame, frame);
  return batch;
}

class ContractTest : public ::testing::TestWithParam<std::string> {
 protected:
  std::unique_ptr<Store> OpenServer(const std::string& address) const {
    auto store = (GetParam() == "SQLite" ? OpenSharedSqliteStore(place_) : OpenPostgresStore(place_)).value();
    EXPECT_THAT(store->RenewLeases(address, absl::Hours(1)), IsOk());
    return store;
  }
  Lease Create(const std::string& id, int64_t epoch = 1) {
    return store_->StartHistory({{id}, {"game", 2, 3}, epoch, {{}, "start of " + id}}).value().lease;
  }
  Fenced Append(const Lease& lease, int64_t first, int64_t last) {
    return store_->AppendJournal(std::array{JournalWrite{lease, Frames(first, last)}}).value();
  }
  Fenced AddCheckpoint(const Lease& lease, int64_t frame, Retention retention = {.ticks = 1000}) {
    return store_
        ->WriteCheckpoints(std::array{CheckpointWrite{lease, {{frame, frame, 9}, kBinary}, retention}})
        .value();
  }
  // Those after `after`, each once.
  std::vector<int64_t> ReadFrames(Store& store, const Lease& lease, int64_t after = 0) {
    std::vector<int64_t> frames;
    while (true) {
      const std::vector<JournalBatch> batches = store.ReadJournal(lease.history, after).value();
      if (batches.empty()) return frames;
      for (const JournalBatch& batch : batches) {
        for (JournalCursor cursor(batch); const auto record = cursor.Next();) {
          const int64_t frame = std::stoll(std::string(record->bytes));
          if (frame > after) frames.push_back(after = frame);
        }
      }
    }
  }
  // Lets `store_` lapse, and gives its world to another server.
  WorldRecord TakeOver(Store& other, const std::string& world) {
    EXPECT_THAT(store_->RenewLeases("a:1", absl::Seconds(-1)), IsOk());
    EXPECT_THAT(other.EndLapsedLeases(), IsOk());
    return other.ClaimWorlds({&world, 1}).value().at(0);
  }
  absl::Status AddSave(const std::string& world, const std::string& id, const SaveTerms& terms = {}) {
    return store_->CreateSave({.world = world, .id = id, .create_time = absl::UnixEpoch()}, "bytes", 3,
                              terms);
  }

  const std::string place_ = GetParam() == "SQLite" ? FreshFolder() : TestPostgres::Shared().FreshDatabase();
  std::unique_ptr<Store> store_ = OpenServer("a:1");
};

INSTANTIATE_TEST_SUITE_P(Stores, ContractTest, ::testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& info) { return info.param; });

TEST_P(ContractTest, AnotherServerReadsAllThatWasWritten) {
  const SaveRecord save{"w", "s", absl::FromUnixMicros(5), 2, 3, 4, ~uint64_t{0}, 6, true};
  const Lease lease = Create("w");
  ASSERT_THAT(store_->UpdateWorlds(std::array{WorldRecord{
                  .lease = lease, .rules = {"game", 2, 3}, .epoch = 7, .clean = true, .attempts = 1}}),
              IsOk());
  ASSERT_THAT(store_->CreateSave(save, kBinary, 1, {}), IsOk());
  Append(lease, 1, 3);
  AddCheckpoint(lease, 2);
  store_ = OpenServer("b:2");
  EXPECT_THAT(store_->ListWorlds({}).value(),
              ElementsAre(FieldsAre(lease, Rules{"game", 2, 3}, 7, true, 1, Owner::kAnotherServer, "a:1")));
  EXPECT_THAT(store_->ListCheckpoints(lease.history).value(),
              ElementsAre(FieldsAre(0, 0, 0, 10), FieldsAre(2, 2, 9, 3)));
  EXPECT_EQ(store_->ReadCheckpoint(lease.history, 2).value(), kBinary);
  EXPECT_THAT(ReadFrames(*store_, lease), ElementsAre(1, 2, 3));
  EXPECT_EQ(store_->ReadHead(lease.history).value(), (HistoryPoint{3, 3}));
  EXPECT_EQ(store_->ReadSave("w", kAll, "s").value(), kBinary);
  EXPECT_THAT(
      store_->ListSaves("w", kAll, "", 9).value(),
      ElementsAre(FieldsAre("w", "s", save.create_time, 2, 3, 4, save.hash, 6, true, 3, ::testing::_)));
}

TEST_P(ContractTest, WorldsAreUniqueAndListedInTheOrderOfTheirBytes) {
  for (const char* id : {"ab", "a-c", "a1"}) Create(id);
  const auto id = [](const char* text) { return Property(&WorldRecord::id, text); };
  EXPECT_THAT(store_->ListWorlds({}).value(), ElementsAre(id("a-c"), id("a1"), id("ab")));
  EXPECT_THAT(store_->ListWorlds({Owner::kThisServer, "a-c", 1}).value(), ElementsAre(id("a1")));
  EXPECT_THAT(store_->ListWorlds({Owner::kNobody}).value(), IsEmpty());
  EXPECT_THAT(OpenServer("b:2")->ListWorlds({Owner::kAnotherServer}).value(), SizeIs(3));
  EXPECT_THAT(OpenServer("b:2")->StartHistory({{"ab"}}), FailsWith(Code::kAlreadyExists, "'ab'"));
  EXPECT_THAT(store_->FindWorld("b"), FailsWith(Code::kNotFound, "'b'"));
}

TEST_P(ContractTest, AReaderMissesNoFrameWhileCommitsAreFoldedAndRepeated) {
  const Lease a = Create("a");
  const Lease b = Create("b");
  constexpr int64_t kLast = 600;
  std::thread writer([&] {
    for (int64_t frame = 1; frame <= kLast; frame += 2) {
      const std::array writes = {JournalWrite{a, Frames(frame, frame + 1)},
                                 JournalWrite{b, Frames(frame, frame + 1)}};
      for (int times = 0; times < 2; ++times) EXPECT_THAT(store_->AppendJournal(writes).value(), IsEmpty());
    }
  });
  for (int64_t last = 0; last < kLast && !HasFailure();) {
    for (const int64_t frame : ReadFrames(*store_, a, last)) EXPECT_EQ(frame, ++last);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  writer.join();
  EXPECT_THAT(ReadFrames(*store_, b), SizeIs(kLast));
  EXPECT_LE(store_->ReadJournal(b.history, 0).value().size(), 3u);
}

TEST_P(ContractTest, ALiveLeaseCannotBeTaken) {
  Create("w");
  const auto other = OpenServer("b:2");
  ASSERT_THAT(other->EndLapsedLeases(), IsOk());
  EXPECT_THAT(other->ClaimWorlds(std::array<std::string, 2>{"w", "unknown"}).value(), IsEmpty());
}

TEST_P(ContractTest, AFormerOwnerCanWriteNothing) {
  const Lease lease = Create("w");
  ASSERT_THAT(AddSave("w", "kept"), IsOk());
  Append(lease, 1, 2);
  const auto other = OpenServer("b:2");
  const WorldRecord taken = TakeOver(*other, "w");
  EXPECT_GT(taken.lease.fence, lease.fence);
  EXPECT_THAT(store_->StartHistory({{"fresh"}}), FailsWith(Code::kUnavailable, "run out"));
  ASSERT_THAT(store_->RenewLeases("a:1", absl::Hours(1)), IsOk());
  const Lease own = Create("own");
  const auto aborted = FailsWith(Code::kAborted, "no longer holds world 'w'");
  EXPECT_THAT(store_
                  ->AppendJournal(std::array{JournalWrite{own, Frames(1, 1)},
                                             JournalWrite{lease, Frames(3, 3), {{"key"}}}})
                  .value(),
              ElementsAre(1));
  EXPECT_THAT(AddCheckpoint(lease, 2), ElementsAre(0));
  EXPECT_THAT(store_->UpdateWorlds(std::array{WorldRecord{.lease = lease, .epoch = 9}}).value(),
              ElementsAre(0));
  EXPECT_THAT(store_->StartHistory({lease}), aborted);
  EXPECT_THAT(store_->DeleteWorld(lease, {}), aborted);
  EXPECT_THAT(AddSave("w", "s", {lease.fence}), aborted);
  EXPECT_THAT(store_->DeleteSave("w", kAll, "kept", {lease.fence}), aborted);
  ASSERT_THAT(store_->AppendLog(std::array{LogRecord{.world = "w"}}, 9), IsOk());

  EXPECT_THAT(store_->FindWorld("w").value(),
              FieldsAre(taken.lease, taken.rules, 1, false, 0, Owner::kAnotherServer, "b:2"));
  EXPECT_THAT(ReadFrames(*other, lease), ElementsAre(1, 2));
  EXPECT_THAT(ReadFrames(*other, own), ElementsAre(1));
  EXPECT_THAT(other->ListCheckpoints(lease.history).value(), SizeIs(1));
  EXPECT_EQ(other->FindReceipt("key").value(), std::nullopt);
  EXPECT_THAT(other->ReadLog("w", "", 0, 9).value(), IsEmpty());
}

TEST_P(ContractTest, ATakeOverDuringWritesFindsAllThatWereAcknowledged) {
  const Lease lease = Create("w");
  const auto other = OpenServer("b:2");
  Append(lease, 1, 1);
  auto acknowledged = std::async(std::launch::async, [&] {
    for (int64_t last = 1;; ++last) {
      const auto fenced = store_->AppendJournal(std::array{JournalWrite{lease, Frames(last + 1, last + 1)}});
      if (!fenced.ok() || !fenced->empty()) return last;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  TakeOver(*other, "w");
  const int64_t head = other->ReadHead(lease.history).value().frame;
  EXPECT_GE(head, acknowledged.get());
  EXPECT_EQ(other->ReadHead(lease.history).value().frame, head);
}

TEST_P(ContractTest, OfTwoServersThatClaimAtOnceEachWorldGoesToOne) {
  const std::vector<std::string> worlds = {"a", "b", "c", "d"};
  for (const std::string& world : worlds) Create(world);
  ASSERT_THAT(store_->EndOwnLeases(), IsOk());
  const std::array servers = {OpenServer("b:2"), OpenServer("c:3")};
  auto first = std::async(std::launch::async, [&] { return servers[0]->ClaimWorlds(worlds).value().size(); });
  const size_t second = servers[1]->ClaimWorlds(worlds).value().size();
  EXPECT_EQ(first.get() + second, worlds.size());
}

TEST_P(ContractTest, EndingOneLeaseFreesThatWorldAloneWithItsFrames) {
  const Lease given = Create("given");
  Create("kept");
  Append(given, 1, 2);
  ASSERT_THAT(store_->EndLease(given), IsOk());
  EXPECT_THAT(store_->EndLease(given), FailsWith(Code::kAborted, "no longer holds"));
  const auto other = OpenServer("b:2");
  const auto claimed = other->ClaimWorlds(std::vector<std::string>{"given", "kept"}).value();
  ASSERT_THAT(claimed, SizeIs(1));
  EXPECT_THAT(ReadFrames(*other, claimed[0].lease), ElementsAre(1, 2));
}

TEST_P(ContractTest, AnotherHistoryDropsTheFormerAndItsLease) {
  const Lease before = Create("w");
  Append(before, 1, 5);
  const WorldRecord after = store_->StartHistory({before, {}, 2, {{3, 3}, "restored"}}).value();
  EXPECT_THAT(Append(before, 6, 6), ElementsAre(0));
  Append(after.lease, 4, 4);
  ASSERT_THAT(store_->EndOwnLeases(), IsOk());
  EXPECT_THAT(ReadFrames(*store_, after.lease), ElementsAre(4));
  EXPECT_THAT(ReadFrames(*store_, before), IsEmpty());
  EXPECT_THAT(store_->ReadHead(before.history), FailsWith(Code::kNotFound, "gone"));
}

TEST_P(ContractTest, RetentionDropsOldCheckpointsAndTheirJournal) {
  Lease lease = Create("w");
  for (int64_t frame = 10; frame <= 50; frame += 10) {
    Append(lease, frame - 9, frame);
    ASSERT_THAT(store_->EndOwnLeases(), IsOk());  // It folds.
    ASSERT_THAT(store_->RenewLeases("a:1", absl::Hours(1)), IsOk());
    lease = store_->ClaimWorlds({&lease.world, 1}).value().at(0).lease;
    AddCheckpoint(lease, frame, {.ticks = 25});
  }
  EXPECT_EQ(store_->ListCheckpoints(lease.history).value().front().frame, 20);
  EXPECT_EQ(ReadFrames(*store_, lease).front(), 21);
  AddCheckpoint(lease, 50, {.ticks = 25, .max_bytes = 1});
  EXPECT_THAT(store_->ListCheckpoints(lease.history).value(), SizeIs(2));
  EXPECT_EQ(ReadFrames(*store_, lease).front(), 41);
}

TEST_P(ContractTest, ReceiptsStayUntilTheyAreOldAndOnlyTheirResponsesGoForRoom) {
  const Lease lease = Create("w");
  const Receipt begun{kBinary, ~uint64_t{0}, 5};
  const Receipt done{kBinary, 1, 0, ""};
  const Receipt large{"large", 2, 0, std::string(1000, 'x')};
  for (const Receipt& receipt : {begun, done}) {
    ASSERT_THAT(store_->AppendJournal(std::array{JournalWrite{lease, {}, {receipt}}}), IsOk());
    EXPECT_EQ(store_->FindReceipt(kBinary).value(), receipt);
  }
  std::vector<Receipt> many(2500, {.fingerprint = 3, .response = "answer"});
  for (size_t i = 0; i < many.size(); ++i) many[i].key = std::to_string(i);
  ASSERT_THAT(store_->AppendJournal(std::array{JournalWrite{lease, {}, many}}), IsOk());
  ASSERT_THAT(store_->DeleteWorld(lease, large), IsOk());
  // With the one that has the deleted world's epoch.
  EXPECT_EQ(store_->ForgetReceipts(absl::Hours(1), 1000).value(), 2503);
  for (const char* key : {"0", "1000", "2499"})
    EXPECT_EQ(store_->FindReceipt(key).value(),
              (Receipt{key, 3, 0, std::nullopt, /*response_dropped=*/true}));
  EXPECT_EQ(store_->FindReceipt("large").value(), large);
  EXPECT_EQ(store_->ForgetReceipts(absl::Hours(1), 0).value(), 2503);
  EXPECT_EQ(store_->FindReceipt(kBinary).value(), done);
  EXPECT_EQ(store_->LastEpoch("w").value(), 1);
  EXPECT_EQ(store_->ForgetReceipts(absl::ZeroDuration(), 1000).value(), 0);
}

TEST_P(ContractTest, SavesArePagedUniqueAndLimited) {
  for (const char* id : {"c", "a", "b"}) ASSERT_THAT(AddSave("w", id), IsOk());
  EXPECT_THAT(AddSave("w", "a"), FailsWith(Code::kAlreadyExists, "'a'"));
  EXPECT_THAT(AddSave("w", "d"), FailsWith(Code::kResourceExhausted, "limit of 3"));
  EXPECT_THAT(AddSave("other", "a"), IsOk());
  EXPECT_THAT(store_->ListSaves("w", kAll, "a", 1).value(), ElementsAre(Field(&SaveRecord::id, "b")));
  EXPECT_THAT(store_->DeleteSave("w", kAll, "d", {}), FailsWith(Code::kNotFound, "no save 'd'"));
  EXPECT_THAT(store_->ReadSave("w", kAll, "d"), FailsWith(Code::kNotFound, "no save 'd'"));
}

TEST_P(ContractTest, ANewWorldHasNothingOfADeletedOneWithItsName) {
  const auto save = [&](const std::string& id, int64_t epoch) {
    return store_->CreateSave({.world = "w", .id = id, .create_time = absl::UnixEpoch(), .epoch = epoch},
                              std::to_string(epoch), /*max_saves=*/2, {});
  };
  const auto listed = [](const std::string& id, bool of_deleted_world) {
    return AllOf(Field(&SaveRecord::id, id), Field(&SaveRecord::of_deleted_world, of_deleted_world));
  };
  const Lease old = Create("w", 1);
  for (const char* id : {"a", "b"}) ASSERT_THAT(save(id, 1), IsOk());
  ASSERT_THAT(store_->DeleteWorld(old, {}), IsOk());
  EXPECT_THAT(store_->ListSaves("w", kOwn, "", 9).value(), IsEmpty());
  EXPECT_THAT(store_->ListSaves("", kAll, "", 9).value(), ElementsAre(listed("a", true), listed("b", true)));
  EXPECT_THAT(store_->ListSaves("", kAll, "w/a", 9).value(), ElementsAre(listed("b", true)));

  const Lease lease = Create("w", 2);
  EXPECT_THAT(store_->ListSaves("", kAll, "", 9).value(), IsEmpty());
  EXPECT_THAT(store_->ReadSave("w", kOwn, "a"), FailsWith(Code::kNotFound, "no save 'a'"));
  EXPECT_THAT(store_->DeleteSave("w", kOwn, "a", {}), FailsWith(Code::kNotFound, "no save 'a'"));
  for (const char* id : {"a", "c"}) ASSERT_THAT(save(id, 2), IsOk());
  EXPECT_THAT(save("b", 2), FailsWith(Code::kResourceExhausted, "limit of 2"));

  // Neither a restore nor a trimmed log makes it another world, and the old one's late entries are left out.
  ASSERT_THAT(store_->StartHistory({lease, {}, 3}), IsOk());
  const std::vector<LogRecord> records = {
      {.world = "w", .epoch = 3}, {.world = "w", .epoch = 3, .tick = 1}, {.world = "w", .epoch = 1}};
  ASSERT_THAT(store_->AppendLog(records, 1), IsOk());
  EXPECT_THAT(store_->ReadLog("w", "", -1, 9).value(), ElementsAre(Field(&LogRecord::tick, 1)));
  EXPECT_THAT(store_->ListSaves("w", kOwn, "", 9).value(),
              ElementsAre(listed("a", false), listed("c", false)));
  EXPECT_THAT(store_->ListSaves("w", kAll, "", 9).value(),
              ElementsAre(listed("a", false), listed("a.1", true), listed("b", true), listed("c", false)));
  EXPECT_EQ(store_->ReadSave("w", kOwn, "a").value(), "2");
  EXPECT_EQ(store_->ReadSave("w", kAll, "a.1").value(), "1");
}

TEST_P(ContractTest, ALargeBlobComesBackWhole) {
  std::string large(8 << 20, '\0');
  for (size_t i = 0; i < large.size(); ++i) large[i] = static_cast<char>(i * 31 >> 3);
  ASSERT_THAT(store_->CreateSave({.world = "w", .id = "s"}, large, 1, {}), IsOk());
  EXPECT_TRUE(store_->ReadSave("w", kAll, "s").value() == large);
}

TEST_P(ContractTest, ADeletedWorldsEpochIsKeptForAWhileAndWhileItHasSaves) {
  const Lease lease = Create("w", 4);
  ASSERT_THAT(AddSave("w", "s"), IsOk());
  ASSERT_THAT(store_->DeleteWorld(lease, {}), IsOk());
  EXPECT_THAT(store_->ListWorlds({}).value(), IsEmpty());
  EXPECT_THAT(store_->ListCheckpoints(lease.history).value(), IsEmpty());
  ASSERT_THAT(store_->ForgetReceipts(absl::ZeroDuration(), 0), IsOk());
  EXPECT_EQ(store_->LastEpoch("w").value(), 4);
  ASSERT_THAT(store_->DeleteWorld(Create("w", 5), {}), IsOk());
  ASSERT_THAT(store_->DeleteSave("w", kAll, "s", {}), IsOk());
  EXPECT_EQ(store_->LastEpoch("w").value(), 5);
  ASSERT_THAT(store_->ForgetReceipts(absl::ZeroDuration(), 0), IsOk());
  EXPECT_EQ(store_->LastEpoch("w").value(), 0);
}

TEST_P(ContractTest, TheLogKeepsEachWorldsNewestEntriesAsText) {
  Create("a", 0);
  Create("b", 0);
  const std::string sql = "'); DROP TABLE log; --";
  std::vector<LogRecord> records = {{.world = "b", .message = kBinary}, {.world = "gone"}};
  for (int i = 1; i <= 5; ++i)
    records.push_back({.world = "a", .tick = i, .category = i % 2 == 0 ? sql : "odd"});
  // The second is a retry after a lost answer.
  for (int attempt = 0; attempt < 2; ++attempt) ASSERT_THAT(store_->AppendLog(records, 3), IsOk());
  const auto id = [](int64_t value) { return Field(&LogRecord::id, value); };
  EXPECT_THAT(store_->ReadLog("a", "", 0, 9).value(), ElementsAre(id(3), id(4), id(5)));
  EXPECT_THAT(store_->ReadLog("a", sql, 0, 9).value(), ElementsAre(id(4)));
  EXPECT_THAT(store_->ReadLog("a", "odd", 3, 9).value(), ElementsAre(id(5)));
  EXPECT_THAT(store_->ReadLog("b", "", 0, 9).value(), ElementsAre(Field(&LogRecord::message, kBinary)));
  EXPECT_THAT(store_->ReadLog("gone", "", 0, 9).value(), IsEmpty());
}

}  // namespace
}  // namespace tactus::testing
