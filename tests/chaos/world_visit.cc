#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clients/cpp/start_client.h"
#include "services/base/status.h"
#include "sim/ghosts/tests/oracle.h"
#include "tests/chaos/player.h"
#include "tests/chaos/tally.h"
#include "tests/chaos/witness.h"

namespace tactus::chaos {
namespace {

View DrawView() {
  if (OneIn(2)) return {};
  const Vec3 center = ToVec3(Dice().Direction2() * 5);
  return {.center = center, .radius = Fixed(Between(3, 12))};
}

// Empty if the snapshot is the view. One that is `partial` can lack ghosts, and hold some at older values.
std::string Difference(const GhostSnapshot& snapshot, const test::SeenWorld& view, bool partial) {
  for (const auto& section : snapshot.sections) {
    for (GhostRef ghost{section.get()}; ghost.row < section->size(); ++ghost.row) {
      const auto expected = view.find(ghost.id());
      const test::SeenGhost seen = test::Seen(ghost);
      if (expected != view.end() && (seen == expected->second || (partial && section->IsHeld(ghost.row))))
        continue;
      return absl::StrCat("it has ", test::ToText(seen), ", and the view has ",
                          expected == view.end() ? "nothing" : test::ToText(expected->second));
    }
  }
  if (partial || snapshot.ghost_count() == view.size()) return "";
  return absl::StrCat("it has ", snapshot.ghost_count(), " ghosts of ", view.size());
}

class WorldVisit final : public Visit {
 public:
  WorldVisit(const Plan& plan, Identity& identity, std::unique_ptr<internal::Dialer> dialer,
             std::string token)
      : plan_(plan), identity_(identity) {
    using enum ClientMode;
    options_ = {.world = identity.world,
                .player = identity.player,
                .mode = Pick({kGhost, kGhost, kLockstep, kRollback}),
                .view = views_.emplace_back(DrawView()),
                .max_snapshot_bytes = Pick({0, 0, 100}),
                .simulation = {.max_rollback = Pick({2, 8}), .input_delay = Pick({0, 2})},
                .resume_token = std::move(token)};
    if (options_.mode != kGhost || !OneIn(3)) options_.game = GameOf(plan.game);
    Trace(absl::StrCat("it joins in mode ", options_.mode, options_.game ? "" : ", thin"));
    client_ = internal::StartClient(std::move(dialer), options_, {}, /*wait=*/false).value();
  }
  ~WorldVisit() override {
    const ClientStats stats = client_->stats();
    Count("reconnects", static_cast<int64_t>(stats.reconnects));
    Count("rollbacks", static_cast<int64_t>(stats.rollbacks));
  }

  absl::Status Update(bool acts) override {
    if (acts && has_joined()) Act();
    RETURN_IF_ERROR(client_->Update());
    if (!client_->desyncs().empty()) Fail(client_->desyncs().front().ToString());
    for (const CommandOutcome& outcome : client_->outcomes()) CheckOutcome(outcome);
    if (has_joined()) is_ghost() ? CheckSnapshot() : CheckConfirmed();
    return absl::OkStatus();
  }

  bool has_joined() const override {
    return is_ghost() ? client_->stats().snapshots > 0 : client_->world().has_value();
  }
  bool is_settled() const override { return has_joined() && client_->connected() && open_.empty(); }

  bool Shows(const Goal& goal) override {
    if (!is_settled()) return false;
    if (!is_ghost()) {
      const WorldState& shown = client_->world()->state();
      return shown.frame() == goal.frame && shown.Hash() == goal.hash;
    }
    return client_->snapshot().frame == goal.frame &&
           std::ranges::any_of(KeptStates(goal.frame), [&](const WorldState& state) {
             return state.Hash() == goal.hash && Compare(state, views_.back(), /*partial=*/false).empty();
           });
  }

 private:
  struct OpenCommand {
    uint64_t sequence = 0;
    int64_t history = 0;
    bool is_bad = false;
  };

  bool is_ghost() const { return options_.mode == ClientMode::kGhost; }

  void Act() {
    if (is_ghost() && OneIn(100)) client_->SetView(views_.emplace_back(DrawView()));
    if (!identity_.player) return;
    if (OneIn(6)) {
      if (const absl::Status sent = client_->SendInputValue(DrawInput(plan_.game)); !sent.ok())
        Fail(sent.ToString());
    }
    if (!OneIn(10)) return;
    const int64_t history = identity_.history();
    const bool is_bad = OneIn(4);
    const absl::StatusOr<uint64_t> sequence =
        client_->SendCommand(Serial{is_bad ? 0 : identity_.sent + 1, history, identity_.applied[history]});
    if (absl::IsResourceExhausted(sequence.status())) return;
    ++identity_.sent;
    open_.push_back({sequence.value(), history, is_bad});
  }

  void CheckOutcome(const CommandOutcome& outcome) {
    if (open_.empty() || open_.front().sequence != outcome.sequence)
      Fail(absl::StrCat("the outcome of command ", outcome.sequence, " came twice, or out of order"));
    const int64_t history = open_.front().history;
    const bool was_bad = open_.front().is_bad;
    open_.pop_front();
    if (outcome.status.code() == ErrorCode::kDataLoss) {
      // The server gives this reason only in a restored world, where the restore can precede the visit.
      const bool blames_restore = absl::StrContains(outcome.status.message(), "a restart and a restore");
      if (!blames_restore && first_history_ != 0 && first_history_ == identity_.history())
        Fail("an outcome was lost with no restore: " + outcome.status.message());
      return Count("outcomes lost to restores");
    }
    if (was_bad != (outcome.status.message() == kBad))
      Fail(absl::StrCat("command ", outcome.sequence, " has another's outcome: ", outcome.status.message()));
    if (was_bad) return Count("commands refused");
    // Only an admin may take applied commands back.
    if (outcome.status.message() == kLost && history != identity_.history()) return;
    if (!outcome.status.ok()) Fail("a command was refused: " + outcome.status.message());
    if (history != 0) ++identity_.applied[history];
    Count("commands applied");
  }

  void CheckConfirmed() {
    const WorldState& confirmed = client_->confirmed_world()->state();
    if (client_->world()->tick() - confirmed.tick() > options_.simulation.max_rollback)
      Fail("a client has run further ahead than max_rollback");
    if (std::exchange(checked_, confirmed.frame()) == confirmed.frame()) return;
    if (!WasReached(confirmed.frame(), confirmed.tick(), confirmed.Hash()))
      Fail(absl::StrCat("no server had the state that this client has confirmed for frame ",
                        confirmed.frame()));
    Count("confirmed states checked");
  }

  std::string Compare(const WorldState& state, const View& view, bool partial) const {
    return Difference(client_->snapshot(), test::Oracle(identity_.player, nullptr).Expect(state, view),
                      partial);
  }

  // It cannot be known which epoch the snapshot is of, nor which of the views had reached the server.
  void CheckSnapshot() {
    const GhostSnapshot& snapshot = client_->snapshot();
    const uint64_t count = client_->stats().snapshots;
    if (std::exchange(checked_, count) == count || !IsKept(snapshot.frame, snapshot.paused)) return;
    std::string difference = "no server has had that frame";
    for (auto view = views_.rbegin(); view != views_.rend(); ++view) {
      for (const WorldState& state : KeptStates(snapshot.frame)) {
        if (state.tick() != snapshot.tick) continue;
        difference = Compare(state, *view, options_.max_snapshot_bytes != 0);
        if (difference.empty()) return Count("snapshots checked");
      }
    }
    Fail(absl::StrCat("the snapshot of frame ", snapshot.frame, " is wrong: ", difference));
  }

  const Plan& plan_;
  Identity& identity_;
  // Admin::history when the visit began.
  const int64_t first_history_ = identity_.history();
  // Oldest first.
  std::vector<View> views_;
  ClientOptions options_;
  std::unique_ptr<Client> client_;
  // Commands with no outcome yet.
  std::deque<OpenCommand> open_;
  // The last frame, or count of snapshots.
  uint64_t checked_ = 0;
};

}  // namespace

std::unique_ptr<Visit> VisitWorld(const Plan& plan, Identity& identity,
                                  std::unique_ptr<internal::Dialer> dialer, std::string resume_token) {
  return std::make_unique<WorldVisit>(plan, identity, std::move(dialer), std::move(resume_token));
}

}  // namespace tactus::chaos
