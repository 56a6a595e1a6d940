#include "sim/netplay/host/ghost_feed.h"

#include <algorithm>
#include <utility>

namespace tactus::netplay {

void GhostFeed::Restart(World& world, const WorldStatus& status) {
  content_ = world.state().shared_content();
  screen_->ForgetDespawned();
  world.SetDespawnObserver(screen_);
  events_.Forget();  // They can name prototypes that the new state lacks.
  for (const Client& client : clients_)
    client.peer->Access([&](Session& session) { session.SetWorld(status); });
}

void GhostFeed::Add(PeerPtr peer) {
  const Hello& hello = peer->hello();
  peer->Access([&](Session& session) {
    if (session.watching()) session.SetLender(options_.lender);  // The PlayHost has done so for the others.
  });
  screen_->SetClient(++last_id_, AllowedViewer(content_->settings(), hello.player, hello.view));
  clients_.push_back({std::move(peer), last_id_, events_.end()});
  if (encoder_ == nullptr) encoder_ = std::make_shared<SnapshotEncoder>(plain_, options_);
}

void GhostFeed::Remove(const Peer& peer) {
  const auto client = std::ranges::find(clients_, &peer, [](const Client& any) { return any.peer.get(); });
  if (client == clients_.end()) return;
  screen_->RemoveClient(client->id);
  clients_.erase(client);
  FreeIfUnwatched();
}

void GhostFeed::EndAll(const Ending& ending) {
  for (const Client& client : std::exchange(clients_, {})) {
    screen_->RemoveClient(client.id);
    client.peer->End(ending);
  }
  FreeIfUnwatched();
}

void GhostFeed::FreeIfUnwatched() {
  if (!clients_.empty()) return;
  events_.Forget();
  encoder_ = nullptr;
}

void GhostFeed::Record(const World& world) {
  SettleTurn();
  if (!clients_.empty()) {
    const auto recorded = [](const Client& client) { return client.events.recorded; };
    events_.ForgetBefore(std::ranges::min_element(clients_, std::less(), recorded)->events);
  }
  events_.Record(world, *screen_);
}

bool GhostFeed::SettleTurn() {
  if (encoder_ == nullptr || encoder_->is_loaded()) return false;
  auto client = clients_.begin();
  for (const SnapshotEncoder::Order& order : encoder_->orders_) {
    while (client != clients_.end() && client->id < order.id) ++client;
    if (!order.viewer || client == clients_.end() || client->id != order.id) continue;
    client->events = turn_end_;
    screen_->SetClient(order.id, *order.viewer);
  }
  encoder_->orders_.clear();
  return true;
}

GhostFeed::Turn GhostFeed::Serve(const World& world, const WorldStatus& status, Source source, HostTime now) {
  const bool is_free = SettleTurn();
  Turn turn;
  for (const Client& client : clients_) {
    HostTime due = kNoTime;
    int64_t input_tick = 0;
    client.peer->Access([&](Session& session) {
      session.SetWorld(status);
      due = session.SnapshotDue();
      input_tick = session.intake().inputs().applied_tick();
    });
    if (due > now) {
      turn.next = std::min(turn.next, due);
    } else if (is_free) {
      encoder_->orders_.push_back(
          {client.peer, client.id, input_tick,
           events_.Collect(client.events, events_.end(), client.id, client.peer->hello().player)});
    }
  }
  if (!is_free || encoder_->orders_.empty()) return turn;

  turn_end_ = events_.end();
  if (const Status room = encoder_->Load(world, status.version, source == Source::kCopy); !room.ok()) {
    for (const SnapshotEncoder::Order& order : encoder_->orders_)
      order.peer->Access([&](Session& session) { session.Postpone(room, now); });
    turn.next = std::min(turn.next, now + Session::kMemoryRetry);
    return turn;
  }
  turn.encoder = encoder_;
  return turn;
}

}  // namespace tactus::netplay
