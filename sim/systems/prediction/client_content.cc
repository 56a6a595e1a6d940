#include "sim/systems/prediction/client_content.h"

#include <string>
#include <utility>
#include <vector>

#include "sim/ecs/schema/reflect.h"
#include "sim/systems/prediction/seeds.h"

namespace tactus {
namespace {

Result<std::shared_ptr<const Content>> WithoutSecrets(const Content& content,
                                                      const std::optional<internal::ClientSeeds>& seeds) {
  const RecordType& seeds_type = TypeOf<internal::ClientSeeds>();
  const auto is_secret = [&](const RecordValue& value) {
    return value.type->options.side == Side::kServerOnly || value.type == &seeds_type;
  };
  std::vector entities(content.entity_prototypes().begin(), content.entity_prototypes().end());
  for (EntityPrototype& prototype : entities) std::erase_if(prototype.components, is_secret);
  std::vector data(content.data_prototypes().begin(), content.data_prototypes().end());
  std::erase_if(data, [&](const DataPrototype& prototype) { return is_secret(prototype.value); });
  // A game without the built-ins has no use for them.
  if (seeds && content.game().Has(seeds_type))
    data.push_back({std::string(internal::kClientSeedsId), ToValue(*seeds)});
  WorldSettings world = content.settings();
  world.seed = 0;
  SceneSettings settings = content.scene_settings();
  settings.SetWorld(world);
  return Content::Create(content.shared_game(), std::move(settings), std::move(entities), std::move(data));
}

}  // namespace

Result<std::shared_ptr<const Content>> PublicContent(const Content& content) {
  return WithoutSecrets(content, std::nullopt);
}

Result<std::shared_ptr<const Content>> ClientContent(const Content& content, std::optional<PlayerId> player) {
  return WithoutSecrets(content, internal::ClientSeeds{internal::SharedSeed(content), player,
                                                       player ? internal::PlayerSeed(content, *player) : 0});
}

}  // namespace tactus
