#include "sim/ghosts/server/event_screen.h"

#include <algorithm>

#include "sim/ecs/world_view.h"
#include "sim/ghosts/server/ghost_rules.h"

namespace tactus {

bool EventScreen::Sight::Admits(const GhostViewer& viewer) const {
  if (facts.IsOwnedBy(viewer)) return true;
  if (range && !(viewer.center && WithinDistance(position, *viewer.center, *range))) return false;
  return facts.IsVisibleTo(viewer) && (!by_rule || std::ranges::binary_search(*by_rule, viewer.player));
}

bool EventScreen::Sight::IsInView(const GhostViewer& viewer) const {
  return !viewer.radius || facts.always_relevant || facts.IsOwnedBy(viewer) ||
         (viewer.center && WithinDistance(position, *viewer.center, *viewer.radius));
}

void EventScreen::RefreshTeams(const WorldState& state) {
  if (has_teams_) return;
  has_teams_ = true;
  seats_.Load(state);
  for (auto& [client, viewer] : clients_) viewer.team = seats_.Of(viewer.player);
}

std::optional<EventScreen::Sight> EventScreen::Look(const WorldState& state, Entity entity) {
  const WorldView world(state);
  const std::optional<Entity> root = GhostRootOf(world, entity);
  if (!root) return std::nullopt;
  Sight sight{internal::GhostFacts::Of(*world.Find<Ghost>(*root), world.Find<GhostOwner>(*root),
                                       world.Find<GhostTeam>(*root), world.Has<Position>(*root)),
              world.Position(*root)};
  const ReplicationSettings& settings = world.settings().replication;
  if (kind_ == Clients::kGhost && !settings.free_view && !sight.facts.always_relevant)
    sight.range = settings.max_view_radius;
  const GhostRules* const rules = state.content().game().FindExtension<GhostRules>();
  if (rules == nullptr || rules->relevancy_rule() == nullptr) return sight;

  RefreshTeams(state);
  std::vector<std::optional<PlayerId>> players;
  for (auto [client, viewer] : clients_) {
    // Such a client has no view, and can look wherever it likes.
    if (kind_ == Clients::kWholeWorld) viewer.center = sight.position;
    // As for snapshots, the rule is not asked about a client that has no view yet.
    const bool is_blind = viewer.radius && !viewer.center && !sight.facts.always_relevant;
    if (!is_blind && !sight.facts.IsOwnedBy(viewer) && sight.Admits(viewer) &&
        rules->relevancy_rule()(world, viewer, *root) > 0)
      players.push_back(viewer.player);
  }
  std::ranges::sort(players);
  sight.by_rule = std::move(players);
  return sight;
}

void EventScreen::BeforeDespawn(const WorldState& state, Entity entity) {
  // This is empty for a descendant whose ancestor has just gone, which was noted along with that.
  std::optional<Sight> sight = Look(state, entity);
  if (!sight || (clients_.empty() && sight->IsPublic())) return;
  const WorldView world(state);
  size_t next = despawned_.size();
  despawned_.emplace_back(entity, *sight);
  for (; next < despawned_.size(); ++next) {
    for (const Child& child : world.ChildrenOf(despawned_[next].first)) {
      if (!world.Has<Ghost>(child.entity)) despawned_.emplace_back(child.entity, *sight);
    }
  }
}

std::optional<EventScreen::Sight> EventScreen::Find(const WorldState& state, Entity entity) {
  if (state.IsAlive(entity)) return Look(state, entity);
  const auto recent =
      std::ranges::lower_bound(despawned_, entity, std::less(), &std::pair<Entity, Sight>::first);
  if (recent != despawned_.end() && recent->first == entity) return recent->second;
  const auto earlier = remembered_.find(entity);
  return earlier == remembered_.end() ? std::nullopt : std::optional(earlier->second);
}

void EventScreen::FindSecrets(const WorldState& state, const PlayerEvent& event) {
  secrets_.clear();
  if (kind_ == Clients::kWholeWorld || event.to.even_if_hidden) return;
  for (const uint32_t lane : event.type->entity_lanes) {
    std::optional<Sight> sight = Find(state, Entity::FromId(static_cast<uint64_t>(event.lanes[lane])));
    if (sight && !sight->IsPublic()) secrets_.push_back(*std::move(sight));
  }
}

EventScreen::Admitted EventScreen::Admit(const WorldState& state, const PlayerEvent& event) {
  const Recipients& to = event.to;
  FindSecrets(state, event);
  if (secrets_.empty() && !to.team && !to.seen) return std::nullopt;

  RefreshTeams(state);
  const std::optional<Sight> seen = to.seen ? Find(state, *to.seen) : std::nullopt;
  std::vector<ClientId> admitted;
  for (const auto& entry : clients_) {
    const GhostViewer& viewer = entry.second;
    const auto admits = [&](const Sight& sight) { return sight.Admits(viewer); };
    // Only a client with the whole world sees an entity that is no ghost.
    const bool sees = seen ? admits(*seen) && seen->IsInView(viewer) : kind_ == Clients::kWholeWorld;
    if ((!to.player || to.player == viewer.player) && (!to.team || to.team == viewer.team) &&
        (!to.seen || sees) && std::ranges::all_of(secrets_, admits))
      admitted.push_back(entry.first);
  }
  return admitted;
}

void EventScreen::Screen(const World& world, FunctionRef<void(const PlayerEvent&, Admitted&&)> take) {
  const FrameReport& report = world.report();
  if (report.event_count() > 0 && !clients_.empty()) {
    has_teams_ = false;
    std::ranges::stable_sort(despawned_, std::less(), &std::pair<Entity, Sight>::first);
    for (size_t i = 0; i < report.event_count(); ++i) {
      const PlayerEvent event = report.event(i);
      take(event, Admit(world.state(), event));
    }
  }
  EndFrame();
}

void EventScreen::EndFrame() {
  has_teams_ = false;
  for (auto& [entity, sight] : despawned_) {
    if (sight.IsPublic() || !remembered_.emplace(entity, std::move(sight)).second) continue;
    remembered_order_.push_back(entity);
    if (remembered_order_.size() <= kMaxRemembered) continue;
    remembered_.erase(remembered_order_.front());
    remembered_order_.pop_front();
  }
  despawned_.clear();
}

void EventScreen::ForgetDespawned() {
  has_teams_ = false;
  despawned_.clear();
  remembered_.clear();
  remembered_order_.clear();
}

}  // namespace tactus
