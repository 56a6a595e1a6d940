#include "services/host/client_roll.h"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tactus {
namespace {

std::string_view ModeOf(const Connection& client) {
  constexpr std::array<std::string_view, 4> kNames = {"ghost", "lockstep", "rollback", "relay"};
  return client.watching() ? "watcher" : kNames[static_cast<size_t>(client.hello().mode)];
}

}  // namespace

void ClientRoll::Add(std::shared_ptr<Connection> client) {
  context_.metrics.AddClients(ModeOf(*client), 1);
  entries_.push_back({std::move(client), context_.clock.Now()});
}

bool ClientRoll::Remove(const Connection& client) {
  const auto entry = std::ranges::find(entries_, &client, [](const Entry& any) { return any.client.get(); });
  if (entry == entries_.end()) return false;
  context_.metrics.AddClients(ModeOf(client), -1);
  past_bytes_ += client.sent_bytes();
  entries_.erase(entry);
  return true;
}

void ClientRoll::Prefetch() const {
  constexpr size_t kMostClients = 16;
  if (entries_.size() > kMostClients) return;
  for (const Entry& entry : entries_) entry.client->Prefetch();
}

void ClientRoll::Fill(WorldStats& stats) const {
  const Instant now = context_.clock.Now();
  stats.sent_bytes = past_bytes_;
  for (const auto& [client, since] : entries_) {
    stats.clients.push_back({client->stats(), client->watching() ? std::nullopt : client->hello().player,
                             client->hello().mode, client->watching(), now - since});
    stats.sent_bytes += stats.clients.back().sent_bytes;
  }
  std::ranges::stable_sort(
      stats.clients, {}, [](const StreamStats& client) { return std::tuple(!client.player, client.player); });
  stats.clients.resize(std::min(stats.clients.size(), WorldStats::kMaxClients));
}

std::string DescribeClient(const Connection& client) {
  if (client.watching()) return "a watcher";
  const std::optional<PlayerId>& player = client.hello().player;
  return absl::StrCat(player ? absl::StrCat("player ", *player) : "a spectator", " (", ModeOf(client), ")");
}

}  // namespace tactus
