#include "tests/bench/load/player.h"

#include <algorithm>
#include <chrono>
#include <utility>
#include <variant>

#include "absl/strings/str_format.h"
#include "sim/netplay/random_play/random_value.h"

namespace tactus::bench {
namespace {

constexpr int64_t kInputLead = 3;

}  // namespace

Player::Player(const Content& content, ClientMode mode, std::unique_ptr<Link> link, const std::string& world,
               PlayerId id)
    : content_(content),
      mode_(mode),
      link_(std::move(link)),
      tick_length_(Clock::duration(std::chrono::seconds(1)) / content.settings().tick_rate) {
  const Game& game = content.game();
  Send({.body = netplay::Hello{
            .world = world,
            .player = id,
            .mode = mode,
            .game = netplay::GameIdentity{std::string(game.name()), game.version(), kRulesVersion},
            .resume_token = absl::StrFormat("%016d", id)}});
}

void Player::Receive(int socket, Traffic& traffic) {
  const size_t bytes = link_->Receive(socket, [&](const netplay::ServerMessage& message) {
    if (Take(message)) ++traffic.updates;
  });
  traffic.bytes += static_cast<int64_t>(bytes);
}

bool Player::Take(const netplay::ServerMessage& message) {
  if (const auto* welcome = std::get_if<netplay::Welcome>(&message)) {
    acknowledge_every_ = welcome->limits.acknowledge_every;
    SetClock(welcome->tick, 0);
  } else if (const auto* pong = std::get_if<netplay::Pong>(&message)) {
    SetClock(pong->tick, pong->tick_fraction);
  } else if (const auto* snapshot = std::get_if<netplay::SnapshotPart>(&message)) {
    if (snapshot->more) return false;
    received_ = std::max(received_, snapshot->sequence);
    return true;
  }
  return std::holds_alternative<netplay::Frames>(message);
}

void Player::SetClock(int64_t tick, uint32_t fraction) {
  origin_ = Clock::now() - tick_length_ * tick - tick_length_ * fraction / netplay::Pong::kWholeTick;
}

Clock::time_point Player::SendWhatIsDue(Clock::time_point now, Random& random) {
  const bool is_ghost = mode_ == ClientMode::kGhost;
  if (const int64_t tick = (now - origin_) / tick_length_ + kInputLead; tick > input_tick_) {
    // A rollback client says in each tick that its input stands.
    netplay::Input input{.tick = tick, .unchanged = !inputs_.Take(now, random)};
    if (!input.unchanged) input.lanes = RandomValue(*content_.game().input_type(), content_, random);
    if (!input.unchanged || !is_ghost) {
      input_tick_ = tick;
      Send({.body = std::move(input)});
    }
  }
  if (pings_.Take(now, random)) Send({.body = netplay::Ping{now.time_since_epoch().count()}});
  if (std::cmp_greater_equal(received_ - acknowledged_, std::max(acknowledge_every_, 1))) Send({});
  const Clock::time_point next_tick = origin_ + tick_length_ * (input_tick_ - kInputLead + 1);
  return std::min({is_ghost ? inputs_.next() : next_tick, pings_.next(), link_->Flush(now)});
}

void Player::Send(netplay::ClientMessage message) {
  if (received_ > acknowledged_) message.acknowledge = received_;
  acknowledged_ = received_;
  link_->Send(std::move(message));
}

}  // namespace tactus::bench
