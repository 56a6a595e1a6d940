#include "services/cli/bot.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/escape.h"
#include "services/cli/output.h"
#include "sim/math/random.h"
#include "sim/netplay/random_play/random_value.h"

namespace tactus::cli {
namespace {

using std::chrono::milliseconds;

// An input is held for about as long as a person holds a key.
constexpr int64_t kShortestHoldMs = 100;
constexpr int64_t kLongestHoldMs = 500;
// As on a 60 Hz display.
constexpr int64_t kLongestFrameMs = 16;

class Bot {
 public:
  Bot(tactus::Client& client, PlayerId player, uint64_t seed)
      : client_(client),
        random_(seed, static_cast<uint64_t>(player)),
        record_{.player = player, .stats = client.stats()} {}

  BotRecord Play(FairSemaphore& cores, const std::atomic<bool>& stop) && {
    while (!stop) {
      record_.status = RunFrame(cores);
      if (!record_.status.ok()) break;
      client_.Wait(frame_length_);
    }
    if (const absl::Status left = client_.Close(); !left.ok())
      Warn(absl::StrCat("did not leave cleanly: ", left.message()));
    return std::move(record_);
  }

 private:
  absl::Status RunFrame(FairSemaphore& cores) {
    const std::lock_guard turn(cores);
    const absl::Status status = client_.Update();
    TakeNotes();
    RETURN_IF_ERROR(status);
    const std::optional<WorldView> world = client_.world();
    if (!world) return absl::OkStatus();
    frame_length_ = milliseconds(std::clamp<int64_t>(1000 / world->settings().tick_rate, 1, kLongestFrameMs));
    return ChangeInputIfDue(world->state());
  }

  void TakeNotes() {
    const ClientStats before = std::exchange(record_.stats, client_.stats());
    // A restore can take the world back.
    record_.ticks += std::max<int64_t>(record_.stats.server_tick - before.server_tick, 0);
    for (const Desync& desync : client_.desyncs()) {
      std::string report = desync.ToString();
      Warn(report);
      if (record_.desync_reports.size() < BotRecord::kMaxDesyncReports)
        record_.desync_reports.push_back(std::move(report));
    }
  }

  absl::Status ChangeInputIfDue(const WorldState& state) {
    const RecordType* type = state.content().game().input_type();
    const auto now = std::chrono::steady_clock::now();
    if (type == nullptr || now < next_change_) return absl::OkStatus();
    next_change_ = now + milliseconds(random_.IntBetween(kShortestHoldMs, kLongestHoldMs));
    ++record_.inputs;
    return client_.SendInputValue({.type = type, .lanes = RandomValue(*type, state, random_)});
  }

  void Warn(std::string_view text) const {
    PrintToStandardError(absl::StrCat("player ", record_.player, ": ", Printable(text), "\n"));
  }

  tactus::Client& client_;
  Random random_;
  BotRecord record_;
  milliseconds frame_length_{kLongestFrameMs};
  std::chrono::steady_clock::time_point next_change_;
};

}  // namespace

BotRecord PlayAtRandom(tactus::Client& client, PlayerId player, uint64_t seed, FairSemaphore& cores,
                       const std::atomic<bool>& stop) {
  return Bot(client, player, seed).Play(cores, stop);
}

}  // namespace tactus::cli
