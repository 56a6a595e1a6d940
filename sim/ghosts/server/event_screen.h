#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "sim/base/function_ref.h"
#include "sim/ecs/world.h"
#include "sim/ghosts/server/ghost_facts.h"
#include "sim/ghosts/server/ghost_viewer.h"

namespace tactus {

// Decides which clients get each event of a world. It judges an entity as it is at the end of the event's
// frame, or as it was when it was despawned, so the answer does not depend on when the event is sent.
//
// Give it to World::SetDespawnObserver, and call Screen after every step. Only the stepping thread may use
// it.
class EventScreen final : public DespawnObserver {
 public:
  // How many despawned ghosts it remembers that were, or may have been, hidden from someone. An older one
  // counts as hidden from nobody.
  static constexpr size_t kMaxRemembered = 16'384;

  enum class Clients : uint8_t {
    kGhost,
    // Lockstep and rollback clients. Nothing is secret from them, so only an event's address counts.
    kWholeWorld,
  };
  // The caller's name for a client. It is never used again for another.
  using ClientId = uint64_t;
  // In rising order. Empty for every client that has the event's `recipient`, if any, as its player.
  using Admitted = std::optional<std::vector<ClientId>>;

  explicit EventScreen(Clients clients) : kind_(clients) {}

  // Adds a client, or changes its view. The viewer's team is ignored, and taken from the world.
  void SetClient(ClientId client, const GhostViewer& viewer) { clients_[client] = viewer; }
  void RemoveClient(ClientId client) { clients_.erase(client); }

  // Calls `take` for each event of the world's last step, in order.
  void Screen(const World& world, FunctionRef<void(const PlayerEvent&, Admitted&&)> take);
  // Call when the world is restored or replaced, since it can give the same ids to other entities.
  void ForgetDespawned();

  void BeforeDespawn(const WorldState& state, Entity entity) override;

 private:
  // Who may see a ghost or its descendant, and from where.
  struct Sight {
    internal::GhostFacts facts;
    Vec3 position;
    // How near a view's centre must be, in a world that does not let clients look where they like.
    std::optional<Fixed> range;
    // The players from whom the game's rule does not hide it, in order, with an empty one for spectators.
    // They are not clients, since a player that resumes is another client. Empty if the game has no rule.
    std::optional<std::vector<std::optional<PlayerId>>> by_rule;

    bool IsPublic() const { return facts.visible_to == Visibility::kEveryone && !range && !by_rule; }
    bool Admits(const GhostViewer& viewer) const;
    bool IsInView(const GhostViewer& viewer) const;
  };

  void RefreshTeams(const WorldState& state);
  // Of a living entity. Empty unless it or an ancestor is a ghost.
  std::optional<Sight> Look(const WorldState& state, Entity entity);
  // Of a living or a despawned one.
  std::optional<Sight> Find(const WorldState& state, Entity entity);
  Admitted Admit(const WorldState& state, const PlayerEvent& event);
  // Fills `secrets_` with what the event names that is not public.
  void FindSecrets(const WorldState& state, const PlayerEvent& event);
  void EndFrame();

  Clients kind_;
  std::map<ClientId, GhostViewer> clients_;
  internal::SeatTeams seats_;
  // The clients' teams have been read since the frame began, or since it ended.
  bool has_teams_ = false;
  // Despawned in this frame. Screen sorts them by id.
  std::vector<std::pair<Entity, Sight>> despawned_;
  // Despawned earlier, and their ids with the oldest first.
  std::map<Entity, Sight> remembered_;
  std::deque<Entity> remembered_order_;

  std::vector<Sight> secrets_;
};

}  // namespace tactus
