#include "tests/chaos/run.h"

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "sim/ecs/world_view.h"
#include "tests/chaos/admin.h"
#include "tests/chaos/faults.h"
#include "tests/chaos/tally.h"
#include "tests/chaos/witness.h"

namespace tactus::chaos {
namespace {

// Longer than all the timeouts that can follow one another.
constexpr Duration kPatience = 60s;

Goal GoalOf(const v1::World& world) {
  return {world.epoch(), static_cast<uint64_t>(world.frame()), world.tick(),
          std::stoull(world.hash(), nullptr, 16)};
}

void CheckLedger(const Ledger& ledger, const std::vector<Player*>& players) {
  for (const Player* player : players) {
    const Identity& identity = player->identity();
    const auto told = identity.applied.find(identity.history());
    if (!identity.player || told == identity.applied.end()) continue;
    if (told->second > ledger.AppliedIn(told->first, *identity.player))
      Fail(absl::StrCat("a command of player ", *identity.player, " was applied, and is lost"));
  }
}

class Simulation {
 public:
  void Run() {
    Trace(plan_.ToString());
    SetPreemption(plan_.preemption);
    StartWitness(plan_.longest_step);
    for (int64_t i = 0; i < plan_.worlds; ++i) AddWorld(absl::StrCat("w", i));
    Storm();
    Trace("CALM");
    for (Admin& admin : admins_) Converge(admin);
    for (Player& player : players_) player.Quit();
    Await("the clients to leave", kPatience,
          [&] { return std::ranges::all_of(players_, &Player::has_quit); });
    for (Admin& admin : admins_) {
      Await("every seat and stream to be let go", kPatience, [&] {
        const v1::World world = admin.Get();
        return world.viewer_count() == 0 && world.players().empty();
      });
    }
    CheckLastRecovery();
    cluster_.Stop();
  }

 private:
  void AddWorld(const std::string& id) {
    const auto history = [&admin = admins_.emplace_back(plan_, cluster_, network_, id)] {
      return admin.history();
    };
    for (PlayerId seat = 0; seat < plan_.clients_per_world; ++seat)
      players_.emplace_back(plan_, network_,
                            Identity{id, OneIn(5) ? std::nullopt : std::optional(seat), history});
  }

  void Storm() {
    std::vector<ThreadId> threads;
    threads.reserve(2 * admins_.size());
    for (Admin& admin : admins_) {
      threads.push_back(
          Spawn(NewProcess("admin " + admin.world()), [&, longest_gap = Pick({100ms, 600ms, 3000ms})] {
            for (admin.Create(); stormy_; Sleep(UpTo(longest_gap))) admin.Act();
            admin.Audit();
            admin.SetPaused(false);
          }));
    }
    for (Admin& admin : admins_) {
      threads.push_back(Spawn(NewProcess("probe " + admin.world()), [&] {
        for (; stormy_; Sleep(UpTo(600ms))) admin.Probe();
      }));
    }
    RunStorm({disk_, cluster_, network_, players_}, plan_.storm);
    stormy_ = false;
    for (const ThreadId thread : threads) Join(thread);
  }

  std::vector<Player*> PlayersOf(const Admin& admin) {
    std::vector<Player*> players;
    for (Player& player : players_) {
      if (player.identity().world == admin.world()) players.push_back(&player);
    }
    return players;
  }

  void Converge(Admin& admin) {
    const std::vector<Player*> players = PlayersOf(admin);
    // In a world that has stood still, a client whose stream is dead is in step too. One more tick shows it
    // up.
    const Goal settled = PlayAndAwaitAgreement(admin, admin.Get().tick());
    // Now that all are in step, they must stay so through more play.
    for (Player* player : players) player->ExpectToStay();
    const Goal goal = PlayAndAwaitAgreement(admin, settled.tick + 5);
    admin.Audit();
    for (const WorldState& state : KeptStates(goal.frame)) {
      if (state.Hash() == goal.hash) CheckLedger(WorldView(state).Singleton<Ledger>(), players);
    }
  }

  // Runs the world past a tick, if it has a player to run for, and pauses it.
  Goal PlayAndAwaitAgreement(Admin& admin, int64_t tick) {
    const std::vector<Player*> players = PlayersOf(admin);
    for (Player* player : players) player->SetActive(true);
    admin.SetPaused(false);
    if (std::ranges::any_of(players,
                            [](const Player* player) { return player->identity().player.has_value(); }))
      Await("the world to run", kPatience, [&] { return admin.Get().tick() > tick; });
    admin.SetPaused(true);
    for (Player* player : players) player->SetActive(false);
    Goal goal;
    Await("every client to show " + admin.world() + " as it is", kPatience, [&] {
      goal = GoalOf(admin.Get());
      const auto behind =
          std::ranges::find_if_not(players, [&](Player* player) { return player->Shows(goal); });
      if (behind != players.end()) Trace((*behind)->process().name + " is not in step");
      return behind == players.end();
    });
    return goal;
  }

  void CheckLastRecovery() {
    std::vector<std::string> hashes;
    hashes.reserve(admins_.size());
    for (Admin& admin : admins_) hashes.push_back(admin.Audit().hash());
    Trace("LAST POWER CUT");
    cluster_.LosePower();
    for (size_t i = 0; i < admins_.size(); ++i) {
      if (admins_[i].Audit().hash() != hashes[i]) Fail("a world has come back in another state");
    }
  }

  const Plan plan_ = Plan::Draw();
  DiskTrouble& disk_ = MountDisk() = {.longest_sync = plan_.longest_sync};
  Cluster cluster_{plan_};
  Network network_{plan_, cluster_};
  std::deque<Admin> admins_;
  std::deque<Player> players_;
  bool stormy_ = true;
};

}  // namespace

void Run(uint64_t seed) {
  Dice() = Random(seed);
  // Threads that still refer to it are left behind.
  RunKernel([] { (new Simulation)->Run(); });
  Count("simulated seconds", Now() / 1s);
  Count("sum of schedule digests", static_cast<uint32_t>(ScheduleDigest() >> 32));
}

}  // namespace tactus::chaos
