#include "sim/netplay/identity.h"

#include <memory>

#include "sim/base/hasher.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"
#include "sim/systems/prediction/client_content.h"

namespace tactus::netplay {
namespace {

Result<std::string> EmptyWorldImage(const Result<std::shared_ptr<const Content>>& content) {
  if (!content.ok()) return content.status();
  const Result<World> empty = World::Create({*content});
  if (!empty.ok()) return empty.status();
  return WriteImage(empty->state());
}

}  // namespace

Result<std::string> ClientContentImage(const Content& content, std::optional<PlayerId> player) {
  return EmptyWorldImage(ClientContent(content, player));
}

Result<uint64_t> ContentHash(const Content& content) {
  const Result<std::string> image = EmptyWorldImage(PublicContent(content));
  if (!image.ok()) return image.status();
  return HashBytes(*image);
}

}  // namespace tactus::netplay
