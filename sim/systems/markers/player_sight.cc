#include "sim/systems/markers/player_sight.h"

#include <algorithm>
#include <utility>

#include "sim/ecs/ghost.h"
#include "sim/ghosts/server/ghost_rules.h"
#include "sim/systems/play_settings.h"

namespace tactus::internal {
namespace {

// Such clients have the whole world, ghosts or not.
bool AdmitsInputClients(const Content& content) {
  const PlaySettings& play = content.settings<PlaySettings>();
  return (play.Allows(ClientMode::kLockstep) || play.Allows(ClientMode::kRollback)) &&
         !content.game().has_server_only_systems();
}

}  // namespace

bool PlayerSight::MaySee(WorldView world, PlayerId player, Entity entity) {
  const std::optional<Entity> root = GhostRootOf(world, entity);
  if (!root) return AdmitsInputClients(world.content());
  const GhostOwner* owner = world.Find<GhostOwner>(*root);
  if (owner != nullptr && owner->player == player) return true;

  const Ghost& ghost = *world.Find<Ghost>(*root);
  if (ghost.visible_to != Visibility::kEveryone) {
    const GhostTeam* team = world.Find<GhostTeam>(*root);
    if (ghost.visible_to == Visibility::kOwner || team == nullptr || TeamOf(world, player) != team->team)
      return false;
  }

  const ReplicationSettings& settings = world.settings().replication;
  const GhostRules* rules = world.content().game().FindExtension<GhostRules>();
  const RelevancyRule rule = rules == nullptr ? nullptr : rules->relevancy_rule();
  const bool needs_range = settings.max_view_radius && !ghost.always_relevant && world.Has<Position>(*root);
  const Vec3 place = world.Position(*root);
  const auto sees_from = [&](std::optional<Vec3> center) {
    if (needs_range && !(center && WithinDistance(*center, place, *settings.max_view_radius))) return false;
    return rule == nullptr ||
           rule(world, {player, TeamOf(world, player), center, settings.max_view_radius}, *root) > 0;
  };
  if (settings.free_view) return sees_from(place);
  const auto eyes = Eyes(world).All(player);
  return eyes.empty() ? sees_from(std::nullopt)
                      : std::ranges::any_of(eyes, sees_from, &ByPlayer<Vec3>::Entry::value);
}

std::optional<TeamId> PlayerSight::TeamOf(WorldView world, PlayerId player) {
  if (!std::exchange(has_teams_, true)) {
    teams_.Clear();
    world.Each<InDomain<Domain::kHidden>>([this](const Seat& seat) {
      if (seat.team) teams_.Add(seat.player, *seat.team);
    });
    teams_.Sort();
  }
  const TeamId* team = teams_.Find(player);
  return team == nullptr ? std::nullopt : std::optional(*team);
}

const ByPlayer<Vec3>& PlayerSight::Eyes(WorldView world) {
  if (!std::exchange(has_eyes_, true)) {
    eyes_.Clear();
    world.Each<With<Ghost>, IncludePaused>([this](const GhostOwner& owner, const Position& position) {
      eyes_.Add(owner.player, position.value);
    });
    eyes_.Sort();
  }
  return eyes_;
}

}  // namespace tactus::internal
