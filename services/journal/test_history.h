#pragma once

#include <map>

#include "services/host/test_game.h"
#include "services/journal/history.h"
#include "services/store/sql/sqlite_connection.h"
#include "services/store/sqlite_store.h"
#include "services/store/test_support.h"
#include "sim/ecs/frame_codec.h"

namespace tactus::testing {

// Stores the world `w` with 100 ticks of history. Every 7th tick is followed by a spawn in a frame that
// stands still, every 10th by a hash, and every 40th by a checkpoint.
class StoredHistoryTest : public ::testing::Test {
 protected:
  StoredHistoryTest() {
    EXPECT_THAT(store_->RenewLeases("", absl::Hours(1)), IsOk());
    record_ = store_->StartHistory({{"w"}, RulesOf(*TestGame()), 1, MakeCheckpoint(world_.state()).value()})
                  .value();
    hashes_[0] = world_.state().Hash();
    for (int64_t tick = 1; tick <= 100; ++tick) {
      Step({});
      if (tick % 7 == 0) Step({.advance = false, .commands = {{SpawnCommand{EntityProtoId("Ball")}}}});
      hashes_[tick] = world_.state().Hash();
      if (tick % 10 == 0) Commit(hashes_[tick]);
      if (tick % 40 == 0) AddCheckpoint();
    }
  }

  void Step(const Frame& frame) {
    EXPECT_TRUE(world_.Step(frame).ok());
    std::string bytes;
    WriteFrame(world_.state().content().game(), frame, bytes);
    batch_.AddFrame(bytes, static_cast<int64_t>(world_.state().frame()), world_.state().tick());
  }
  void Commit(uint64_t hash) {
    batch_.AddHash(hash);
    const JournalWrite write{record_.lease, std::exchange(batch_, {})};
    EXPECT_THAT(store_->AppendJournal({&write, 1}), IsOk());
  }
  void AddCheckpoint(Retention retention = {.ticks = 1000}, bool clean = false) {
    const CheckpointWrite write{record_.lease, MakeCheckpoint(world_.state()).value(), retention, clean};
    EXPECT_THAT(store_->WriteCheckpoints({&write, 1}), IsOk());
  }
  void RunSql(const std::string& script) {
    ASSERT_THAT(sql::ConnectToSqlite(folder_ + "/tactus.db").value()->RunScript(script), IsOk());
  }

  const std::string folder_ = FreshFolder();
  const std::unique_ptr<Store> store_ = OpenSqliteStore(folder_).value();
  World world_ = *World::Create(TestScene(5));
  WorldRecord record_;
  JournalBatch batch_;
  // At the last frame of each tick.
  std::map<int64_t, uint64_t> hashes_;
};

}  // namespace tactus::testing
