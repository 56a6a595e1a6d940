#include "services/cli/bot_crowd.h"
#include "clients/cpp/start_client.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "services/cli/escape.h"
#include "services/cli/fair_semaphore.h"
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

// Plays with random inputs, and prints each desync on stderr as it is found.
class Bot {
 public:
  // A thin client needs `content`, from another.
  Bot(tactus::Client& client, std::shared_ptr<const Content> content, PlayerId player, uint64_t seed)
      : client_(client),
        content_(std::move(content)),
        random_(seed, static_cast<uint64_t>(player)),
        record_{.player = player, .stats = client.stats()} {}

  // Plays until `stop` is set or the client is out, and then leaves. It holds `cores` for each frame.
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
    if (world) content_ = world->state().shared_content();
    frame_length_ =
        milliseconds(std::clamp<int64_t>(1000 / content_->settings().tick_rate, 1, kLongestFrameMs));
    return ChangeInputIfDue(world);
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

  absl::Status ChangeInputIfDue(const std::optional<WorldView>& world) {
    const RecordType* type = content_->game().input_type();
    const auto now = std::chrono::steady_clock::now();
    if (type == nullptr || now < next_change_) return absl::OkStatus();
    next_change_ = now + milliseconds(random_.IntBetween(kShortestHoldMs, kLongestHoldMs));
    ++record_.inputs;
    return client_.SendInputValue({.type = type,
                                   .lanes = world ? RandomValue(*type, world->state(), random_)
                                                  : RandomValue(*type, *content_, random_)});
  }

  void Warn(std::string_view text) const {
    PrintToStandardError(absl::StrCat("player ", record_.player, ": ", Printable(text), "\n"));
  }

  tactus::Client& client_;
  std::shared_ptr<const Content> content_;
  Random random_;
  BotRecord record_;
  milliseconds frame_length_{kLongestFrameMs};
  std::chrono::steady_clock::time_point next_change_;
};

using Clock = std::chrono::steady_clock;

class Crowd {
 public:
  Crowd(const CrowdOptions& options, const std::atomic<bool>& interrupted)
      : options_(options), interrupted_(interrupted), next_player_(options.first_player.value_or(0)) {}

  absl::StatusOr<CrowdRecord> Run() && {
    const Clock::time_point start = Clock::now();
    // With a first player too, since this gives the clearest error for a wrong address or world.
    RETURN_IF_ERROR(LearnWhoIsSeated());
    std::vector<std::jthread> threads;
    threads.reserve(options_.count);
    for (int64_t i = 0; i < options_.count && !stop_ && !interrupted_; ++i) {
      if (i == options_.simulated) WaitUntil([&] { return joined_ > 0; });
      if (i < options_.simulated || joined_ > 0)
        threads.emplace_back([this, i] { RunBot(/*is_thin=*/i >= options_.simulated); });
    }

    WaitUntil([&] { return joined_ == options_.count; });
    const Clock::time_point all_in = Clock::now();
    WaitUntil([&] {
      return finished_ == options_.count ||
             (options_.duration && Clock::now() - all_in >= *options_.duration);
    });
    const Clock::time_point end = Clock::now();
    stop_ = true;
    threads.clear();

    RETURN_IF_ERROR(refusal_);
    std::ranges::sort(records_, {}, &BotRecord::player);
    return CrowdRecord{.joining = all_in - start, .playing = end - all_in, .bots = std::move(records_)};
  }

 private:
  // It polls, because a signal handler can only set a flag.
  template <class Condition>
  void WaitUntil(Condition done) const {
    while (!done() && !stop_ && !interrupted_) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

  void RunBot(bool is_thin) {
    PlayerId player = 0;
    const absl::StatusOr<std::unique_ptr<tactus::Client>> client = Join(is_thin, player);
    if (!client.ok()) return Refuse(player, client.status());
    std::call_once(content_is_set_, [&] { content_ = (*client)->world()->state().shared_content(); });
    ++joined_;
    BotRecord record = Bot(**client, content_, player, options_.seed).Play(cores_, stop_);
    const std::lock_guard lock(mutex_);
    records_.push_back(std::move(record));
    ++finished_;
  }

  // Another command may take a free number first. Asking again then skips all that it has taken.
  absl::StatusOr<std::unique_ptr<tactus::Client>> Join(bool is_thin, PlayerId& player) {
    ClientOptions client = options_.client;
    ConnectOptions connect = options_.connect;
    auto game = options_.games.begin();
    for (player = TakeNumber(); true;) {
      client.player = player;
      client.game = is_thin && client.mode == ClientMode::kGhost ? nullptr : *game;
      client.simulation.runs_frames = !is_thin;
      connect.simulated.seed = Random(~options_.seed, static_cast<uint64_t>(player)).NextU64();
      ASSIGN_OR_RETURN(std::unique_ptr<internal::Dialer> dialer, options_.new_dialer());
      auto joined = internal::StartClient(std::move(dialer), client, connect, /*wait=*/true);
      if (netplay::IsOtherGame(FromAbsl(joined.status())) && ++game != options_.games.end()) continue;
      if (!absl::IsAlreadyExists(joined.status()) || options_.first_player || stop_) return joined;
      RETURN_IF_ERROR(LearnWhoIsSeated());
      player = TakeNumber();
    }
  }

  absl::Status LearnWhoIsSeated() {
    ASSIGN_OR_RETURN(std::set<PlayerId> seated, options_.seated_players());
    const std::lock_guard lock(mutex_);
    if (!options_.first_player) taken_.merge(seated);
    return absl::OkStatus();
  }

  PlayerId TakeNumber() {
    const std::lock_guard lock(mutex_);
    while (taken_.contains(next_player_)) ++next_player_;
    return next_player_++;
  }

  void Refuse(PlayerId player, const absl::Status& cause) {
    const std::lock_guard lock(mutex_);
    if (stop_.exchange(true)) return;
    refusal_ = absl::Status(cause.code(), absl::StrCat("player ", player, " cannot join: ", cause.message()));
  }

  const CrowdOptions& options_;
  const std::atomic<bool>& interrupted_;
  // Hundreds of busy threads would leave no time for those that join, for gRPC's, or for a server nearby.
  FairSemaphore cores_{std::max(std::thread::hardware_concurrency(), 1u)};
  std::atomic<bool> stop_ = false;
  std::atomic<int64_t> joined_ = 0;
  std::atomic<int64_t> finished_ = 0;
  // Of the first bot to join, which is not thin.
  std::once_flag content_is_set_;
  std::shared_ptr<const Content> content_;

  // Guards the rest.
  std::mutex mutex_;
  PlayerId next_player_;
  std::set<PlayerId> taken_;
  absl::Status refusal_;
  std::vector<BotRecord> records_;
};

}  // namespace

absl::StatusOr<CrowdRecord> RunCrowd(const CrowdOptions& options, const std::atomic<bool>& interrupted) {
  return Crowd(options, interrupted).Run();
}

}  // namespace tactus::cli
