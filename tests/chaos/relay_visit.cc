// A relay game whose state is a hash of all the inputs so far.
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "clients/cpp/relay_client.h"
#include "services/base/status.h"
#include "sim/base/text.h"
#include "tests/chaos/player.h"
#include "tests/chaos/tally.h"

namespace tactus::chaos {
namespace {

constexpr int64_t kTicksPerChecksum = 5;

// What the first client to get there had, by world, epoch and tick.
std::map<std::tuple<std::string, int64_t, int64_t>, std::string> agreed;

class RelayVisit final : public Visit {
 public:
  RelayVisit(Identity& identity, std::unique_ptr<internal::Dialer> dialer, std::string token)
      : identity_(identity),
        client_(std::move(dialer),
                {.world = identity.world,
                 .player = identity.player,
                 .resume_token = std::move(token),
                 .paced = OneIn(2)},
                {}) {}

  absl::Status Update(bool acts) override {
    if (acts && has_joined() && identity_.player && OneIn(4))
      RETURN_IF_ERROR(client_.SendInput(absl::StrCat(Between(0, 999))));
    ASSIGN_OR_RETURN(const netplay::RelayNews news, client_.Update());
    if (!news.desyncs.empty()) Fail(absl::StrCat("a relay desync at tick ", news.desyncs.front().tick));
    if (news.state) {
      epoch_ = news.state->epoch;
      tick_ = news.state->tick;
      state_ = news.state->data;
      CheckState();
    }
    for (const netplay::RelayTick& tick : news.ticks) Run(tick);
    return news.wants_state ? client_.UploadState(tick_, state_) : absl::OkStatus();
  }

  bool has_joined() const override { return epoch_ != 0; }
  bool is_settled() const override { return has_joined() && client_.connected(); }
  bool Shows(const Goal& goal) override { return is_settled() && epoch_ == goal.epoch && tick_ == goal.tick; }

 private:
  void Run(const netplay::RelayTick& tick) {
    if (tick.tick != ++tick_) Fail(absl::StrCat("relay tick ", tick.tick, " came in place of ", tick_));
    const uint64_t hash = NameHash(state_ + tick.Encode());
    state_ = absl::StrCat(hash);
    CheckState();
    if (identity_.player && tick_ % kTicksPerChecksum == 0) client_.SendChecksum(tick_, hash).IgnoreError();
  }

  void CheckState() const {
    if (agreed.try_emplace({identity_.world, epoch_, tick_}, state_).first->second != state_)
      Fail(absl::StrCat("two relay clients differ at tick ", tick_, " of epoch ", epoch_));
    Count("relay states checked");
  }

  const Identity& identity_;
  RelayClient client_;
  int64_t epoch_ = 0;
  int64_t tick_ = 0;
  std::string state_;
};

}  // namespace

std::unique_ptr<Visit> VisitRelay(Identity& identity, std::unique_ptr<internal::Dialer> dialer,
                                  std::string resume_token) {
  return std::make_unique<RelayVisit>(identity, std::move(dialer), std::move(resume_token));
}

}  // namespace tactus::chaos
