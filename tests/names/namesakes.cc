#include "tests/names/namesakes.h"

#include <array>
#include <string_view>
#include <utility>

namespace tactus::namesakes {
namespace {

constexpr auto kTakenNames = std::to_array<std::string_view>(
    {"Children", "TactusClientSeeds", "Facing", "Ghost", "GhostOwner", "Icon", "LagCompensated", "Marker",
     "MarkerSettings", "MaxSpeed", "MoveInput", "Parent", "PlayerSpawn", "Position", "PredictionContext",
     "Seat", "Seek", "Velocity"});

template <size_t kIndex>
struct Namesake {
  int64_t own = 0;

  static constexpr auto Spec() { return ComponentSpec(kTakenNames[kIndex], Field<&Namesake::own>()); }
};

class MovementSystem : public System<MovementSystem> {
 public:
  static constexpr SystemSpec Spec() {
    return SystemSpec("Movement").After("tactus.Movement").InGroup(kLateGroup);
  }
  void Initialize() override { Subscribe<&MovementSystem::OnResetMarkers>(); }

 private:
  Status OnResetMarkers(PlayerId player, const ResetMarkers& /*command*/) {
    world().Notify(MatchEnded{.winner = player, .reason = "the game's own"});
    return {};
  }
};

}  // namespace
}  // namespace tactus::namesakes

void tactus::DefineGame(GameBuilder& game) {
  game.SetName("namesakes", 1).Add<Collider, Sight, SightSystem>();
  game.Add<namesakes::Radius, namesakes::MatchEnded, namesakes::ResetMarkers, namesakes::MovementSystem>();
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    game.Add<namesakes::Namesake<kIndex>...>();
  }(std::make_index_sequence<namesakes::kTakenNames.size()>());
}
