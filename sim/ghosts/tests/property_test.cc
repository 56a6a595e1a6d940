// Random worlds, watched by several clients over bad networks, against the oracle.
#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <vector>

#include "sim/ecs/testing/expectations.h"
#include "sim/ghosts/model/section_rows.h"
#include "sim/ghosts/model/snapshot_diff.h"
#include "sim/ghosts/tests/ghost_game.h"
#include "sim/ghosts/tests/oracle.h"
#include "sim/ghosts/tests/random_edits.h"

namespace tactus::test {
namespace {

uint32_t Fog(WorldView world, const GhostViewer& viewer, Entity ghost) {
  return static_cast<uint32_t>((ghost.slot() + viewer.player.value_or(0) + world.tick() / 8) % 4);
}

// A snapshot on its way, with the truth at its frame.
struct Packet {
  GhostStream::Packed packed;
  SeenWorld expected;
  // Every living entity, with its root's spawn tick if it is replicated as part of a ghost.
  std::map<Entity, std::optional<int64_t>> alive;
  uint64_t restores = 0;
};

std::map<Entity, std::optional<int64_t>> Census(const WorldState& state) {
  const WorldView world(state);
  std::map<Entity, std::optional<int64_t>> alive;
  for (const Domain domain : {Domain::kGame, Domain::kMarker, Domain::kHidden}) {
    for (const Entity entity : EntitiesOf(state, domain)) {
      std::optional<int64_t>& tick = alive[entity];
      if (const std::optional<Entity> root = GhostRoot(world, entity))
        tick = std::min(world.Find<Ghost>(*root)->since.raw() / world.tick_length().raw(), world.tick());
    }
  }
  return alive;
}

class Watcher {
 public:
  Watcher(Server& server, const GhostStreamOptions& options, RelevancyRule rule)
      : options_(options), client_(server, options), oracle_(options.player, rule) {}

  void ChangeView(const WorldState& state, Random& random) {
    view_ = {.center = RandomPoint(state, random)};
    if (Roll(random, 3) == 0) view_.follow = RandomEntity(state, random);
    if (Roll(random, 3) != 0) view_.radius = random.Between(0, 40);
    client_.stream.SetView(view_);
  }
  void Reset() { client_.stream.Reset(); }

  void Send(const WorldState& state, uint64_t restores) {
    in_flight_.push_back({client_.Send(), oracle_.Expect(state, view_), Census(state), restores});
  }
  // An unordered stream loses and reorders both snapshots and acknowledgements.
  void DeliverSome(Random& random) {
    while (!in_flight_.empty() && Roll(random, 3) != 0) {
      if (!options_.ordered && Roll(random, 4) == 0)
        std::swap(in_flight_.front(), in_flight_[random.Below(in_flight_.size())]);
      if (options_.ordered || Roll(random, 5) != 0) Receive(in_flight_.front());
      in_flight_.pop_front();
    }
    while (!acks_.empty() && Roll(random, 3) != 0) {
      std::swap(acks_.back(), acks_[random.Below(acks_.size())]);
      if (Roll(random, 4) != 0) {
        EXPECT_TRUE(IsOk(client_.stream.Acknowledge(acks_.back())));
      }
      acks_.pop_back();
    }
  }
  // With a still world and a good network, whatever waited must arrive.
  void Settle(const WorldState& state, uint64_t restores) {
    SeenWorld expected;
    for (int i = 0; i < 500 && (i == 0 || client_.stream.has_waiting_ghosts()); ++i) {
      Send(state, restores);
      expected = in_flight_.back().expected;
      for (; !in_flight_.empty(); in_flight_.pop_front()) Receive(in_flight_.front());
      EXPECT_TRUE(IsOk(client_.stream.Acknowledge(last_.packed.sequence)));
    }
    EXPECT_TRUE(rebuilt_ == expected);
  }

 private:
  void Receive(const Packet& packet) {
    const Result<GhostUpdate> update = client_.decoder.Decode(packet.packed.sequence, packet.packed.bytes);
    if (packet.packed.sequence < last_.packed.sequence) return ExpectStale(update.status());
    ASSERT_TRUE(IsOk(update.status()));
    EXPECT_TRUE(*update->snapshot == *WithoutRepeats(packet.packed.snapshot));
    const SeenWorld seen = Seen(*update->snapshot);
    EXPECT_EQ(seen.size(), update->snapshot->ghost_count());
    ExpectValues(packet, *update->snapshot, seen);
    ExpectFates(packet, *update, seen);
    Rebuild(*update->snapshot);
    EXPECT_TRUE(rebuilt_ == seen);
    client_.update = *update;
    last_ = packet;
    acks_.push_back(packet.packed.sequence);
  }

  static void ExpectStale(const Status& status) {
    EXPECT_TRUE(IsError(status, ErrorCode::kOutOfRange, "is not the newest"));
  }

  void ExpectValues(const Packet& packet, const GhostSnapshot& snapshot, const SeenWorld& seen) const {
    if (!options_.max_snapshot_bytes) {
      EXPECT_EQ(seen.size(), packet.expected.size());
    }
    for (const auto& [id, ghost] : seen) {
      ASSERT_TRUE(packet.expected.contains(id)) << id.id() << " " << ToText(ghost);
      const GhostRef row = *snapshot.Find(id);
      if (row.section->IsHeld(row.row)) {
        EXPECT_TRUE(options_.max_snapshot_bytes);
      } else if (ghost != packet.expected.at(id)) {
        FAIL() << "ghost " << id.id() << " is\n"
               << ToText(ghost) << "\ninstead of\n"
               << ToText(packet.expected.at(id));
      }
    }
  }

  void ExpectFates(const Packet& packet, const GhostUpdate& update, const SeenWorld& seen) const {
    for (const auto& [id, ghost] : rebuilt_) {
      if (!seen.contains(id)) {
        EXPECT_EQ(update.LeftView(id), packet.alive.contains(id)) << id.id();
      }
    }
    for (const GhostSpawn& spawn : update.spawned) EXPECT_EQ(spawn.tick, packet.alive.at(spawn.ghost));
    // A snapshot that stands alone dates only the spawns of its own tick.
    if (!options_.ordered || client_.update.snapshot == nullptr || packet.restores != last_.restores) return;
    for (const auto& [id, ghost] : seen) {
      const bool is_young = packet.alive.at(id) >= client_.update.snapshot->tick;
      // An older one can have been waiting for the budget.
      if (!rebuilt_.contains(id) && (is_young || !options_.max_snapshot_bytes)) {
        EXPECT_EQ(update.SpawnTick(id).has_value(), is_young) << id.id();
      }
    }
  }

  void Rebuild(const GhostSnapshot& snapshot) {
    ForEachChangedGhost(client_.update.snapshot.get(), snapshot,
                        [&](const GhostRef* before, const GhostRef* after) {
                          const Entity id = (after != nullptr ? after : before)->id();
                          EXPECT_EQ(rebuilt_.erase(id), before != nullptr ? 1u : 0u);
                          if (after != nullptr) rebuilt_[id] = Seen(*after);
                        });
  }

  GhostStreamOptions options_;
  Client client_;
  Oracle oracle_;
  View view_;
  std::deque<Packet> in_flight_;
  std::vector<uint64_t> acks_;
  Packet last_;
  // From ForEachChangedGhost alone.
  SeenWorld rebuilt_;
};

std::shared_ptr<const Content> RandomContent(RelevancyRule rule, Random& random) {
  WorldSettings settings{.dimensions = static_cast<int32_t>(2 + Roll(random, 2))};
  if (Roll(random, 3) == 0) settings.replication.max_view_radius = 25;
  settings.replication.free_view = Roll(random, 4) != 0;
  GameBuilder game = TeamGame();
  if (rule != nullptr) {
    EXPECT_TRUE(IsOk(game.Extension<GhostRules>().SetRelevancyRule(rule)));
  }
  return GhostContent(settings, game);
}

class RandomSession {
 public:
  explicit RandomSession(uint64_t seed)
      : random_(seed),
        rule_(seed % 3 == 0 ? Fog : nullptr),
        server_(RandomContent(rule_, random_), {.chunk_shift = static_cast<uint32_t>(seed % 4 * 2)}) {
    for (int i = seed % 8 == 7 ? 200 : 12; i > 0; --i) SpawnAtRandom(server_.world, random_);
    // A table that players can share, though each predicts a part of it.
    for (PlayerId i = 0; seed % 2 == 0 && i < 20; ++i)
      server_.edit().Spawn<Domain::kMarker>(Ghost{.mode = GhostMode::kOwnerPredicted}, Position(),
                                            GhostOwner{i / 2}, Plan{i, i, i});
    server_.world.Save(checkpoint_);
  }

  void Run() {
    for (int round = 0; round < 60 && !::testing::Test::HasFailure(); ++round) {
      SCOPED_TRACE(Concat("round ", round));
      if (round % 4 == 0 && watchers_.size() < 5) AddWatcher();
      ChangeWorld();
      const WorldState& state = Publish();
      for (Watcher& watcher : watchers_) {
        if (Roll(random_, 10) == 0) watcher.ChangeView(state, random_);
        if (Roll(random_, 8) != 0) watcher.Send(state, restores_);
        watcher.DeliverSome(random_);
      }
    }
    const WorldState& state = Publish();
    for (Watcher& watcher : watchers_) {
      if (!::testing::Test::HasFailure()) watcher.Settle(state, restores_);
    }
  }

 private:
  void AddWatcher() {
    GhostStreamOptions options{.ordered = Roll(random_, 2) == 0};
    if (Roll(random_, 4) != 0) options.player = Roll(random_, kPlayerCount);
    if (Roll(random_, 3) == 0) options.max_snapshot_bytes = 20 + random_.Below(200);
    watchers_.emplace_back(server_, options, rule_);
  }

  void ChangeWorld() {
    World& world = server_.world;
    if (Roll(random_, 6) == 0) world.Save(checkpoint_);
    if (Roll(random_, 16) == 0) {
      world.Restore(checkpoint_);
      ++restores_;
      for (Watcher& watcher : watchers_) watcher.Reset();
    }
    for (int64_t edits = Roll(random_, 2) * Roll(random_, 12); edits > 0; --edits)
      EditAtRandom(world, random_);
    for (int64_t ticks = Roll(random_, 5) == 0 ? Roll(random_, 4) : 1; ticks > 0; --ticks) {
      if (Roll(random_, 8) != 0) Drift(world, random_);
      RunTicks(world, 1);
    }
  }

  // The live state, or one of two reused copies.
  const WorldState& Publish() {
    const uint64_t choice = random_.Below(2 * copies_.size());
    if (choice < copies_.size()) server_.world.Save(copies_[choice]);
    server_.replicator->SetState(choice < copies_.size() ? copies_[choice] : server_.world.state());
    return server_.replicator->state();
  }

  Random random_;
  RelevancyRule rule_;
  Server server_;
  WorldState checkpoint_;
  std::array<WorldState, 2> copies_;
  uint64_t restores_ = 0;
  std::deque<Watcher> watchers_;
};

// Pass --gtest_repeat for more seeds.
TEST(ReplicationPropertyTest, EveryClientEqualsTheServersViewThroughEditsLossAndViewChanges) {
  static uint64_t seed = 0;
  for (const uint64_t end = seed + 24; seed < end && !HasFailure(); ++seed) {
    SCOPED_TRACE(Concat("seed ", seed));
    RandomSession(seed).Run();
  }
}

}  // namespace
}  // namespace tactus::test
