// The part of GhostWorld that shows what is predicted.
#include "sim/ecs/world_view.h"
#include "sim/ghosts/client/ghost_world.h"

namespace tactus {

void GhostWorld::RecordInput(int64_t, PlayerInput) {}
void GhostWorld::RecordCommand(int64_t, GameCommand) {}
void GhostWorld::SetPredicted(Entity, bool) {}
Vec3 GhostWorld::DisplayPosition(Entity ghost) const { return WorldView(state()).Position(ghost); }
PredictionStats GhostWorld::prediction_stats() const { return {}; }
std::span<const PredictedEvent> GhostWorld::predicted_events() const { return {}; }

}  // namespace tactus
