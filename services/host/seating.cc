#include "services/host/seating.h"

#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/base/status.h"
#include "sim/ecs/components.h"
#include "sim/ecs/world_view.h"

namespace tactus {

absl::Status Seating::Add(std::shared_ptr<Connection> player) {
  const PlayerId id = *player->hello().player;
  if (const auto held = players_.find(id); held != players_.end()) {
    if (!held->second.connection->has_ended())
      return absl::AlreadyExistsError(absl::StrCat("player ", id, " is already playing on another stream"));
    Remove(*held->second.connection);
  }
  Join(player);
  players_[id] = {std::move(player)};
  return absl::OkStatus();
}

void Seating::Remove(const Connection& player) {
  if (Find(player) == nullptr) return;
  const PlayerId id = *player.hello().player;
  Leave(id);
  players_.erase(id);
}

void Seating::Restart(const WorldState& state) {
  commands_.clear();
  const WorldView world(state);
  world.Each<InDomain<Domain::kHidden>, IncludePaused>([&](const Seat& seat) {
    const auto held = players_.find(seat.player);
    if (held == players_.end() || !held->second.admitted) Leave(seat.player);
  });
  for (const auto& [id, player] : players_) {
    if (!player.admitted || !world.HasSeat(id)) Join(player.connection);
  }
}

void Seating::EndAll(const absl::Status& reason) {
  commands_.clear();
  for (const auto& [id, player] : std::exchange(players_, {}))
    player.connection->End(netplay::EndReason::kWorldEnded, reason);
}

void Seating::Fill(const WorldState& state, Frame& frame) {
  for (const Waiting& waiting : commands_) frame.commands.push_back(waiting.command);
  frame.inputs.clear();
  if (!frame.advance) return;
  for (const auto& [id, player] : players_) {
    if (auto lanes = player.connection->TakeInput(state.tick() + 1))
      frame.inputs.push_back({id, *std::move(lanes)});
  }
}

std::vector<std::shared_ptr<Connection>> Seating::Settle(const FrameReport& report) {
  std::vector<std::shared_ptr<Connection>> admitted;
  const std::span<const CommandResult> results = std::span(report.commands).last(commands_.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const std::shared_ptr<Connection>& joiner = commands_[i].joiner;
    Player* const player = joiner == nullptr ? nullptr : Find(*joiner);
    if (player == nullptr) continue;
    if (!results[i].status.ok()) {
      players_.erase(*joiner->hello().player);
      joiner->End(netplay::EndReason::kRefused, ToAbsl(results[i].status));
    } else if (!std::exchange(player->admitted, true)) {
      admitted.push_back(joiner);
    }
  }
  commands_.clear();
  return admitted;
}

void Seating::Join(const std::shared_ptr<Connection>& player) {
  commands_.push_back({{JoinCommand{*player->hello().player, player->hello().team}, "server"}, player});
}

void Seating::Leave(PlayerId player) { commands_.push_back({{LeaveCommand{player}, "server"}}); }

Seating::Player* Seating::Find(const Connection& player) {
  const auto held = player.takes_seat() ? players_.find(*player.hello().player) : players_.end();
  return held != players_.end() && held->second.connection.get() == &player ? &held->second : nullptr;
}

}  // namespace tactus
