#include "sim/netplay/host/publisher.h"

#include "sim/base/hasher.h"
#include "sim/ecs/world.h"
#include "sim/ecs/world_image.h"

namespace tactus::netplay {
namespace {

Result<std::shared_ptr<const Content>> WithoutServerOnlyComponents(const Content& content) {
  std::vector<EntityPrototype> entities(content.entity_prototypes().begin(),
                                        content.entity_prototypes().end());
  for (EntityPrototype& prototype : entities) {
    std::erase_if(prototype.components,
                  [](const RecordValue& value) { return value.type->options.side == Side::kServerOnly; });
  }
  return Content::Create(content.shared_game(), content.settings(), std::move(entities),
                         {content.data_prototypes().begin(), content.data_prototypes().end()});
}

}  // namespace

Result<Publisher> Publisher::Create(const std::shared_ptr<const Content>& content, const PlainEncoder& plain,
                                    const ReplicatorOptions& options) {
  Result<std::unique_ptr<Replicator>> replicator = Replicator::Create(content, options);
  if (!replicator.ok()) return replicator.status();
  return Publisher(content, plain, *std::move(replicator));
}

void Publisher::SetState(const WorldState& state, int64_t epoch) {
  replicator_->SetState(state);
  epoch_ = epoch;
  plain_ghosts_.clear();
}

const Result<Publisher::Greeting>& Publisher::greeting() {
  if (!greeting_) greeting_.emplace(MakeGreeting());
  return *greeting_;
}

Result<Publisher::Greeting> Publisher::MakeGreeting() const {
  const Result<std::shared_ptr<const Content>> shared = WithoutServerOnlyComponents(*content_);
  if (!shared.ok()) return shared.status();
  const Result<World> empty = World::Create({*shared});
  if (!empty.ok()) return empty.status();
  Greeting greeting{replicator_->schema()->Encode(), WriteImage(empty->state())};
  greeting.hash = HashBytes(greeting.content);
  return greeting;
}

std::shared_ptr<const std::vector<std::string>> Publisher::PlainGhosts(
    std::shared_ptr<const GhostSnapshot> baseline, std::shared_ptr<const GhostSnapshot> snapshot) {
  const PlainChange change = ChangeOf(baseline.get(), *snapshot);
  const SnapshotPair key(std::move(baseline), std::move(snapshot));
  const auto [entry, is_new] = plain_ghosts_.try_emplace(key);
  if (is_new) entry->second = std::make_shared<std::vector<std::string>>(plain_->EncodeGhosts(change));
  return entry->second;
}

}  // namespace tactus::netplay
