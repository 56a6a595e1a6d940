#include "sim/netplay/identity.h"

#include <utility>
#include <vector>

#include "sim/base/hasher.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"

namespace tactus::netplay {

Result<std::string> PublicContentImage(const Content& content) {
  std::vector<EntityPrototype> entities(content.entity_prototypes().begin(),
                                        content.entity_prototypes().end());
  for (EntityPrototype& prototype : entities) {
    std::erase_if(prototype.components,
                  [](const RecordValue& value) { return value.type->options.side == Side::kServerOnly; });
  }
  std::vector data(content.data_prototypes().begin(), content.data_prototypes().end());
  std::erase_if(
      data, [](const auto& prototype) { return prototype.value.type->options.side == Side::kServerOnly; });
  WorldSettings settings = content.settings();
  settings.seed = 0;
  const auto shared = Content::Create(content.shared_game(), settings, std::move(entities), std::move(data));
  if (!shared.ok()) return shared.status();
  const Result<World> empty = World::Create({*shared});
  if (!empty.ok()) return empty.status();
  return WriteImage(empty->state());
}

Result<uint64_t> ContentHash(const Content& content) {
  const Result<std::string> image = PublicContentImage(content);
  if (!image.ok()) return image.status();
  return HashBytes(*image);
}

}  // namespace tactus::netplay
