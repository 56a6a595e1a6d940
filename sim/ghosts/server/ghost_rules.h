// A game's own part in replication. Register it in DefineGame:
//
//   game.SetRelevancyRule(FogOfWar);
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sim/base/status.h"
#include "sim/ecs/game.h"
#include "sim/ecs/ghost.h"
#include "sim/ecs/world_view.h"
#include "sim/ghosts/codec/section_writer.h"
#include "sim/ghosts/server/ghost_chunk.h"
#include "sim/ghosts/server/ghost_viewer.h"

namespace tactus {

// The entity, or its nearest ancestor, that has a Ghost. That one says who gets the entity, and how.
inline std::optional<Entity> GhostRootOf(WorldView world, Entity entity) {
  std::optional<Entity> at = entity;
  while (at && !world.Has<Ghost>(*at)) at = world.ParentOf(*at);
  return at;
}

// Asked about each ghost that a client would otherwise get and does not own. 0 hides it, and any other
// number, up to 1000, multiplies its priority. It is also asked about a ghost that an event names or that is
// being despawned. It runs on any thread.
using RelevancyRule = uint32_t (*)(WorldView world, const GhostViewer& viewer, Entity ghost);

// What a kind of ghost needs, whatever its Ghost's mode.
enum class GhostNeed : uint8_t {
  kNothing,
  kExactValues,  // Every client gets what one that predicts it would.
  kPrediction,   // Its descendants too, and every client predicts them.
};
// Asked once for each combination of components.
using GhostNeedRule = GhostNeed (*)(std::span<const RecordType* const> components);

// Names a ghost type by its prototype's id, the same in every build.
constexpr uint64_t GhostTypeHash(std::string_view prototype_id) { return NameHash(prototype_id); }

// Hand-written encoding for one ghost type. It must give the same bytes as the generic path, so
// clients need not know of it. Ghosts that lack one of the listed components take the generic path.
struct GhostSerializer {
  uint64_t ghost_type = 0;
  // The components that the functions handle, in the order that they name them: for the root, and then
  // for each of the prototype's children. The rest are handled for them. Buffers cannot be listed.
  std::vector<std::vector<const RecordType*>> order;
  // Optional. Copies each listed component.
  void (*pre_serialize)(const GhostChunk& chunk) = nullptr;
  // Optional. Writes a section's fields; any that it leaves are written for it. `member` is as in GhostChunk.
  void (*serialize)(SectionWriter& writer, size_t member) = nullptr;
};

// Every call is an error once the game is built. An error before then also fails GameBuilder::Build.
class GhostRules final : public GameExtension {
 public:
  using Rule = RelevancyRule;
  using Serializer = GhostSerializer;

  Status SetRelevancyRule(RelevancyRule rule);
  Status AddSerializer(GhostSerializer serializer);

  // For modules. The greatest need that any rule gives counts.
  Status AddNeedRule(GhostNeedRule rule);

  GhostNeed NeedOf(std::span<const RecordType* const> components) const;
  RelevancyRule relevancy_rule() const { return relevancy_rule_; }
  std::span<const GhostSerializer> serializers() const { return serializers_; }

  Status Finish(const Game& game) override;

 private:
  Status Refuse(Status error);
  Status CheckInTime(std::string_view what) const;

  RelevancyRule relevancy_rule_ = nullptr;
  std::vector<GhostSerializer> serializers_;
  std::vector<GhostNeedRule> need_rules_;
  Status first_error_;
  bool finished_ = false;
};

}  // namespace tactus
