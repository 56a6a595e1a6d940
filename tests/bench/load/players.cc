#include "tests/bench/load/players.h"

#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "absl/log/check.h"
#include "absl/strings/str_format.h"
#include "sim/netplay/random_play/random_value.h"
#include "tactus/v1/play_service.pb.h"

namespace tactus::bench {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr milliseconds kPingInterval(500);
constexpr int64_t kShortestHoldMs = 100;
constexpr int64_t kLongestHoldMs = 500;
constexpr int64_t kInputLead = 3;
// It polls, since on loopback the server would pay for waking it.
constexpr milliseconds kPollPeriod(1);

}  // namespace

class Players::Player {
 public:
  Player(Players& all, const std::string& world, PlayerId id) : all_(all), wire_(all.protocol_, all.port_) {
    const Game& game = all.content_.game();
    v1::PlayRequest request;
    v1::Hello& hello = *request.mutable_hello();
    hello.set_world("worlds/" + world);
    hello.set_player(id);
    hello.set_encoding(v1::Hello::ENCODING_PACKED);
    hello.set_mode(is_ghost() ? v1::CLIENT_MODE_GHOST : v1::CLIENT_MODE_ROLLBACK);
    hello.set_resume_token(absl::StrFormat("%016d", id));
    hello.mutable_game()->set_name(game.name());
    hello.mutable_game()->set_version(game.version());
    hello.mutable_game()->set_rules_version(kRulesVersion);
    Send(request);
  }

  int socket() const { return wire_.socket(); }
  bool is_waiting() const { return is_waiting_; }

  void Receive() {
    wire_.Receive([this](std::string_view bytes) {
      v1::PlayResponse response;
      CHECK(response.ParseFromString(bytes));
      if (response.has_welcome()) acknowledge_every_ = response.welcome().limits().acknowledge_every();
      if (response.has_welcome()) SetClock(response.welcome().tick());
      if (response.has_pong()) SetClock(response.pong().tick());
      if (response.has_snapshot() && response.snapshot().more()) return;
      received_ = std::max(received_, response.snapshot().sequence());
      if (!response.has_snapshot() && !response.has_frames()) return;
      is_waiting_ = false;
      ++all_.updates_;
    });
  }

  void SendWhatIsDue(Clock::time_point now) {
    if (is_waiting_) return;
    const int64_t tick = known_tick_ +
                         (now - known_at_) * all_.content_.settings().tick_rate / std::chrono::seconds(1) +
                         kInputLead;
    const bool has_new_input = now >= next_input_;
    // A rollback client says in each tick that its input stands.
    if (tick > input_tick_ && (has_new_input || !is_ghost())) {
      v1::PlayRequest request;
      v1::Input& input = *request.mutable_input();
      input.set_tick(input_tick_ = tick);
      has_new_input ? ChangeInput(input, now) : input.set_unchanged(true);
      Send(request);
    } else if (now >= next_ping_ || std::cmp_greater_equal(received_ - acknowledged_, acknowledge_every_)) {
      next_ping_ = now + kPingInterval;
      v1::PlayRequest request;
      request.mutable_ping();
      Send(request);
    }
  }

 private:
  bool is_ghost() const { return all_.mode_ == ClientMode::kGhost; }

  void SetClock(int64_t tick) {
    known_tick_ = tick;
    known_at_ = Clock::now();
  }
  void ChangeInput(v1::Input& input, Clock::time_point now) {
    for (const Lane lane : RandomValue(*all_.content_.game().input_type(), all_.content_, all_.random_))
      input.add_lanes(lane);
    next_input_ = now + milliseconds(all_.random_.IntBetween(kShortestHoldMs, kLongestHoldMs));
  }
  void Send(v1::PlayRequest& request) {
    request.set_acknowledge(acknowledged_ = received_);
    wire_.Send(request.SerializeAsString());
  }

  Players& all_;
  Wire wire_;
  bool is_waiting_ = true;
  int32_t acknowledge_every_ = 1;
  uint64_t received_ = 0;
  uint64_t acknowledged_ = 0;
  int64_t known_tick_ = 0;
  Clock::time_point known_at_;
  int64_t input_tick_ = 0;
  Clock::time_point next_input_;
  Clock::time_point next_ping_;
};

Players::Players(const Content& content, ClientMode mode, Protocol protocol, int port)
    : content_(content), mode_(mode), protocol_(protocol), port_(port), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kPollPeriod)) Poll();
  });
}

Players::~Players() {
  thread_ = {};
  close(epoll_);
}

void Players::Join(const std::string& world, PlayerId id) {
  auto player = std::make_unique<Player>(*this, world, id);
  const std::lock_guard lock(mutex_);
  epoll_event event{.events = EPOLLIN, .data = {.ptr = player.get()}};
  PCHECK(epoll_ctl(epoll_, EPOLL_CTL_ADD, player->socket(), &event) == 0);
  players_.push_back(std::move(player));
}

void Players::KeepFirst(size_t count) {
  const std::lock_guard lock(mutex_);
  players_.resize(std::min(count, players_.size()));
}

size_t Players::waiting() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(players_, [](const auto& player) { return player->is_waiting(); });
}

void Players::Poll() {
  const std::lock_guard lock(mutex_);
  std::vector<epoll_event> events(players_.size() + 1);
  const int count = epoll_wait(epoll_, events.data(), static_cast<int>(events.size()), 0);
  for (int i = 0; i < count; ++i) static_cast<Player*>(events[i].data.ptr)->Receive();
  const Clock::time_point now = Clock::now();
  for (const std::unique_ptr<Player>& player : players_) player->SendWhatIsDue(now);
}

}  // namespace tactus::bench
